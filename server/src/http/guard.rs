//! What every request must pass, and what every response carries.
//!
//! Any web page can make a browser call loopback. `Host` stops DNS rebinding, and `Origin` stops cross-site calls.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

/// A response keeps its own value of any of these.
const DEFAULT_HEADERS: [(HeaderName, &str); 6] = [
    (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'; sandbox"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_FRAME_OPTIONS, "DENY"),
    // Under `no-referrer`, a browser would send `Origin: null` with our own forms.
    (header::REFERRER_POLICY, "same-origin"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Guard {
    names: Vec<String>,
    /// Whether the server listens on every address of this machine.
    any_address: bool,
    public_origin: Option<String>,
}

impl Guard {
    pub fn new(host: &str, public_origin: Option<&str>) -> Self {
        let public_host = public_origin.and_then(authority_of).map(|authority| authority.host().to_owned());
        let names = ["localhost", "127.0.0.1", "::1", host].into_iter().map(str::to_owned).chain(public_host);
        Self {
            names: names.collect(),
            any_address: host.parse::<IpAddr>().is_ok_and(|address| address.is_unspecified()),
            public_origin: public_origin.map(str::to_owned),
        }
    }

    fn refusal(&self, request: &Request) -> Option<&'static str> {
        if request.headers().contains_key("tailscale-funnel-request") {
            return Some("Skilltree is not served to the public internet. Use `tailscale serve`, not Funnel.\n");
        }
        let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let Some(host) = text(header::HOST).filter(|host| self.knows(host)) else {
            return Some("Skilltree does not answer to this Host. Behind a proxy, set SKILL_TREE_PUBLIC_ORIGIN.\n");
        };
        // Another port of the same host is another program, though the browser sends it our cookie.
        let is_ours = |origin: &str| {
            origin.strip_prefix("http://") == Some(host) || self.public_origin.as_deref() == Some(origin)
        };
        text(header::ORIGIN)
            .is_some_and(|origin| !is_ours(origin))
            .then_some("Requests from other origins are refused.\n")
    }

    /// Any port will do, since tunnels and containers change it.
    fn knows(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return false };
        let bare = |name: &str| name.trim_matches(['[', ']']).to_ascii_lowercase();
        let name = bare(authority.host());
        self.names.iter().any(|known| bare(known) == name) || (self.any_address && name.parse::<IpAddr>().is_ok())
    }
}

pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(&request) {
        Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in DEFAULT_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn authority_of(origin: &str) -> Option<Authority> {
    origin.split_once("://")?.1.parse().ok()
}
