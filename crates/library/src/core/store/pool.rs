//! A pool of connections that neither waits for a database that has gone nor keeps its dead connections.

use std::sync::{Arc, Mutex, PoisonError};
use std::task::Poll;

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use sqlx::any::{AnyPoolOptions, AnyQueryResult, AnyRow, AnyStatement, AnyTypeInfo};
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, Connection, Either, Execute, Executor, SqlStr, Transaction};
use tokio::sync::MutexGuard;

use super::link::Link;

/// Clones share their connections.
#[derive(Clone)]
pub struct Pool {
    pub(super) link: Arc<Link>,
    /// With the number of outages before it was made.
    current: Arc<Mutex<(AnyPool, u64)>>,
    spare: Option<Arc<SpareConnection>>,
    /// If present, every statement runs in it.
    transaction: Option<Arc<tokio::sync::Mutex<Transaction<'static, Any>>>>,
}

/// A connection outside the pool, with the number of outages before it was made.
type SpareConnection = tokio::sync::Mutex<Option<(AnyConnection, u64)>>;

impl Pool {
    pub(super) fn new(link: &Arc<Link>, options: AnyPoolOptions) -> Self {
        let pool = options.connect_lazy_with(link.options.clone());
        Self { link: link.clone(), current: Arc::new(Mutex::new((pool, 0))), spare: None, transaction: None }
    }

    /// Keeps one connection for reading single rows, which every request does.
    ///
    /// Giving one back to the pool wakes its thread for a ping, which takes as long as such a query.
    pub(super) fn with_spare_connection(self) -> Self {
        Self { spare: Some(Arc::default()), ..self }
    }

    /// The same pool, but its statements run in this transaction, which is rolled back if it is dropped.
    pub fn within(&self, transaction: Transaction<'static, Any>) -> Self {
        Self { transaction: Some(Arc::new(transaction.into())), ..self.clone() }
    }

    pub async fn transaction(&self) -> sqlx::Result<MutexGuard<'_, Transaction<'static, Any>>> {
        Ok(self.transaction.as_ref().ok_or(sqlx::Error::BeginFailed)?.lock().await)
    }

    pub async fn commit(self) -> sqlx::Result<()> {
        self.transaction.and_then(Arc::into_inner).ok_or(sqlx::Error::BeginFailed)?.into_inner().commit().await
    }

    pub async fn acquire(&self) -> sqlx::Result<PoolConnection<Any>> {
        self.link.guard(self.current().acquire()).await
    }

    pub async fn begin_with(&self, statement: &'static str) -> sqlx::Result<Transaction<'static, Any>> {
        self.link.guard(self.current().begin_with(statement)).await
    }

    pub async fn close(&self) {
        let pool = self.current();
        let closed = pool.close();
        if let Some(spare) = &self.spare
            && let Some((connection, _)) = spare.lock().await.take()
        {
            connection.close().await.ok();
        }
        self.link.guard(closed.map(Ok)).await.ok();
    }

    pub fn close_without_waiting(&self) {
        // The call marks the pool as closed, and the future only waits.
        drop(self.current().close());
    }

    pub fn is_closed(&self) -> bool {
        self.current().is_closed()
    }

    /// Connections from before an outage may wait for ever, and each would keep its place in the pool.
    fn current(&self) -> AnyPool {
        let (pool, outages) = &mut *self.current.lock().unwrap_or_else(PoisonError::into_inner);
        if *outages != self.link.outages() && !pool.is_closed() {
            *outages = self.link.outages();
            *pool = pool.options().clone().connect_lazy_with(self.link.options.clone());
        }
        pool.clone()
    }

    async fn single_row<'q>(&self, query: impl 'q + Execute<'q, Any>) -> sqlx::Result<Option<AnyRow>> {
        if self.transaction.is_some() {
            return self.transaction().await?.fetch_optional(query).await;
        }
        let spare = self.spare.as_ref().filter(|_| !self.link.is_read_only());
        let Some(mut spare) = spare.and_then(|spare| spare.try_lock().ok()) else {
            return self.current().fetch_optional(query).await;
        };
        let outages = self.link.outages();
        let connection = match &mut *spare {
            Some((connection, earlier)) if *earlier == outages => connection,
            slot => &mut slot.insert((self.current().acquire().await?.detach(), outages)).0,
        };
        connection.fetch_optional(query).await
    }
}

impl<'pool> Executor<'pool> for &'_ Pool {
    type Database = Any;

    fn fetch_many<'e, 'q: 'e, E>(self, query: E) -> BoxStream<'e, sqlx::Result<Either<AnyQueryResult, AnyRow>>>
    where
        E: 'q + Execute<'q, Any>,
    {
        let link = self.link.clone();
        if let Err(error) = link.check() {
            return stream::iter([Err(error)]).boxed();
        }
        if self.transaction.is_some() {
            // All rows are read first, so that whoever goes through them can run further statements.
            let pool = self.clone();
            let rows = async move { pool.transaction().await?.fetch_many(query).try_collect::<Vec<_>>().await };
            return rows.map_ok(|rows| stream::iter(rows).map(Ok)).try_flatten_stream().boxed();
        }
        let (mut rows, mut lost) = (self.current().fetch_many(query), Box::pin(link.clone().lost().fuse()));
        let guarded = stream::poll_fn(move |context| match rows.poll_next_unpin(context) {
            Poll::Pending => lost.poll_unpin(context).map(|error| Some(Err(error))),
            Poll::Ready(row) => Poll::Ready(row.map(|row| row.inspect_err(|error| link.consider(error)))),
        });
        guarded.boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, sqlx::Result<Option<AnyRow>>>
    where
        E: 'q + Execute<'q, Any>,
    {
        let pool = self.clone();
        Box::pin(async move { pool.link.guard(pool.single_row(query)).await })
    }

    fn prepare_with<'e>(self, sql: SqlStr, types: &'e [AnyTypeInfo]) -> BoxFuture<'e, sqlx::Result<AnyStatement>>
    where
        'pool: 'e,
    {
        let (link, statement) = (self.link.clone(), self.current().prepare_with(sql, types));
        Box::pin(async move { link.guard(statement).await })
    }
}

impl std::fmt::Debug for Pool {
    // The options hold the password.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Pool").finish_non_exhaustive()
    }
}
