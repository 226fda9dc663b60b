//! The styles, fonts and wasm client that the build script embedded.

use std::io::Read;

use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use flate2::read::GzDecoder;

struct Asset {
    name: &'static str,
    gzip: &'static [u8],
    /// Empty where it was not worth making.
    brotli: &'static [u8],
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
    for (encoding, bytes) in [("br", asset.brotli), ("gzip", asset.gzip)] {
        if !bytes.is_empty() && accepts(encodings, encoding) {
            return (headers, [(header::CONTENT_ENCODING, encoding)], bytes).into_response();
        }
    }
    // No browser comes this far, so the binary holds no plain copy.
    let mut plain = Vec::new();
    match GzDecoder::new(asset.gzip).read_to_end(&mut plain) {
        Ok(_) => (headers, plain).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

fn accepts(encodings: &str, wanted: &str) -> bool {
    encodings.split(',').any(|offer| {
        let (name, weight) = offer.split_once(';').unwrap_or((offer, "q=1"));
        name.trim().eq_ignore_ascii_case(wanted) && weight.trim().trim_start_matches("q=").parse() != Ok(0.0_f32)
    })
}
