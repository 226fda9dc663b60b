//! The identity that Tailscale Serve vouches for.

use std::net::SocketAddr;

use axum::extract::{ConnectInfo, Request};
use axum::http::header;
use skilltree_app::Installation;

/// The header counts only when the owner named a login, and only from a proxy on this machine, for the public host.
pub fn is_owner(installation: &Installation, request: &Request) -> bool {
    let (Some(allowed), Some(origin)) = (&installation.tailscale_login, &installation.public_origin) else {
        return false;
    };
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>();
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    // A proxy that adds its header beside the client's vouches for neither.
    let logins: Vec<_> = request.headers().get_all("tailscale-user-login").iter().collect();
    peer.is_some_and(|peer| peer.ip().to_canonical().is_loopback())
        && origin.split_once("://").is_some_and(|(_, public)| public.eq_ignore_ascii_case(host))
        && matches!(logins[..], [login] if login.to_str().is_ok_and(|login| decoded(login).eq_ignore_ascii_case(allowed)))
}

/// Tailscale Q-encodes a login that is not ASCII, which is percent-encoding with `=` for `%`.
fn decoded(login: &str) -> String {
    let Some(encoded) = login.strip_prefix("=?utf-8?q?").and_then(|rest| rest.strip_suffix("?=")) else {
        return login.to_owned();
    };
    percent_encoding::percent_decode_str(&encoded.replace('%', "%25").replace('=', "%"))
        .decode_utf8_lossy()
        .into_owned()
}

#[cfg(test)]
mod tests {
    use axum::body::Body;

    use super::*;

    fn is_let_in(peer: &str, host: &str, logins: &[&str]) -> bool {
        let installation = Installation {
            public_origin: Some("https://skills.example:8443".into()),
            tailscale_login: Some("ownér@example.com".into()),
            ..Installation::default()
        };
        let request =
            Request::builder().header("host", host).extension(ConnectInfo(peer.parse::<SocketAddr>().unwrap()));
        let request = logins.iter().fold(request, |request, login| request.header("tailscale-user-login", *login));
        is_owner(&installation, &request.body(Body::empty()).unwrap())
    }

    #[test]
    fn the_login_counts_only_from_loopback_for_the_public_host() {
        const OWNER: &str = "=?utf-8?q?own=C3=A9r@example.com?=";
        assert!(is_let_in("127.0.0.1:1", "skills.example:8443", &[OWNER]));
        assert!(!is_let_in("192.0.2.1:1", "skills.example:8443", &[OWNER]));
        assert!(!is_let_in("127.0.0.1:1", "127.0.0.1:4783", &[OWNER]));
        assert!(!is_let_in("127.0.0.1:1", "skills.example:8443", &["guest@example.com"]));
        assert!(!is_let_in("127.0.0.1:1", "skills.example:8443", &[OWNER, "guest@example.com"]));
        assert!(!is_let_in("127.0.0.1:1", "skills.example:8443", &[]));
    }
}
