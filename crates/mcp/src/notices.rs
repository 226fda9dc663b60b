//! Change notices, in both generations of the protocol.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rmcp::model::{Prompt, ResourceUpdatedNotificationParam, Tool};
use rmcp::service::SubscriptionContext;
use rmcp::{Peer, RoleServer};
use skilltree_library::Watch;
use skilltree_model::Result;
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::session::Session;
use crate::{prompts, resources, tools};

pub enum Notice {
    Tools,
    Prompts,
    /// The skills extension has no notice of its own, so this one also stands for `skills/list`.
    Resources,
    Updated(String),
}

#[derive(Clone, Copy)]
pub enum Recipient<'a> {
    /// A client of 2026-07-28 or later, which says what it wants to hear.
    Stream(&'a SubscriptionContext),
    /// An earlier client, which hears everything.
    Peer(&'a Peer<RoleServer>),
}

impl Recipient<'_> {
    /// False once the client has left.
    pub async fn send(self, notice: Notice) -> bool {
        match self {
            Self::Stream(stream) => {
                let (wanted, sink) = (stream.accepted(), stream.sink());
                match notice {
                    Notice::Tools if wanted.tools_list_changed == Some(true) => sink.notify_tool_list_changed().await,
                    Notice::Prompts if wanted.prompts_list_changed == Some(true) => {
                        sink.notify_prompt_list_changed().await
                    }
                    Notice::Resources if wanted.resources_list_changed == Some(true) => {
                        sink.notify_resource_list_changed().await
                    }
                    Notice::Updated(uri) => sink.notify_resource_updated(uri).await,
                    _ => Ok(()),
                }
                .is_ok()
            }
            Self::Peer(peer) => match notice {
                Notice::Tools => peer.notify_tool_list_changed().await,
                Notice::Prompts => peer.notify_prompt_list_changed().await,
                Notice::Resources => peer.notify_resource_list_changed().await,
                Notice::Updated(uri) => peer.notify_resource_updated(ResourceUpdatedNotificationParam::new(uri)).await,
            }
            .is_ok(),
        }
    }
}

/// The task that sends a [`Recipient::Peer`] its notices. It ends when its server is dropped with the connection.
#[derive(Clone, Default)]
pub struct NoticeTask(Arc<OnceLock<JoinSet<()>>>);

impl NoticeTask {
    pub fn start(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.0.get_or_init(|| JoinSet::from_iter([task]));
    }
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
pub struct Listener {
    session: Session,
    watch: Watch,
    other_changes: Option<watch::Receiver<()>>,
    listed_tools: Vec<Tool>,
    listed_prompts: Vec<Prompt>,
}

impl Listener {
    pub async fn start(session: Session, other_changes: Option<watch::Receiver<()>>) -> Result<Self> {
        let watch = session.library.skills.watch(&session.caller).await?;
        let (listed_tools, listed_prompts) = (tools::list(&session).await?, prompts::list(&session).await?);
        Ok(Self { session, watch, other_changes, listed_tools, listed_prompts })
    }

    /// Runs until the client leaves. A stream also ends once its key or profile is gone.
    pub async fn serve(mut self, recipient: Recipient<'_>, subscriptions: &Subscriptions) -> Result<()> {
        loop {
            let notices = match (self.next_notices(subscriptions).await, recipient) {
                // This client cannot listen anew, so a failure, which its own requests will show it, is waited out.
                (notices, Recipient::Peer(_)) => notices.unwrap_or_default(),
                (notices, Recipient::Stream(_)) => notices?,
            };
            for notice in notices {
                if !recipient.send(notice).await {
                    return Ok(());
                }
            }
        }
    }

    async fn next_notices(&mut self, subscriptions: &Subscriptions) -> Result<Vec<Notice>> {
        let elsewhere = async { self.other_changes.as_mut()?.changed().await.ok() };
        let (changes, is_elsewhere) = tokio::select! {
            changes = self.watch.look_soon() => (changes?, false),
            Some(()) = elsewhere => (self.watch.look().await?, true),
        };
        self.session.caller = self.watch.caller().clone();
        let mut notices =
            if is_elsewhere { vec![Notice::Tools, Notice::Prompts, Notice::Resources] } else { Vec::new() };
        // The run tools come and go with the caller's workflows.
        let may_differ = changes.permissions || !changes.skills.is_empty();
        if may_differ && replace(&mut self.listed_tools, tools::list(&self.session).await?) {
            notices.push(Notice::Tools);
        }
        if !changes.skills.is_empty() {
            if replace(&mut self.listed_prompts, prompts::list(&self.session).await?) {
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
