//! Folder mode: a tool for each skill, with the arguments, results and resource URIs that Skillz has.

mod changes;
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
use skilltree_model::Arguments;

use crate::replies::{self, refusal, tool_failure, tool_success};
use crate::tools::Tools;

const INSTRUCTIONS: &str = "\
Each tool marked [SKILL] is one of the user's skills (expert instructions). When one fits your task, call it before you \
act, and follow the instructions that it returns. Read a skill's files as resources, or with fetch_resource.";

/// Serves a mirror to one caller.
#[derive(Clone)]
pub struct FolderServer {
    library: Library,
    caller: Caller,
}

impl FolderServer {
    pub fn new(library: Library, caller: Caller) -> Self {
        Self { library, caller }
    }

    fn tools(&self) -> Tools<'_> {
        Tools::new(&self.library, self.caller.clone())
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
        tools.extend(self.tools().script_tool());
        tools.extend(self.skill_tools().await.map_err(refusal)?);
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Arguments::new(request.arguments.unwrap_or_default());
        let result = match &*request.name {
            files::FETCH_TOOL => self.fetch_resource(&arguments).await.map(CallToolResult::structured),
            "run_skill_script" => self.tools().run_skill_script(&arguments).await.map(tool_success),
            name => self.use_skill(name, &arguments).await.map(CallToolResult::structured),
        };
        Ok(result.unwrap_or_else(tool_failure).into())
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.list_files(page.and_then(|page| page.cursor)).await.map_err(refusal)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        replies::resource(&request.uri, self.read_file(&request.uri).await.map(|file| file.into_contents(&request.uri)))
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = requested.clone();
        (accepted.prompts_list_changed, accepted.resource_subscriptions) = (None, None);
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        tokio::select! {
            () = context.cancelled() => Ok(()),
            result = changes::tell_subscriber(&self.library, &context) => result.map_err(refusal),
        }
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        tokio::spawn(changes::tell_peer(self.library.clone(), context.peer));
    }
}
