//! Change notices, in both generations of the protocol.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rmcp::model::{Prompt, ResourceUpdatedNotificationParam, Tool};
use rmcp::service::SubscriptionContext;
use rmcp::{Peer, RoleServer};
use skilltree_library::Watch;
use skilltree_model::Result;

use crate::tools::Tools;
use crate::{prompts, resources};

enum Notice {
    Tools,
    Prompts,
    /// The skills extension has no notice of its own, so this one also stands for `skills/list`.
    Resources,
    Updated(String),
}

/// The URIs that a client asked about with `resources/subscribe`.
#[derive(Clone, Default)]
pub struct Subscriptions(Arc<Mutex<BTreeSet<String>>>);

impl Subscriptions {
    pub fn uris(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What one client would have been given, had it asked at the last look.
pub struct Listener<'server> {
    tools: Tools<'server>,
    watch: Watch,
    listed_tools: Vec<Tool>,
    listed_prompts: Vec<Prompt>,
}

impl<'server> Listener<'server> {
    pub async fn start(tools: Tools<'server>) -> Result<Self> {
        let watch = tools.library.watch(&tools.caller).await?;
        Ok(Self { listed_tools: tools.listed().await?, listed_prompts: prompts::list(&tools).await?, watch, tools })
    }

    /// Serves `subscriptions/listen` until the client leaves, or its key or profile is gone.
    pub async fn serve_stream(mut self, context: &SubscriptionContext) -> Result<()> {
        let (accepted, sink) = (context.accepted(), context.sink());
        let subscriptions = Subscriptions::default();
        subscriptions.uris().extend(accepted.resource_subscriptions.iter().flatten().cloned());
        loop {
            let notices = tokio::select! {
                notices = self.look_soon(&subscriptions) => notices?,
                () = context.cancelled() => return Ok(()),
            };
            for notice in notices {
                let is_on = |kind: Option<bool>| kind == Some(true);
                let sent = match notice {
                    Notice::Tools if is_on(accepted.tools_list_changed) => sink.notify_tool_list_changed().await,
                    Notice::Prompts if is_on(accepted.prompts_list_changed) => sink.notify_prompt_list_changed().await,
                    Notice::Resources if is_on(accepted.resources_list_changed) => {
                        sink.notify_resource_list_changed().await
                    }
                    Notice::Updated(uri) => sink.notify_resource_updated(uri).await,
                    _ => Ok(()),
                };
                if sent.is_err() {
                    return Ok(());
                }
            }
        }
    }

    /// Tells a client from before 2026-07-28, for as long as it is connected.
    pub async fn serve_peer(mut self, peer: &Peer<RoleServer>, subscriptions: &Subscriptions) {
        while !peer.is_transport_closed() {
            // This client cannot listen anew, so a failure, which its own requests will show it, is waited out.
            for notice in self.look_soon(subscriptions).await.unwrap_or_default() {
                let sent = match notice {
                    Notice::Tools => peer.notify_tool_list_changed().await,
                    Notice::Prompts => peer.notify_prompt_list_changed().await,
                    Notice::Resources => peer.notify_resource_list_changed().await,
                    Notice::Updated(uri) => {
                        peer.notify_resource_updated(ResourceUpdatedNotificationParam::new(uri)).await
                    }
                };
                if sent.is_err() {
                    return;
                }
            }
        }
    }

    async fn look_soon(&mut self, subscriptions: &Subscriptions) -> Result<Vec<Notice>> {
        let changes = self.watch.look_soon().await?;
        self.tools.caller = self.watch.caller().clone();
        let mut notices = Vec::new();
        // The run tools come and go with the caller's workflows.
        let may_differ = changes.permissions || !changes.skills.is_empty();
        if may_differ && replace(&mut self.listed_tools, self.tools.listed().await?) {
            notices.push(Notice::Tools);
        }
        if !changes.skills.is_empty() {
            if replace(&mut self.listed_prompts, prompts::list(&self.tools).await?) {
                notices.push(Notice::Prompts);
            }
            notices.push(Notice::Resources);
        }
        let uris = subscriptions.uris();
        notices.extend(uris.iter().filter(|uri| resources::is_changed(uri, &changes)).cloned().map(Notice::Updated));
        Ok(notices)
    }
}

/// Whether the new value differs.
fn replace<T: PartialEq>(kept: &mut T, new: T) -> bool {
    std::mem::replace(kept, new) != *kept
}
