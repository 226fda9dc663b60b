//! What requests are told while the database is out of reach.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use skilltree_app::PageError;
use skilltree_library::Library;
use skilltree_model::Error;

const RETRY_SECONDS: &str = "2";

/// Also ends the requests that were under way. The outage is logged once, and not for each of them.
pub async fn answer(State(library): State<Library>, request: Request, next: Next) -> Response {
    let (is_function, is_read) = (request.uri().path().starts_with("/api/"), request.method().is_safe());
    let error = tokio::select! {
        biased;
        error = library.outage() => in_public(&error),
        response = next.run(request) => return response,
    };
    // A browser loads the page again by itself.
    let refresh = is_read.then_some([(header::REFRESH, RETRY_SECONDS)]);
    let body = match is_function {
        true => Json(PageError(error)).into_response(),
        false => format!("{}\n", error.with_hint()).into_response(),
    };
    (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, RETRY_SECONDS)], refresh, body).into_response()
}

/// What `/healthz` says while the database answers. It passes even so, since agents still get their skills.
pub async fn condition(library: &Library) -> String {
    match library.check_recording().await {
        Ok(()) => "ok\n".to_owned(),
        Err(error) => format!("degraded: skills are served, but nothing can be saved; {}\n", error.hint()),
    }
}

/// The failure without its cause, which may name a host or a path.
pub fn in_public(error: &Error) -> Error {
    let cause = "the server's log has the cause";
    match error {
        Error::Database { .. } => Error::database(cause),
        Error::Superseded { .. } => error.clone(),
        _ => Error::file("the library".as_ref(), cause),
    }
}
