//! What every HTTP client here starts from.

use reqwest::{Client, ClientBuilder};
use url::{Host, Url};

pub fn client_builder() -> ClientBuilder {
    // This fails only when a provider is already installed, which serves as well.
    #[allow(deprecated, reason = "ring, the workspace's one TLS provider, lacks post-quantum key exchange")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder()
}

/// Whether a key that is sent to this address would cross a network unencrypted.
pub fn exposes_secrets(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    url.scheme() == "http" && !is_loopback
}

/// The outer errors only say that a request failed, and the address may hold a password.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn std::error::Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    cause.to_string()
}
