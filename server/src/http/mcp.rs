//! Stateless streamable HTTP, behind a bearer token.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use skilltree_mcp::McpServer;

use super::{Failure, Site};

pub fn service(site: &Site) -> Router {
    let server = McpServer::for_http(site.library.clone());
    // The guard checks Host and Origin for every route, this one included.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts()
        .disable_allowed_origins();
    let service =
        StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), config);
    Router::new().fallback_service(service).layer(from_fn_with_state(site.clone(), require_bearer))
}

async fn require_bearer(State(site): State<Site>, mut request: Request, next: Next) -> Result<Response, Failure> {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let caller = match credentials {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
            site.library.authenticate(token.trim()).await?
        }
        _ => None,
    };
    let Some(caller) = caller else {
        let message =
            "Send `Authorization: Bearer KEY`. The website's Connect page or `skilltree key create` makes a key.\n";
        return Ok((StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], message).into_response());
    };
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}
