//! The styles, fonts and wasm client that the build script embedded.

use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};

struct Asset {
    name: &'static str,
    plain: &'static [u8],
    gzip: &'static [u8],
}

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub fn has_client() -> bool {
    ASSETS.iter().any(|asset| asset.name == "client.js")
}

pub async fn serve(Path((version, name)): Path<(String, String)>, request: HeaderMap) -> Response {
    let is_current = ROOT.strip_prefix("/assets/") == Some(&version);
    let Some(asset) = ASSETS.iter().find(|asset| is_current && asset.name == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let content_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "text/plain; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    let encodings = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    match encodings.contains("gzip") {
        true => (headers, [(header::CONTENT_ENCODING, "gzip")], asset.gzip).into_response(),
        false => (headers, asset.plain).into_response(),
    }
}
