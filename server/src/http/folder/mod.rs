//! Folder mode over the network: MCP alone, behind the guard and a bearer token.

pub mod sse;

use axum::Router;
use axum::middleware::from_fn_with_state;
use rmcp::ServerHandler;
use skilltree_library::Library;

use super::guard::Guard;
use super::mcp::{READER_BYTES, require_bearer, stateless};

/// Any other path is a 404 without a token too, since clients look for OAuth after a 401.
pub fn guarded(routes: Router, library: Library, host: &str, public_origin: Option<&str>) -> Router {
    super::guarded(routes.route_layer(from_fn_with_state(library, require_bearer)), Guard::new(host, public_origin))
}

/// Stateless streamable HTTP.
pub fn streamable<S: ServerHandler>(path: &str, new_server: impl Fn() -> S + Send + Sync + 'static) -> Router {
    Router::new().route_service(path, stateless(READER_BYTES, new_server))
}
