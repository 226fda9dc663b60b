//! Folder mode over the network: MCP alone, behind the guard and a bearer token.

pub mod sse;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use rmcp::ServerHandler;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use skilltree_library::Library;

use super::{Failure, guard};

/// Any other path is a 404 without a token too, since clients look for OAuth after a 401.
pub fn guarded(routes: Router, library: Library, host: &str, public_origin: Option<&str>) -> Router {
    routes
        .route_layer(from_fn_with_state(library, require_token))
        .layer(from_fn_with_state(Arc::new(guard::Guard::new(host, public_origin)), guard::check))
}

/// Stateless streamable HTTP.
pub fn streamable<S: ServerHandler>(path: &str, new_server: impl Fn() -> S + Send + Sync + 'static) -> Router {
    // The guard checks Host and Origin.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts()
        .disable_allowed_origins();
    let sessions = Arc::new(NeverSessionManager::default());
    Router::new().route_service(path, StreamableHttpService::new(move || Ok(new_server()), sessions, config))
}

async fn require_token(State(library): State<Library>, request: Request, next: Next) -> Result<Response, Failure> {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    if let Some((scheme, token)) = credentials
        && scheme.eq_ignore_ascii_case("bearer")
        && library.authenticate(token.trim()).await?.is_some()
    {
        return Ok(next.run(request).await);
    }
    let message = "Send `Authorization: Bearer TOKEN`, with SKILL_TREE_TOKEN or the token printed at start.\n";
    Ok((StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], message).into_response())
}
