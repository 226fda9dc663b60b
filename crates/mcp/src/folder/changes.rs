//! Tells clients that the folder's tools and files have changed. A notice to a client that has left is dropped.

use std::time::Duration;

use rmcp::service::SubscriptionContext;
use rmcp::{Peer, RoleServer};
use skilltree_library::Library;
use skilltree_model::Result;

/// Another process may be the one that watches the folder, so the mirror is asked.
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// For a client of 2026-07-28 or later, which says what it wants to hear.
pub async fn tell_subscriber(library: &Library, context: &SubscriptionContext) -> Result<()> {
    let mut seen = library.mirror_change().await?;
    loop {
        if !has_changed(library, &mut seen).await? {
            continue;
        }
        if context.accepted().tools_list_changed == Some(true) {
            context.sink().notify_tool_list_changed().await.ok();
        }
        if context.accepted().resources_list_changed == Some(true) {
            context.sink().notify_resource_list_changed().await.ok();
        }
    }
}

/// For an earlier client, for as long as its connection lasts.
pub async fn tell_peer(library: Library, peer: Peer<RoleServer>) {
    let tell = async {
        let mut seen = library.mirror_change().await?;
        while !peer.is_transport_closed() {
            if has_changed(&library, &mut seen).await? {
                peer.notify_tool_list_changed().await.ok();
                peer.notify_resource_list_changed().await.ok();
            }
        }
        Result::<()>::Ok(())
    };
    if let Err(error) = tell.await {
        tracing::warn!("a client is no longer told of changes: {error}");
    }
}

async fn has_changed(library: &Library, seen: &mut i64) -> Result<bool> {
    tokio::time::sleep(LOOK_EVERY).await;
    let change = library.mirror_change().await?;
    Ok(std::mem::replace(seen, change) != change)
}
