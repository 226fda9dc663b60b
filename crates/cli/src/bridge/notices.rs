//! The bridge's own stream of the server's changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::StreamExt;
use rmcp::model::{
    JsonRpcMessage, ServerCapabilities, ServerJsonRpcMessage, ServerNotification, SubscriptionFilter,
    SubscriptionsListenRequest, SubscriptionsListenRequestParams,
};
use skilltree_model::{Error, Result};

use super::folders::erase_unserved;
use crate::output::{print_message, report_error};
use crate::remote::Remote;

const RETRY_PAUSE: Duration = Duration::from_secs(5);

/// Erases folders whose skills are gone, and tells a client from before 2026-07-28, which expects notices unasked.
pub async fn follow_server(remote: Remote, is_legacy: Arc<AtomicBool>) {
    let mut was_away = false;
    loop {
        if let Err(error @ Error::KeyRefused) = listen(&remote, &is_legacy, was_away).await {
            erase_unserved(&remote).await.ok();
            return report_error(&error);
        }
        was_away = true;
        tokio::time::sleep(RETRY_PAUSE).await;
    }
}

async fn listen(remote: &Remote, is_legacy: &AtomicBool, was_away: bool) -> Result<()> {
    let filter = SubscriptionFilter::builder().tools_list_changed().prompts_list_changed().resources_list_changed();
    let request = SubscriptionsListenRequest::new(SubscriptionsListenRequestParams::new(filter.build()));
    let mut messages = remote.send_own(request.into()).await?;
    // Made anew, since the server's own notices name this stream, of which the client knows nothing.
    let lists = [
        ServerNotification::ToolListChangedNotification(Default::default()),
        ServerNotification::PromptListChangedNotification(Default::default()),
        ServerNotification::ResourceListChangedNotification(Default::default()),
    ];
    while let Some(notice) = messages.next().await.transpose()?.and_then(JsonRpcMessage::into_notification) {
        let is_start = matches!(notice, ServerNotification::SubscriptionsAcknowledgedNotification(_));
        // Anything may have changed while the server was away.
        let changed = lists.iter().filter(|list| (is_start && was_away) || list.method() == notice.method());
        for list in changed.filter(|_| is_legacy.load(Ordering::Relaxed)) {
            print_message(&ServerJsonRpcMessage::notification(list.clone()));
        }
        if is_start || matches!(notice, ServerNotification::ResourceListChangedNotification(_)) {
            erase_unserved(remote).await.inspect_err(report_error).ok();
        }
    }
    Ok(())
}

/// Over HTTP the server promises a legacy client no notices. Through the bridge it gets them.
pub fn promise_notices(capabilities: &mut ServerCapabilities) {
    capabilities.tools.iter_mut().for_each(|tools| tools.list_changed = Some(true));
    capabilities.prompts.iter_mut().for_each(|prompts| prompts.list_changed = Some(true));
    capabilities.resources.iter_mut().for_each(|resources| resources.list_changed = Some(true));
}
