//! The axum router: the website, `/mcp` and `/healthz` on one port.

pub mod assets;
mod body;
mod files;
pub mod folder;
mod guard;
mod mcp;
mod news;
mod outage;
mod pages;
mod session;
mod tailscale;
mod upload;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{any, get, post};
use skilltree_app::{Installation, Visit};
use skilltree_library::{Caller, Library};
use skilltree_model::Error;
use tower_http::limit::RequestBodyLimitLayer;

/// Room for the longest task in any script, percent-encoded.
const FORM_BYTES: usize = 1 << 20;
/// Room for the largest file, in base64.
const DRAFT_BYTES: usize = 192 << 20;

#[derive(Clone)]
struct Site {
    library: Library,
    installation: Arc<Installation>,
}

impl Site {
    fn visit(&self, caller: Caller) -> Visit {
        Visit { library: self.library.clone(), caller, installation: self.installation.clone() }
    }
}

/// `host` is the name or address that the server was told to listen on.
pub fn router(library: Library, installation: Installation, host: &str) -> Router {
    // It fails only if it was done before.
    any_spawner::Executor::init_tokio().ok();
    let guard = guard::Guard::new(host, installation.public_origin.as_deref());
    let site = Site { library, installation: Arc::new(installation) };
    let signed_in = Router::new()
        .route("/api/{function}", post(pages::server_function))
        .route(skilltree_app::NEWS_PATH, get(news::stream))
        .route("/raw/{id}/{*path}", get(files::raw))
        .route("/download/{id}", get(files::download))
        .route("/connect", get(pages::page).post(pages::page_with_new_key))
        .route("/sign-out", post(session::sign_out))
        .route("/sign-out-everywhere", post(session::sign_out_everywhere))
        .fallback(get(pages::page))
        .layer(RequestBodyLimitLayer::new(FORM_BYTES))
        .route("/api/editor/{function}", post(pages::server_function).layer(DefaultBodyLimit::max(DRAFT_BYTES)))
        .merge(upload::routes())
        .layer(from_fn_with_state(site.clone(), session::require_visitor));
    let routes = Router::new()
        .route("/healthz", get(health))
        // Programs that preview a link must not use it up.
        .route("/sign-in", get(session::sign_in).head(StatusCode::NO_CONTENT).post(session::sign_in_with_key))
        .route("/archive/{skill}", get(files::archive))
        .route_service("/mcp", mcp::service(&site))
        .merge(signed_in)
        .layer(from_fn_with_state(site.library.clone(), outage::answer))
        .route("/favicon.ico", get(Redirect::temporary(&format!("{}/icon.svg", assets::ROOT))))
        .route("/assets/{version}/{*name}", get(assets::serve))
        // After a 401, MCP clients look here for OAuth, and must not be given a page.
        .route("/.well-known/{*rest}", any(StatusCode::NOT_FOUND))
        .with_state(site);
    guarded(routes, guard)
}

/// What surrounds every route of every server.
fn guarded(routes: Router, guard: guard::Guard) -> Router {
    routes
        .layer(from_fn(body::police))
        .layer(from_fn_with_state(Arc::new(guard), guard::check))
        .layer(from_fn(crate::logging::request))
}

async fn health(State(site): State<Site>) -> Response {
    match site.library.check_health().await {
        Ok(()) => outage::condition(&site.library).await.into_response(),
        Err(error) => (StatusCode::SERVICE_UNAVAILABLE, Failure(error)).into_response(),
    }
}

/// An error as plain text.
struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = skilltree_app::status_of(&self.0);
        if status.is_server_error() {
            // The cause may name the database, and the caller may be anyone.
            tracing::error!("{}", self.0.with_hint());
            return (status, format!("{}\n", outage::in_public(&self.0).with_hint())).into_response();
        }
        (status, self.0.with_hint()).into_response()
    }
}
