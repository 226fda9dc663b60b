//! Tells open pages when anything has happened, by server-sent events.

use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::sse::Event;
use axum::response::{IntoResponse, Sse};
use futures::stream;
use skilltree_app::PageError;
use skilltree_library::Caller;
use skilltree_model::Error;
use tokio::time::{sleep, timeout};

use super::session::SignedIn;
use super::{Site, outage};

/// The pulse is repeated this often, so that a page can tell a quiet server from a frozen one.
const HEARTBEAT: Duration = Duration::from_secs(5);
/// Changes that follow one another more closely than this are told as one.
const LEAST_GAP: Duration = Duration::from_millis(40);

pub async fn stream(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    Extension(signed_in): Extension<SignedIn>,
    headers: HeaderMap,
) -> impl IntoResponse {
    let listener = (site.library.subscribe(), site, caller, headers, true);
    let events = stream::unfold(listener, move |(mut changes, site, caller, headers, is_first)| async move {
        if !is_first {
            sleep(LEAST_GAP).await;
            if let Ok(Err(_closed)) = timeout(HEARTBEAT, changes.changed()).await {
                return None;
            }
        }
        let asking = async {
            signed_in.check(&site, &headers).await?;
            site.visit(caller.clone()).pulse().await
        };
        let pulse = tokio::select! {
            biased;
            error = site.library.outage() => Err(error),
            pulse = asking => pulse,
        };
        if pulse == Err(Error::SignedOut) {
            return None;
        }
        let event = Event::default().json_data(pulse.map_err(|error| PageError(outage::in_public(&error))));
        Some((event, (changes, site, caller, headers, false)))
    });
    // nginx would otherwise hold the events back.
    ([("x-accel-buffering", "no")], Sse::new(events))
}
