//! Stateless streamable HTTP, behind a bearer token.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json, Router};
use rmcp::ServerHandler;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use skilltree_library::{Caller, Library};
use skilltree_mcp::{McpServer, SiteOrigin, refuse_unread};
use skilltree_model::{Error, Permission};

use super::{DRAFT_BYTES, Failure, Site, body};

pub const READER_BYTES: usize = 4 << 20;

pub fn service(site: &Site) -> Router {
    let [for_readers, for_writers] = [READER_BYTES, DRAFT_BYTES].map(|bytes| {
        let server = McpServer::for_http(site.library.clone());
        stateless(bytes, move || server.clone())
    });
    let (is_demo, public_origin) = (site.installation.is_demo, site.installation.public_origin.clone());
    let serve = async move |Extension(caller): Extension<Caller>, mut request: Request| {
        if is_demo {
            request.extensions_mut().insert(caller.clone().in_demo());
        }
        // The guard has checked the host.
        let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        let is_public =
            |origin: &String| host_name(origin.split_once("://").map_or("", |(_, host)| host)) == host_name(host);
        let origin = public_origin.filter(is_public).unwrap_or_else(|| format!("http://{host}"));
        request.extensions_mut().insert(SiteOrigin(origin));
        let sends_files = [Permission::Create, Permission::Update, Permission::Propose].map(|need| caller.may(need));
        let service = if sends_files.contains(&true) { for_writers } else { for_readers };
        let limit = service.config.max_request_body_bytes;
        match body::declared_bytes(&request) > limit {
            true => {
                let error = Error::too_large("the request", format!("{} MiB", limit >> 20));
                (StatusCode::PAYLOAD_TOO_LARGE, Json(refuse_unread(&error))).into_response()
            }
            false => service.handle(request).await.into_response(),
        }
    };
    Router::new().fallback(serve).layer(from_fn_with_state(site.library.clone(), require_bearer))
}

fn host_name(host: &str) -> Option<String> {
    Some(host.parse::<Authority>().ok()?.host().to_ascii_lowercase())
}

pub fn stateless<S: ServerHandler>(
    body_bytes: usize,
    new_server: impl Fn() -> S + Send + Sync + 'static,
) -> StreamableHttpService<S, NeverSessionManager> {
    // The guard checks Host and Origin for every route, this one included.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(body_bytes)
        .disable_allowed_hosts()
        .disable_allowed_origins();
    StreamableHttpService::new(move || Ok(new_server()), Arc::default(), config)
}

pub async fn require_bearer(
    State(library): State<Library>,
    mut request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let caller = match credentials {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
            library.authentication.authenticate(token.trim()).await?
        }
        _ => None,
    };
    let Some(caller) = caller else {
        let message =
            "Send `Authorization: Bearer KEY`, with the server's token or a key from `skilltree key create`.\n";
        return Ok((StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], message).into_response());
    };
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}
