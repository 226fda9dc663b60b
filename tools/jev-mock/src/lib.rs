//! A loopback stand-in for Jev's providers, for tests only.
//!
//! It enforces each provider's documented limits, answers by word overlap, records requests and fails on demand. It
//! shares no code with the client, so that it can catch the client's mistakes.

mod answers;
mod fault;
mod provider;

use std::collections::{HashMap, VecDeque};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, routing};
use serde_json::Value;
use tokio::sync::{oneshot, watch};

pub use fault::Fault;
pub use provider::Provider;

/// The only key that the mock accepts.
pub const KEY: &str = "mock-key-7f3a91";

#[derive(Clone, Debug)]
pub struct Request {
    pub authorization: Option<String>,
    /// Null if it was not JSON.
    pub body: Value,
}

impl Request {
    /// The questions of one type: `choice`, `noul` or `score`.
    pub fn questions(&self, kind: &str) -> Vec<&Value> {
        let questions = self.body["questions"].as_object().into_iter().flat_map(|questions| questions.values());
        questions.filter(|question| question["type"] == kind).collect()
    }
}

/// Serves on a thread of its own until dropped, so tests with and without a runtime can use it.
pub struct MockJev {
    url: String,
    shared: Arc<Shared>,
    _stop: oneshot::Sender<()>,
}

struct Shared {
    provider: Provider,
    script: Mutex<Script>,
    requests: watch::Sender<Vec<Request>>,
    is_held: watch::Sender<bool>,
}

#[derive(Default)]
struct Script {
    next: VecDeque<Option<Fault>>,
    always: Option<Fault>,
    shares: HashMap<String, f64>,
    fit: Option<f64>,
    in_flight: usize,
    most_in_flight: usize,
}

impl MockJev {
    pub fn start(provider: Provider) -> std::io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}{}", listener.local_addr()?, provider.base_path());
        let (requests, is_held) = (watch::Sender::default(), watch::Sender::default());
        let shared = Arc::new(Shared { provider, script: Mutex::default(), requests, is_held });
        let app = Router::new()
            .route(&format!("{}/v1/systemone", provider.base_path()), routing::post(system_one))
            .layer(DefaultBodyLimit::disable())
            .with_state(shared.clone());

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (stop, stopped) = oneshot::channel();
        std::thread::spawn(move || {
            runtime.spawn(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, app).await });
            runtime.block_on(stopped)
        });
        Ok(Self { url, shared, _stop: stop })
    }

    /// The variables that point Skilltree at this mock.
    pub fn variables(&self) -> HashMap<&'static str, String> {
        let provider = self.shared.provider;
        let place = [("JEV_PROVIDER", provider.name().to_owned()), ("TYPESAFE_BASE_URL", self.url.clone())];
        place.into_iter().chain(provider.key_variable().map(|variable| (variable, KEY.to_owned()))).collect()
    }

    /// Every request so far, refused ones included.
    pub fn requests(&self) -> Vec<Request> {
        self.shared.requests.borrow().clone()
    }

    /// Waits until this many requests have arrived.
    pub async fn received(&self, count: usize) {
        let _ = self.shared.requests.subscribe().wait_for(|requests| requests.len() >= count).await;
    }

    /// The most requests that were unanswered at one time.
    pub fn most_at_once(&self) -> usize {
        self.shared.script().most_in_flight
    }

    /// Scripts the coming requests in order; `None` lets one through.
    pub fn fail_next(&self, faults: impl IntoIterator<Item = impl Into<Option<Fault>>>) {
        self.shared.script().next.extend(faults.into_iter().map(Into::into));
    }

    /// Fails every request that is not scripted otherwise; `None` ends that.
    pub fn fail_always(&self, fault: impl Into<Option<Fault>>) {
        self.shared.script().always = fault.into();
    }

    /// While held, requests are recorded and left waiting.
    pub fn hold(&self, is_held: bool) {
        self.shared.is_held.send_replace(is_held);
    }

    /// Fixes these options' probabilities wherever they are offered. The other options share what is left.
    pub fn set_shares(&self, shares: &[(&str, f64)]) {
        self.shared.script().shares = shares.iter().map(|&(key, share)| (key.to_owned(), share)).collect();
    }

    /// Fixes the answer to every noul.
    pub fn set_fit(&self, fit: f64) {
        self.shared.script().fit = Some(fit);
    }
}

impl Shared {
    fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Counts a request until it is answered or its client leaves.
struct InFlight<'a>(&'a Shared);

impl<'a> InFlight<'a> {
    fn new(shared: &'a Shared) -> Self {
        let mut script = shared.script();
        script.in_flight += 1;
        script.most_in_flight = script.most_in_flight.max(script.in_flight);
        Self(shared)
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.script().in_flight -= 1;
    }
}

async fn system_one(State(shared): State<Arc<Shared>>, headers: HeaderMap, body: Bytes) -> Response {
    let _in_flight = InFlight::new(&shared);
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let authorization = text(header::AUTHORIZATION).map(str::to_owned);
    let request = Request { authorization, body: serde_json::from_slice(&body).unwrap_or_default() };
    shared.requests.send_modify(|requests| requests.push(request.clone()));
    let _ = shared.is_held.subscribe().wait_for(|is_held| !is_held).await;

    let provider = shared.provider;
    if let Err((status, message)) = provider.check(&request, text(header::CONTENT_TYPE), body.len()) {
        return provider.error(status, message, &request);
    }
    let mut script = shared.script();
    let reply = answers::reply(provider, &request.body, &script);
    match script.next.pop_front().unwrap_or(script.always) {
        Some(fault) => fault.respond(provider, &request, reply),
        None => Json(reply).into_response(),
    }
}
