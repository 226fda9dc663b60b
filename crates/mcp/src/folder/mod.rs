//! Folder mode: a tool for each skill, with the arguments, results and resource URIs that Skillz has.

mod files;
mod skill_tools;

use rmcp::model::*;
use rmcp::service::{NotificationContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};
use skilltree_library::{Caller, Library};
use skilltree_model::operations::{InputSchema, Operation, RunSkillScript};

use crate::notices::{Notice, NoticeTask, Recipient};
use crate::replies::{self, Answer, protocol_error, tool_failure, tool_success};
use crate::session::{Context, PageRequest, Session};
use crate::tools::{self, Handler};

const INSTRUCTIONS: &str = "\
Each tool marked [SKILL] is one of the user's skills (expert instructions). When one fits your task, call it before you \
act, and follow the instructions that it returns. Read a skill's files as resources, or with fetch_resource.";

/// Serves a mirror to one caller.
pub struct FolderServer {
    session: Session,
    notices: NoticeTask,
}

impl FolderServer {
    pub fn new(library: Library, caller: Caller) -> Self {
        Self { session: Session::new(library, caller), notices: NoticeTask::default() }
    }
}

impl ServerHandler for FolderServer {
    fn get_info(&self) -> ServerConfig {
        let tools = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        ServerConfig::new(tools.enable_resources().enable_resources_list_changed().build())
            .with_server_info(Implementation::new("skilltree", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    /// On one page, since some clients never ask for a second.
    async fn list_tools(&self, _: PageRequest, _: Context) -> Answer<ListToolsResult> {
        let mut tools = vec![files::fetch_tool()];
        tools.extend(tools::for_scripts(&self.session));
        tools.extend(skill_tools::list(&self.session).await.map_err(protocol_error)?);
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(&self, request: CallToolRequestParams, _: Context) -> Answer<CallToolResponse> {
        let (session, arguments) = (&self.session, request.arguments.unwrap_or_default());
        let result = match &*request.name {
            files::FETCH_TOOL => files::fetch_resource(session, arguments).await.map(CallToolResult::structured),
            RunSkillScript::NAME => run_script(session, arguments).await,
            name => skill_tools::use_skill(session, name, arguments).await.map(CallToolResult::structured),
        };
        Ok(result.unwrap_or_else(tool_failure).into())
    }

    async fn list_resources(&self, page: PageRequest, _: Context) -> Answer<ListResourcesResult> {
        files::list(&self.session, page.and_then(|page| page.cursor)).await.map_err(protocol_error)
    }

    async fn read_resource(&self, request: ReadResourceRequestParams, _: Context) -> Answer<ReadResourceResponse> {
        let file = files::read(&self.session, &request.uri).await;
        replies::resource(&request.uri, file.map(|file| file.into_contents(&request.uri)))
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = requested.clone();
        (accepted.prompts_list_changed, accepted.resource_subscriptions) = (None, None);
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Answer<()> {
        tokio::select! {
            () = context.cancelled() => Ok(()),
            () = announce_changes(&self.session.library, Recipient::Stream(&context)) => Ok(()),
        }
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let library = self.session.library.clone();
        self.notices.start(async move { announce_changes(&library, Recipient::Peer(&context.peer)).await });
    }
}

async fn run_script(session: &Session, arguments: JsonObject) -> skilltree_model::Result<CallToolResult> {
    InputSchema::<RunSkillScript>::derive().read(arguments)?.reply(session).await.map(tool_success)
}

/// A mirror changes only with its folder, and then the tools and the files may both differ.
async fn announce_changes(library: &Library, recipient: Recipient<'_>) {
    let last_change = || async { library.version().await.ok().map(|version| version.change) };
    let (mut changes, mut seen) = (library.changes(), last_change().await);
    loop {
        changes.next().await;
        // The feed may also wake for nothing.
        let change = last_change().await;
        let is_new = std::mem::replace(&mut seen, change) != change;
        if is_new && !(recipient.send(Notice::Tools).await && recipient.send(Notice::Resources).await) {
            return;
        }
    }
}
