//! Accepts connections, drops those that say nothing, and lets requests finish when the server is told to stop.
//!
//! `axum::serve` has no timeouts, so hyper is driven here.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use axum::http::header;
use axum::response::Response;
use axum::serve::Listener;
use futures::{StreamExt, TryFutureExt};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use skilltree_library::Library;
use skilltree_model::Result;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

const FIRST_HEADERS: Duration = Duration::from_secs(10);
/// This includes the time between requests, so it is longer than proxies keep an idle connection.
const LATER_HEADERS: Duration = Duration::from_secs(120);
/// Together these are within the ten seconds that Docker allows.
const GRACE: Duration = Duration::from_secs(8);
const CLOSING: Duration = Duration::from_secs(1);
/// Replies that travel on an event stream get this long.
const STREAM_GRACE: Duration = Duration::from_millis(500);

/// Serves until a signal comes, and announces itself once it would hear one. A second signal ends it at once.
pub async fn until_stopped(
    mut listener: TcpListener,
    router: Router,
    library: &Library,
    announce: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let mut signal = pin!(stop_signal());
    announce()?;
    if let Ok(address) = listener.local_addr() {
        lifecycle(&format!("listening on {address}"));
    }
    let stop = watch::Sender::new(());
    loop {
        tokio::select! {
            (stream, peer) = Listener::accept(&mut listener) => {
                tokio::spawn(converse(stream, peer, router.clone(), stop.subscribe()));
            }
            () = &mut signal => break,
        }
    }
    drop(listener);
    lifecycle("stopping");
    stop.send_replace(());
    tokio::select! {
        () = stop.closed() => {}
        () = sleep(GRACE) => tracing::warn!("cutting off unfinished requests"),
        () = stop_signal() => {}
    }
    timeout(CLOSING, library.close()).await.ok();
    lifecycle("stopped");
    Ok(())
}

/// A person at a terminal has seen this already.
fn lifecycle(event: &str) {
    let version = env!("CARGO_PKG_VERSION");
    if crate::logging::is_json() { tracing::info!(version, "{event}") } else { tracing::debug!(version, "{event}") }
}

async fn converse(stream: TcpStream, peer: SocketAddr, router: Router, mut stop: watch::Receiver<()>) {
    // Small replies would otherwise wait for the client's delayed acknowledgement.
    stream.set_nodelay(true).ok();
    let (router, has_asked, for_streams) = (TowerToHyperService::new(router), AtomicBool::new(false), stop.clone());
    let service = service_fn(|mut request: Request<Incoming>| {
        has_asked.store(true, Ordering::Relaxed);
        request.extensions_mut().insert(ConnectInfo(peer));
        let stop = for_streams.clone();
        router.call(request).map_ok(|response| end_stream_on(stop, response))
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(LATER_HEADERS);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
    let silence = async {
        sleep(FIRST_HEADERS).await;
        if has_asked.load(Ordering::Relaxed) {
            std::future::pending::<()>().await;
        }
    };
    tokio::select! {
        biased;
        _ = connection.as_mut() => return,
        () = silence => return,
        _ = stop.changed() => {}
    }
    if has_asked.load(Ordering::Relaxed) {
        connection.as_mut().graceful_shutdown();
        connection.await.ok();
    }
}

/// A client that listens for changes never finishes by itself.
fn end_stream_on(mut stop: watch::Receiver<()>, response: Response) -> Response {
    if response.headers().get(header::CONTENT_TYPE).is_none_or(|kind| kind != "text/event-stream") {
        return response;
    }
    let stopped = async move {
        stop.changed().await.ok();
        sleep(STREAM_GRACE).await;
    };
    response.map(|body| Body::from_stream(body.into_data_stream().take_until(stopped)))
}

/// Listens from the moment that it is called, so that no signal is missed.
#[cfg(unix)]
fn stop_signal() -> impl Future<Output = ()> {
    use tokio::signal::unix::{SignalKind, signal};
    let [mut interrupt, mut terminate] = [SignalKind::interrupt(), SignalKind::terminate()]
        .map(|kind| signal(kind).expect("these signals can be caught"));
    async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(not(unix))]
async fn stop_signal() {
    tokio::signal::ctrl_c().await.expect("Ctrl-C can be caught");
}

/// Only the demo listens for it. A server that did would no longer outlast its terminal under `nohup`.
#[cfg(unix)]
pub fn terminal_closed() -> impl Future<Output = ()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut hangup = signal(SignalKind::hangup()).expect("this signal can be caught");
    async move { hangup.recv().await.unwrap_or_default() }
}

#[cfg(not(unix))]
pub fn terminal_closed() -> impl Future<Output = ()> {
    let mut close = tokio::signal::windows::ctrl_close().expect("closing the console can be caught");
    async move { close.recv().await.unwrap_or_default() }
}
