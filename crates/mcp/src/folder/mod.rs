//! Folder mode: a tool for each skill, with the arguments, results and resource URIs that Skillz has.

mod files;
mod skill_tools;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig,
    SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use skilltree_library::{Caller, Library};
use skilltree_model::operations::{InputSchema, Operation, RunSkillScript};

use crate::notices::{Notice, NoticeTask, Recipient};
use crate::replies::{self, protocol_error, tool_failure, tool_success};
use crate::session::Session;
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
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut tools = vec![files::fetch_tool()];
        tools.extend(tools::for_scripts(&self.session));
        tools.extend(skill_tools::list(&self.session).await.map_err(protocol_error)?);
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (session, arguments) = (&self.session, request.arguments.unwrap_or_default());
        let result = match &*request.name {
            files::FETCH_TOOL => files::fetch_resource(session, arguments).await.map(CallToolResult::structured),
            RunSkillScript::NAME => {
                async { InputSchema::<RunSkillScript>::derive().read(arguments)?.reply(session).await }
                    .await
                    .map(tool_success)
            }
            name => skill_tools::use_skill(session, name, arguments).await.map(CallToolResult::structured),
        };
        Ok(result.unwrap_or_else(tool_failure).into())
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        files::list(&self.session, page.and_then(|page| page.cursor)).await.map_err(protocol_error)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let file = files::read(&self.session, &request.uri).await;
        replies::resource(&request.uri, file.map(|file| file.into_contents(&request.uri)))
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = requested.clone();
        (accepted.prompts_list_changed, accepted.resource_subscriptions) = (None, None);
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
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

/// A mirror changes only with its folder, and then the tools and the files may both differ.
async fn announce_changes(library: &Library, recipient: Recipient<'_>) {
    let mut seen = library.mirror_change().await.ok();
    loop {
        tokio::time::sleep(std::time::Duration::from_millis(250)).await;
        let change = library.mirror_change().await.ok();
        if std::mem::replace(&mut seen, change) != change
            && !(recipient.send(Notice::Tools).await && recipient.send(Notice::Resources).await)
        {
            return;
        }
    }
}
