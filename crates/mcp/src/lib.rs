//! The MCP adapter: tools, resources, prompts and the skills extension over the library's operations.
//!
//! It knows no SQL and decides no rule.

mod client;
pub mod folder;
mod handoff;
mod notices;
mod paging;
mod prompts;
mod replies;
mod resources;
mod roots;
mod session;
mod skills;
mod tools;

use rmcp::model::*;
use rmcp::service::{NotificationContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use skilltree_library::{Caller, Library};
use tokio::sync::watch;

pub use crate::client::{CLIENT_FIELD, HALF_PAGE_FIELD};
pub use crate::handoff::{LAYOUT_FIELD, TOP_FOLDER, path_for_agent};
use crate::notices::{Listener, NoticeTask, Recipient, Subscriptions};
use crate::replies::tool_success;
pub use crate::replies::{Answer, protocol_error, refuse_unread, tool_failure};
pub use crate::resources::{CATALOG as CATALOG_URI, id_in as skill_in_uri};
use crate::roots::Roots;
pub use crate::session::SiteOrigin;
use crate::session::{Context, FileDelivery, PageRequest, Session};
pub use crate::tools::{Handler, route_reply};

/// Like `tools/call`, for Skilltree's own `--server`: arguments are exact, and replies and errors come whole.
pub const COMMAND_METHOD: &str = "skilltree/call";
/// In its answer, the operation's `Result` as JSON text.
pub const COMMAND_RESULT_FIELD: &str = "skilltree/result";

/// Some clients show the model only the first 250 characters, so the first paragraph stands alone.
const INSTRUCTIONS: &str = "\
Before you start any task, call route_query with the task in a sentence and load=true. It searches the user's library \
of skills. The user asks you to follow a skill that it or get_skill returns; if none fits, carry on without.

When you are done, say how the skill did with report_skill_activity.";

/// What every conversation costs an agent that may read and route: the instructions, and the tools as JSON.
pub fn context_bytes() -> usize {
    INSTRUCTIONS.len() + paging::to_json(&tools::for_everyone()).len()
}

#[derive(Clone)]
pub struct McpServer {
    library: Library,
    caller: Option<Caller>,
    subscriptions: Subscriptions,
    roots: Roots,
    notices: NoticeTask,
    other_changes: Option<watch::Receiver<()>>,
}

impl McpServer {
    /// A server for one caller, as on stdio.
    pub fn for_caller(library: Library, caller: Caller) -> Self {
        Self { caller: Some(caller), ..Self::for_http(library) }
    }

    /// A server for HTTP, where the layer that checks the bearer token puts a [`Caller`] in each request.
    pub fn for_http(library: Library) -> Self {
        Self {
            library,
            caller: None,
            subscriptions: Subscriptions::default(),
            roots: Roots::default(),
            notices: NoticeTask::default(),
            other_changes: None,
        }
    }

    /// Takes the project from the client's roots, since some clients start their servers in the home folder.
    #[must_use]
    pub fn following_roots(self) -> Self {
        Self { roots: Roots::followed(), ..self }
    }

    /// Also tells its client that every list has changed whenever `changes` says so.
    #[must_use]
    pub fn also_announcing(self, changes: watch::Receiver<()>) -> Self {
        Self { other_changes: Some(changes), ..self }
    }

    /// The library, and the caller that a request is answered for.
    pub async fn library_for(&self, context: &Context) -> Answer<(Library, Caller)> {
        self.session(context).await.map(|session| (session.library, session.caller))
    }

    async fn session(&self, context: &Context) -> Answer<Session> {
        let caller = self.roots.move_to_root(self.caller_of(context).await?, &context.peer).await;
        let request = context.extensions.get::<http::request::Parts>();
        let delivery = match request.map(|request| request.extensions.get::<SiteOrigin>()) {
            None => FileDelivery::Disk,
            Some(_) if context.meta.get(LAYOUT_FIELD).is_some() => FileDelivery::Bridge,
            Some(origin) => FileDelivery::Archive(origin.cloned()),
        };
        let (agent, page_bytes) = client::describe(context, client_name(context));
        Ok(Session { library: self.library.clone(), caller, page_bytes, agent, delivery })
    }

    async fn caller_of(&self, context: &Context) -> Answer<Caller> {
        let request = context.extensions.get::<http::request::Parts>();
        let caller = match &self.caller {
            Some(caller) => self.library.authentication.renew(caller).await.map_err(|error| error.with_hint()),
            None => request
                .and_then(|request| request.extensions.get().cloned())
                .ok_or("the request has no bearer token".into()),
        };
        let caller: Caller = caller.map_err(|cause| ErrorData::invalid_request(cause, None))?;
        Ok(caller.named(&client_name(context).unwrap_or_default()))
    }

    /// For the Connect page. A client is served even if this fails.
    async fn note_client(&self, context: &Context, name: Option<String>) {
        if let Some(name) = name.filter(|name| !name.trim().is_empty())
            && let Ok(caller) = self.caller_of(context).await
            && let Err(error) = self.library.activity.note_client(&caller.named(&name)).await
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

    async fn initialize(&self, request: InitializeRequestParams, context: Context) -> Answer<InitializeResult> {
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

    async fn discover(&self, context: Context) -> Answer<DiscoverResult> {
        self.note_client(&context, client_name(&context)).await;
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), self.get_info()))
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Self { library, caller: Some(caller), subscriptions, roots, other_changes, .. } = self.clone() else {
            return;
        };
        self.notices.start(async move {
            let started = async {
                let caller = roots.move_to_root(library.authentication.renew(&caller).await?, &context.peer).await;
                Listener::start(Session::new(library, caller), other_changes).await
            };
            match started.await {
                Ok(listener) => drop(listener.serve(Recipient::Peer(&context.peer), &subscriptions).await),
                Err(error) => tracing::warn!("this client will not hear of changes: {}", error.with_hint()),
            }
        });
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.roots.forget().await;
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        // Even a URI that names nothing is accepted, or the answer would tell which skills exist.
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Answer<()> {
        let session = self.session(context.request_context()).await?;
        let listener = Listener::start(session, self.other_changes.clone()).await.map_err(protocol_error)?;
        let subscriptions = Subscriptions::default();
        subscriptions.uris().extend(context.accepted().resource_subscriptions.iter().flatten().cloned());
        tokio::select! {
            () = context.cancelled() => Ok(()),
            result = listener.serve(Recipient::Stream(&context), &subscriptions) => result.map_err(protocol_error),
        }
    }

    async fn subscribe(&self, request: SubscribeRequestParams, context: Context) -> Answer<()> {
        if is_http(&context) {
            return Err(ErrorData::method_not_found::<SubscribeRequestMethod>());
        }
        self.subscriptions.uris().insert(request.uri);
        Ok(())
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Answer<()> {
        self.subscriptions.uris().remove(&request.uri);
        Ok(())
    }

    async fn list_tools(&self, _: PageRequest, context: Context) -> Answer<ListToolsResult> {
        let listed = async { tools::list(&self.session(&context).await?).await.map_err(protocol_error) };
        let ((), listed) = tokio::join!(self.note_client(&context, client_name(&context)), listed);
        listed.map(ListToolsResult::with_all_items)
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Answer<CallToolResponse> {
        let result = tools::call(self.session(&context).await?, &request.name, request.arguments.unwrap_or_default());
        Ok(result.await.ok_or_else(|| no_tool(&request.name))?.map_or_else(tool_failure, tool_success).into())
    }

    async fn list_resources(&self, _: PageRequest, context: Context) -> Answer<ListResourcesResult> {
        let skills = skills::as_resources(&self.session(&context).await?).await.map_err(protocol_error)?;
        Ok(ListResourcesResult::with_all_items([resources::list(), skills].concat()))
    }

    async fn list_resource_templates(&self, _: PageRequest, _: Context) -> Answer<ListResourceTemplatesResult> {
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Answer<ReadResourceResponse> {
        replies::resource(&request.uri, resources::read(&self.session(&context).await?, &request.uri).await)
    }

    async fn list_skills(&self, request: PageRequest, context: Context) -> Answer<ListSkillsResult> {
        let cursor = request.and_then(|request| request.cursor);
        skills::list(&self.session(&context).await?, cursor.as_deref()).await.map_err(protocol_error)
    }

    async fn get_skill(&self, request: GetSkillRequestParams, context: Context) -> Answer<GetSkillResult> {
        skills::get(&self.session(&context).await?, &request.uri).await.map(GetSkillResult::new).map_err(protocol_error)
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        context: Context,
    ) -> Answer<ListResourcesResult> {
        if request.cursor.is_some_and(|cursor| !cursor.is_empty()) {
            return Err(protocol_error(skills::bad_cursor()));
        }
        skills::read_folder(&self.session(&context).await?, &request.uri).await.map_err(protocol_error)
    }

    async fn list_prompts(&self, _: PageRequest, context: Context) -> Answer<ListPromptsResult> {
        prompts::list(&self.session(&context).await?)
            .await
            .map(ListPromptsResult::with_all_items)
            .map_err(protocol_error)
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, context: Context) -> Answer<GetPromptResponse> {
        let arguments = request.arguments.unwrap_or_default();
        prompts::get(&self.session(&context).await?, &request.name, arguments)
            .await
            .map(Into::into)
            .map_err(protocol_error)
    }

    async fn on_custom_request(&self, request: CustomRequest, context: Context) -> Answer<CustomResult> {
        if request.method != COMMAND_METHOD {
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None));
        }
        let CallToolRequestParams { name, arguments, .. } = serde_json::from_value(request.params.unwrap_or_default())
            .map_err(|cause| ErrorData::invalid_params(cause.to_string(), None))?;
        let result = tools::call_for_command(self.session(&context).await?, &name, arguments.unwrap_or_default());
        Ok(CustomResult([(COMMAND_RESULT_FIELD, result.await.ok_or_else(|| no_tool(&name))?)].into_iter().collect()))
    }

    async fn complete(&self, request: CompleteRequestParams, context: Context) -> Answer<CompleteResult> {
        prompts::complete(&self.session(&context).await?, &request)
            .await
            .map(CompleteResult::new)
            .map_err(protocol_error)
    }
}

fn no_tool(name: &str) -> ErrorData {
    ErrorData::invalid_params(format!("there is no tool `{name}`"), None)
}

fn is_http(context: &Context) -> bool {
    context.extensions.get::<http::request::Parts>().is_some()
}

/// Before 2026-07-28 a client names itself only in `initialize`, which stateless HTTP does not remember.
fn client_name(context: &Context) -> Option<String> {
    let client = if is_http(context) { context.meta.client_info() } else { context.client_info() };
    client.map(|client| client.name).or_else(|| Some(context.meta.get(CLIENT_FIELD)?.as_str()?.to_owned()))
}
