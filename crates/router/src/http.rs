//! What every HTTP client here starts from.

use reqwest::{Client, ClientBuilder};

pub fn client_builder() -> ClientBuilder {
    // This fails only when a provider is already installed, which serves as well.
    #[allow(deprecated, reason = "ring, the workspace's one TLS provider, lacks post-quantum key exchange")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder()
}
