//! The MCP adapter: tools and resources over the library's operations. It knows no SQL and decides no rule.

pub mod folder;
mod paging;
mod resources;
mod revision_tools;
mod script_tool;
mod tool_list;
mod tools;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListResourceTemplatesResult,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use skilltree_library::{Caller, Library};
use skilltree_model::{Arguments, Error};

use crate::paging::PAGE_BYTES;
pub use crate::paging::{LARGEST_PAGE_BYTES, PAGE_BYTES_FIELD};
use crate::tools::Tools;

/// Some clients show the model only the first 250 characters, so the first paragraph stands alone.
const INSTRUCTIONS: &str = "\
Before you start any task, call route_query with the task in a sentence and load=true. It searches the user's library \
of skills (expert instructions). If one matches, follow it before you act; if none does, carry on without.

If the status is needs_clarification, choose among the candidates or ask the user, then call get_skill. Read a skill's \
other files with get_skill_file when its instructions refer to them. When you are done, say how it went with \
report_skill_activity.";

#[derive(Clone)]
pub struct McpServer {
    library: Library,
    caller: Option<Caller>,
}

impl McpServer {
    /// A server for one caller, as on stdio.
    pub fn for_caller(library: Library, caller: Caller) -> Self {
        Self { library, caller: Some(caller) }
    }

    /// A server for HTTP, where the layer that checks the bearer token puts a [`Caller`] in each request.
    pub fn for_http(library: Library) -> Self {
        Self { library, caller: None }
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
        // Before 2026-07-28 a client names itself only in `initialize`, which stateless HTTP does not remember.
        let name = match request {
            Some(_) => context.meta.client_info(),
            None => context.client_info(),
        };
        let name = name.map(|client| client.name).unwrap_or_default();
        let asked = context.meta.get(PAGE_BYTES_FIELD).and_then(serde_json::Value::as_u64).unwrap_or_default();
        let page_bytes = (asked as usize).clamp(PAGE_BYTES, LARGEST_PAGE_BYTES);
        Ok(Tools { library: &self.library, caller: caller.named(&name), page_bytes })
    }
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().build())
            .with_server_info(Implementation::new("skilltree", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.tools_for(&context).await?;
        let listed = tool_list::for_caller(&tools.caller).into_iter().chain(tools.script_tool());
        Ok(ListToolsResult::with_all_items(listed.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Arguments::new(request.arguments.unwrap_or_default());
        let result = match self.tools_for(&context).await?.call(&request.name, &arguments).await {
            Some(Ok(json)) => CallToolResult::success(vec![ContentBlock::text(json)]),
            Some(Err(error)) => CallToolResult::error(vec![ContentBlock::text(error.to_json().to_string())]),
            None => return Err(ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None)),
        };
        Ok(result.into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(resources::list()))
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
        match resources::read(&self.tools_for(&context).await?, &request.uri).await {
            Ok(contents) => Ok(ReadResourceResult::new(vec![contents]).into()),
            Err(error @ (Error::NotFound { .. } | Error::Invalid { .. })) => {
                Err(ErrorData::resource_not_found(error.with_hint(), Some(serde_json::json!({ "uri": request.uri }))))
            }
            Err(error) => Err(ErrorData::internal_error(error.with_hint(), None)),
        }
    }
}
