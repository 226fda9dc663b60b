//! Archives that the owner drops on the page.

use axum::Router;

use super::Site;

/// Only the owner reaches these, and they set their own limits.
pub fn routes() -> Router<Site> {
    Router::new()
}
