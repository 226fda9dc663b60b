//! A pool of connections that neither waits for a database that has gone nor keeps its dead connections.

use std::sync::{Arc, Mutex, PoisonError};
use std::task::Poll;

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use sqlx::any::{AnyPoolOptions, AnyQueryResult, AnyRow, AnyStatement, AnyTypeInfo};
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyPool, Either, Execute, Executor, SqlStr, Transaction};

use super::link::Link;

/// Clones share their connections.
#[derive(Clone)]
pub struct Pool {
    pub(super) link: Arc<Link>,
    /// With the number of outages before it was made.
    current: Arc<Mutex<(AnyPool, u64)>>,
}

impl Pool {
    pub(super) fn new(link: &Arc<Link>, options: AnyPoolOptions) -> Self {
        let pool = options.connect_lazy_with(link.options.clone());
        Self { link: link.clone(), current: Arc::new(Mutex::new((pool, 0))) }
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
        self.link.guard(closed.map(Ok)).await.ok();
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
        let (link, row) = (self.link.clone(), self.current().fetch_optional(query));
        Box::pin(async move { link.guard(row).await })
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
