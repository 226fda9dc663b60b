//! What a server does between requests.

use std::time::Duration;

use skilltree_library::Library;
use skilltree_model::Error;

const PAUSE: Duration = Duration::from_millis(500);
/// The first client connects meanwhile. A request that comes sooner loads what it needs by itself.
const HANDSHAKE: Duration = Duration::from_millis(10);

/// Loads the catalog, index and model before the first request, then keeps the library current.
pub fn warm_up(library: &Library) {
    keep_doing(library, |library| async move {
        tokio::time::sleep(HANDSHAKE).await;
        if let Err(error) = library.background().warm_up().await {
            tracing::warn!("{}", error.with_hint());
        }
        tokio::join!(
            library.background().keep_embedding(),
            library.background().keep_watching_sources(),
            library.background().keep_expiring_activity(),
            library.background().keep_following_purges()
        );
    });
    tokio::spawn(log_outages(library.clone()));
}

/// Starts the work anew after each outage, in which it may have hung, given up or begun a long pause. It ends when
/// the library closes.
pub fn keep_doing<Work: Future + Send>(library: &Library, work: impl Fn(Library) -> Work + Send + 'static) {
    let library = library.clone();
    tokio::spawn(async move {
        loop {
            let working = work(library.clone());
            let working = async {
                working.await;
                std::future::pending::<()>().await;
            };
            tokio::select! {
                biased;
                () = library.closing() => return,
                _ = library.outage() => {}
                () = working => {}
            }
            recovery(&library).await;
        }
    });
}

async fn log_outages(library: Library) {
    loop {
        let cause = library.outage().await;
        if matches!(cause, Error::Superseded { .. }) {
            return tracing::error!("every request is refused from now on: {}", cause.with_hint());
        }
        tracing::error!(%cause, "the database is out of reach; requests are refused until it is back");
        recovery(&library).await;
        tracing::info!("the database is back");
    }
}

async fn recovery(library: &Library) {
    while library.check_health().await.is_err() {
        tokio::time::sleep(PAUSE).await;
    }
}

#[cfg(test)]
mod tests {
    use skilltree_library::Config;

    use super::*;

    #[tokio::test]
    async fn work_ends_when_the_library_closes() {
        let folder = tempfile::tempdir().unwrap();
        let library = Library::open(&Config::in_folder(folder.path())).await.unwrap();
        let (sender, mut receiver) = tokio::sync::mpsc::channel(1);
        keep_doing(&library, move |_| {
            let sender = sender.clone();
            async move { sender.send(()).await }
        });
        assert_eq!(receiver.recv().await, Some(()));

        library.close().await;

        assert_eq!(tokio::time::timeout(Duration::from_secs(30), receiver.recv()).await, Ok(None));
    }
}
