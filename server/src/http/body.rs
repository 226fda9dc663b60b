//! Watches a request's body as it arrives: it must keep coming, and JSON must not swell in memory.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout};

use super::mcp::READER_BYTES;
use crate::json_count::JsonCount;

/// How long a body may keep the server waiting. Each byte earns some of that back, up to the longest pause.
const FIRST_PAUSE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const PAUSE_PER_BYTE: Duration = Duration::from_millis(1);

/// JSON is held in memory, several times over, so large bodies take turns.
static LARGE_BODIES: Semaphore = Semaphore::const_new(2);

type Refusal = (StatusCode, &'static str);

const TOO_SLOW: Refusal = (StatusCode::REQUEST_TIMEOUT, "the request arrived too slowly; send it again\n");
const BROKEN_OFF: Refusal = (StatusCode::BAD_REQUEST, "the request's body is malformed or broke off; send it again\n");
const TOO_MANY_VALUES: Refusal = (
    StatusCode::PAYLOAD_TOO_LARGE,
    "the request is over the limit of 200,000 JSON values; make it smaller and try again; nothing was changed\n",
);

/// What outlasts the body, until the response is ready.
#[derive(Default)]
struct Outcome {
    refusal: OnceLock<Refusal>,
    turn: OnceLock<SemaphorePermit<'static>>,
}

struct IncomingBody {
    chunks: BodyDataStream,
    allowance: Duration,
    json: Option<JsonCount>,
    outcome: Arc<Outcome>,
}

pub async fn police(request: Request, next: Next) -> Response {
    if request.body().is_end_stream() {
        return next.run(request).await;
    }
    // Whatever is not a form may be read as JSON, however it is labelled.
    let kind = request.headers().get(header::CONTENT_TYPE).map(|kind| kind.as_bytes()).unwrap_or_default();
    let is_form = kind.starts_with(b"multipart/form-data") || kind.starts_with(b"application/x-www-form-urlencoded");
    let (json, outcome) = ((!is_form).then(JsonCount::default), Arc::new(Outcome::default()));
    let request = request.map(|body| {
        let incoming =
            IncomingBody { chunks: body.into_data_stream(), allowance: FIRST_PAUSE, json, outcome: outcome.clone() };
        Body::from_stream(stream::try_unfold(incoming, IncomingBody::advance).fuse())
    });
    let response = next.run(request).await;
    outcome.refusal.get().map_or(response, |refusal| refusal.into_response())
}

/// Nothing, if it does not say.
pub fn declared_bytes(request: &Request) -> usize {
    let length = request.headers().get(header::CONTENT_LENGTH);
    length.and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0)
}

impl IncomingBody {
    async fn advance(mut self) -> Result<Option<(Bytes, Self)>, &'static str> {
        match self.next_chunk().await {
            Ok(chunk) => Ok(chunk.map(|chunk| (chunk, self))),
            Err(refusal) => Err(self.outcome.refusal.get_or_init(|| refusal).1),
        }
    }

    async fn next_chunk(&mut self) -> Result<Option<Bytes>, Refusal> {
        let asked = Instant::now();
        let chunk = timeout(self.allowance, self.chunks.next()).await.map_err(|_| TOO_SLOW)?;
        let Some(chunk) = chunk.transpose().map_err(|_| BROKEN_OFF)? else { return Ok(None) };
        let earned = PAUSE_PER_BYTE * chunk.len() as u32;
        self.allowance = LONGEST_PAUSE.min(self.allowance.saturating_sub(asked.elapsed()) + earned);
        if let Some(json) = &mut self.json {
            json.add(&chunk);
            if json.has_too_many_values() {
                return Err(TOO_MANY_VALUES);
            }
            if json.bytes > READER_BYTES
                && self.outcome.turn.get().is_none()
                && let Ok(turn) = LARGE_BODIES.acquire().await
            {
                self.outcome.turn.get_or_init(|| turn);
            }
        }
        Ok(Some(chunk))
    }
}
