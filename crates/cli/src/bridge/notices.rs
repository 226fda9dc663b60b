//! The bridge's own stream of the server's changes.

use std::time::Duration;

use futures_util::StreamExt;
use rmcp::model::{
    JsonRpcMessage, ServerCapabilities, ServerNotification, SubscriptionFilter, SubscriptionsListenRequest,
    SubscriptionsListenRequestParams,
};
use skilltree_model::{Error, Result};

use super::folders::erase_unserved;
use crate::output::report_error;
use crate::remote::Remote;

const RETRY_PAUSE: Duration = Duration::from_secs(5);

/// Erases folders whose skills are gone, and announces each list that has changed. It reconnects by itself.
pub async fn follow_server(remote: Remote, announce: impl Fn(&ServerNotification) + Sync) {
    let mut was_away = false;
    loop {
        if let Err(error @ Error::KeyRefused) = listen(&remote, &announce, was_away).await {
            erase_unserved(&remote).await.ok();
            return report_error(&error);
        }
        was_away = true;
        tokio::time::sleep(RETRY_PAUSE).await;
    }
}

async fn listen(remote: &Remote, announce: &(impl Fn(&ServerNotification) + Sync), was_away: bool) -> Result<()> {
    let filter = SubscriptionFilter::builder().tools_list_changed().prompts_list_changed().resources_list_changed();
    let request = SubscriptionsListenRequest::new(SubscriptionsListenRequestParams::new(filter.build()));
    let mut messages = remote.connection.send_own(request.into()).await?;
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
        changed.for_each(announce);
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
