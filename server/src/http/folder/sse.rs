//! The HTTP+SSE transport of 2024-11-05, which rmcp does not have.
//!
//! A GET opens a session and names the address to POST to. Every reply goes down that stream.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures::channel::mpsc::{self, Sender};
use futures::{SinkExt, StreamExt, stream};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::{ServerHandler, ServiceExt};
use serde::Deserialize;

use crate::http::Failure;

const MESSAGES_PATH: &str = "/messages";
const QUEUED_MESSAGES: usize = 16;

/// The way in to each open session.
#[derive(Clone, Default)]
struct Sessions(Arc<Mutex<HashMap<String, Sender<ClientJsonRpcMessage>>>>);

impl Sessions {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Sender<ClientJsonRpcMessage>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Ends its session when the stream that holds it is dropped.
struct Session {
    id: String,
    sessions: Sessions,
}

impl Drop for Session {
    fn drop(&mut self) {
        self.sessions.lock().remove(&self.id);
    }
}

pub fn routes<S: ServerHandler>(path: &str, new_server: impl Fn() -> S + Clone + Send + Sync + 'static) -> Router {
    let open = move |State(sessions): State<Sessions>| std::future::ready(open(sessions, new_server()));
    Router::new().route(path, get(open)).route(MESSAGES_PATH, post(receive)).with_state(Sessions::default())
}

fn open(sessions: Sessions, server: impl ServerHandler) -> Result<Response, Failure> {
    let session = Session { id: skilltree_library::new_token()?, sessions };
    let (to_server, from_client) = mpsc::channel::<ClientJsonRpcMessage>(QUEUED_MESSAGES);
    let (to_client, from_server) = mpsc::channel::<ServerJsonRpcMessage>(QUEUED_MESSAGES);
    session.sessions.lock().insert(session.id.clone(), to_server);
    tokio::spawn(async move {
        match server.serve((to_client, from_client)).await {
            Ok(running) => drop(running.waiting().await),
            Err(cause) => tracing::debug!("a session ended before it began: {cause}"),
        }
    });

    let endpoint = Event::default().event("endpoint").data(format!("{MESSAGES_PATH}?sessionId={}", session.id));
    let messages = from_server.map(move |message| {
        let _held = &session;
        Event::default().event("message").json_data(message)
    });
    Ok(Sse::new(stream::iter([Ok(endpoint)]).chain(messages)).keep_alive(KeepAlive::default()).into_response())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SessionQuery {
    session_id: String,
}

async fn receive(
    State(sessions): State<Sessions>,
    Query(SessionQuery { session_id }): Query<SessionQuery>,
    Json(message): Json<ClientJsonRpcMessage>,
) -> Response {
    let session = sessions.lock().get(&session_id).cloned();
    if let Some(mut session) = session
        && session.send(message).await.is_ok()
    {
        return StatusCode::ACCEPTED.into_response();
    }
    (StatusCode::NOT_FOUND, "There is no such session. Open the event stream again.\n").into_response()
}
