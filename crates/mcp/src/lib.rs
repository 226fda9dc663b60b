//! The MCP adapter: tools, resources, prompts and the skills extension over the library's operations.
//!
//! It knows no SQL and decides no rule.

pub mod folder;
mod notices;
mod paging;
mod prompts;
mod replies;
mod resources;
mod revision_tools;
mod run_tools;
mod script_tool;
mod skills;
mod tool_list;
mod tools;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CompleteRequestParams, CompleteResult, DiscoverResult,
    GetPromptRequestParams, GetPromptResponse, GetSkillRequestParams, GetSkillResult, Implementation,
    InitializeRequestParams, InitializeResult, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
    ListSkillsResult, ListToolsResult, PaginatedRequestParams, ReadResourceDirectoryRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig, SubscribeRequestMethod,
    SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use skilltree_library::{Caller, Library};
use skilltree_model::Arguments;

use crate::notices::{Listener, Subscriptions};
use crate::paging::PAGE_BYTES;
pub use crate::paging::{LARGEST_PAGE_BYTES, PAGE_BYTES_FIELD};
use crate::replies::{refusal, tool_failure, tool_success};
use crate::tools::Tools;

/// Some clients show the model only the first 250 characters, so the first paragraph stands alone.
const INSTRUCTIONS: &str = "\
Before you start any task, call route_query with the task in a sentence and load=true. It searches the user's library \
of skills (expert instructions). If one matches, follow it before you act; if none does, carry on without.

If the status is needs_clarification, choose among the candidates or ask the user, then call get_skill. Read a skill's \
other files with get_skill_file when its instructions refer to them. When you are done, say how it went with \
report_skill_activity.";

/// What every conversation costs an agent that may read and route: the instructions, and the tools as JSON.
pub fn context_bytes() -> usize {
    let tools = tool_list::for_caller(&Caller::owner().agent_in_browser());
    INSTRUCTIONS.len() + serde_json::json!(tools).to_string().len()
}

#[derive(Clone)]
pub struct McpServer {
    library: Library,
    caller: Option<Caller>,
    subscriptions: Subscriptions,
}

impl McpServer {
    /// A server for one caller, as on stdio.
    pub fn for_caller(library: Library, caller: Caller) -> Self {
        Self { library, caller: Some(caller), subscriptions: Subscriptions::default() }
    }

    /// A server for HTTP, where the layer that checks the bearer token puts a [`Caller`] in each request.
    pub fn for_http(library: Library) -> Self {
        Self { library, caller: None, subscriptions: Subscriptions::default() }
    }

    async fn tools_for(&self, context: &RequestContext<RoleServer>) -> Result<Tools<'_>, ErrorData> {
        let request = context.extensions.get::<http::request::Parts>();
        let caller = match &self.caller {
            Some(caller) => self.library.renew(caller).await.map_err(|error| error.with_hint()),
            None => request
                .and_then(|request| request.extensions.get().cloned())
                .ok_or("the request has no bearer token".into()),
        };
        let caller: Caller = caller.map_err(|cause| ErrorData::invalid_request(cause, None))?;
        let name = client_name(context).unwrap_or_default();
        let asked = context.meta.get(PAGE_BYTES_FIELD).and_then(serde_json::Value::as_u64).unwrap_or_default();
        let page_bytes = (asked as usize).clamp(PAGE_BYTES, LARGEST_PAGE_BYTES);
        Ok(Tools { library: &self.library, caller: caller.named(&name), page_bytes })
    }

    /// For the Connect page. A client is served even if this fails.
    async fn note_client(&self, context: &RequestContext<RoleServer>, name: Option<String>) {
        if let Some(name) = name.filter(|name| !name.trim().is_empty())
            && let Ok(tools) = self.tools_for(context).await
            && let Err(error) = self.library.note_client(&tools.caller.named(&name)).await
        {
            tracing::warn!("{}", error.with_hint());
        }
    }
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_completions()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_resources_subscribe()
            .enable_skills_with_directory_read();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("skilltree", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        context.peer.set_peer_info(request.clone());
        let mut result = self.negotiate_initialize(&request)?;
        // Stateless HTTP has no stream on which to tell a client of this generation anything.
        if is_http(&context) {
            let capabilities = &mut result.capabilities;
            capabilities.tools = Some(Default::default());
            capabilities.prompts = Some(Default::default());
            capabilities.resources = Some(Default::default());
        }
        self.note_client(&context, Some(request.client_info.name)).await;
        Ok(result)
    }

    async fn discover(&self, context: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        self.note_client(&context, client_name(&context)).await;
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), self.get_info()))
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Self { library, caller: Some(caller), subscriptions } = self.clone() else { return };
        tokio::spawn(async move {
            let started = async {
                let caller = library.renew(&caller).await?;
                Listener::start(Tools { library: &library, caller, page_bytes: PAGE_BYTES }).await
            };
            match started.await {
                Ok(listener) => listener.serve_peer(&context.peer, &subscriptions).await,
                Err(error) => tracing::warn!("this client will not hear of changes: {}", error.with_hint()),
            }
        });
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        // Even a URI that names nothing is accepted, or the answer would tell which skills exist.
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let listener = Listener::start(self.tools_for(context.request_context()).await?).await.map_err(refusal)?;
        listener.serve_stream(&context).await.map_err(refusal)
    }

    async fn subscribe(
        &self,
        request: SubscribeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        if is_http(&context) {
            return Err(ErrorData::method_not_found::<SubscribeRequestMethod>());
        }
        self.subscriptions.uris().insert(request.uri);
        Ok(())
    }

    async fn unsubscribe(
        &self,
        request: UnsubscribeRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.subscriptions.uris().remove(&request.uri);
        Ok(())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let listed = async { self.tools_for(&context).await?.listed().await.map_err(refusal) };
        let ((), listed) = tokio::join!(self.note_client(&context, client_name(&context)), listed);
        listed.map(ListToolsResult::with_all_items)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Arguments::new(request.arguments.unwrap_or_default());
        let result = match self.tools_for(&context).await?.call(&request.name, &arguments).await {
            Some(result) => result.map_or_else(tool_failure, tool_success),
            None => return Err(ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None)),
        };
        Ok(result.into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let skills = skills::as_resources(&self.tools_for(&context).await?).await.map_err(refusal)?;
        Ok(ListResourcesResult::with_all_items([resources::list(), skills].concat()))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        replies::resource(&request.uri, resources::read(&self.tools_for(&context).await?, &request.uri).await)
    }

    async fn list_skills(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListSkillsResult, ErrorData> {
        let cursor = request.and_then(|request| request.cursor);
        skills::list(&self.tools_for(&context).await?, cursor.as_deref()).await.map_err(refusal)
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetSkillResult, ErrorData> {
        skills::get(&self.tools_for(&context).await?, &request.uri).await.map(GetSkillResult::new).map_err(refusal)
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        if request.cursor.is_some_and(|cursor| !cursor.is_empty()) {
            return Err(refusal(skills::bad_cursor()));
        }
        skills::read_folder(&self.tools_for(&context).await?, &request.uri).await.map_err(refusal)
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        prompts::list(&self.tools_for(&context).await?).await.map(ListPromptsResult::with_all_items).map_err(refusal)
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let arguments = Arguments::new(request.arguments.unwrap_or_default());
        prompts::get(&self.tools_for(&context).await?, &request.name, &arguments).await.map(Into::into).map_err(refusal)
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CompleteResult, ErrorData> {
        prompts::complete(&self.tools_for(&context).await?, &request).await.map(CompleteResult::new).map_err(refusal)
    }
}

fn is_http(context: &RequestContext<RoleServer>) -> bool {
    context.extensions.get::<http::request::Parts>().is_some()
}

/// Before 2026-07-28 a client names itself only in `initialize`, which stateless HTTP does not remember.
fn client_name(context: &RequestContext<RoleServer>) -> Option<String> {
    let client = if is_http(context) { context.meta.client_info() } else { context.client_info() };
    client.map(|client| client.name)
}
