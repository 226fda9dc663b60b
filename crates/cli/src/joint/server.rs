//! `--stdio --server` for a user who has logged in: one MCP server for their own skills and the team's.

use std::borrow::Cow;

use rmcp::model::{
    ClientNotification, ClientRequest, GetPromptRequest, ProtocolVersion, ReadResourceResult, ResourceContents,
    ServerConfig, ServerResult, object,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{RoleServer, Service};
use serde_json::{Value, json};
use skilltree_library::{Caller, Library, Machine};
use skilltree_mcp::{Answer, CATALOG_URI, McpServer, protocol_error, skill_in_uri};
use skilltree_model::operations::{ListSkills, Operation};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::lists::{self, TeamLists};
use super::sides::{Side, Sides};
use super::tools;
use crate::bridge::{clear_old_hourly, follow_server};
use crate::output::report_error;
use crate::remote::Remote;

pub struct JointServer {
    own: McpServer,
    team: Remote,
    lists: TeamLists,
    /// They end when the server is dropped.
    _tasks: JoinSet<()>,
}

impl JointServer {
    /// It answers at once, whether or not the team's server does.
    pub fn new(own: McpServer, library: Library, team: Remote) -> Self {
        let (changes, announced) = watch::channel(());
        let mut tasks = JoinSet::new();
        tasks.spawn(keep_copies_current(library, announced.clone()));
        tasks.spawn(clear_old_hourly(team.clone()));
        tasks.spawn(follow_server(team.clone(), {
            let changes = changes.clone();
            move |_| changes.send_replace(())
        }));
        Self { own: own.also_announcing(announced), team, lists: TeamLists::new(changes), _tasks: tasks }
    }
}

impl Service<RoleServer> for JointServer {
    async fn handle_request(
        &self,
        request: ClientRequest,
        context: RequestContext<RoleServer>,
    ) -> Answer<ServerResult> {
        let sides = &Sides { own: self.own.clone(), team: self.team.clone(), context };
        let (side, request) = match request {
            ClientRequest::CallToolRequest(call) => {
                let result = tools::call(sides, &call.params.name, call.params.arguments.unwrap_or_default()).await?;
                return Ok(sides.in_clients_form(ServerResult::CallToolResult(result)));
            }
            ClientRequest::ListToolsRequest(_)
            | ClientRequest::ListPromptsRequest(_)
            | ClientRequest::ListResourcesRequest(_) => return self.lists.union(sides, request).await,
            ClientRequest::ListSkillsRequest(request) => return lists::skills(sides, request).await,
            ClientRequest::CompleteRequest(_) => return complete(sides, request).await,
            ClientRequest::ReadResourceRequest(read) if read.params.uri.starts_with(CATALOG_URI) => {
                return catalog(sides, &read.params.uri).await;
            }
            ClientRequest::ReadResourceRequest(ref it) => (side_of_uri(sides, &it.params.uri).await, request),
            ClientRequest::GetSkillRequest(ref it) => (side_of_uri(sides, &it.params.uri).await, request),
            ClientRequest::ReadResourceDirectoryRequest(ref it) => (side_of_uri(sides, &it.params.uri).await, request),
            ClientRequest::GetPromptRequest(mut get) => {
                (side_of_prompt(sides, &mut get).await, ClientRequest::GetPromptRequest(get))
            }
            request => (Side::Own, request),
        };
        sides.ask(side, request).await.map_err(protocol_error)?
    }

    async fn handle_notification(
        &self,
        notice: ClientNotification,
        context: NotificationContext<RoleServer>,
    ) -> Answer<()> {
        self.own.handle_notification(notice, context).await
    }

    fn get_info(&self) -> ServerConfig {
        self.own.get_info()
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        self.own.supported_protocol_versions()
    }
}

/// Updates the team's installed skills at the start, and again after each change that the server announces.
async fn keep_copies_current(library: Library, mut changes: watch::Receiver<()>) {
    let follow = async || {
        let installs = library.owner(&Caller::owner())?.host()?.installs;
        installs.follow_teams(&Machine::from_environment()?).await
    };
    loop {
        follow().await.inspect_err(report_error).ok();
        if changes.changed().await.is_err() {
            return;
        }
    }
}

async fn side_of_uri(sides: &Sides, uri: &str) -> Side {
    let Some(id) = skill_in_uri(uri) else { return Side::Own };
    sides.side_of(id.as_str(), None).await.0
}

/// A prompt is named after its skill, or names it first in the argument `id`.
async fn side_of_prompt(sides: &Sides, get: &mut GetPromptRequest) -> Side {
    let Some(Value::String(typed)) = get.params.arguments.as_mut().and_then(|arguments| arguments.get_mut("id")) else {
        return sides.side_of(&get.params.name, None).await.0;
    };
    let first = typed.split_whitespace().next().unwrap_or_default().to_owned();
    let (side, id) = sides.side_of(&first, None).await;
    *typed = typed.replacen(&first, id, 1);
    side
}

async fn complete(sides: &Sides, request: ClientRequest) -> Answer<ServerResult> {
    let (own, team) = tokio::join!(sides.ask(Side::Own, request.clone()), sides.ask(Side::Team, request));
    let mut own = own.map_err(protocol_error)??;
    if let (ServerResult::CompleteResult(own), Ok(Ok(ServerResult::CompleteResult(team)))) = (&mut own, team) {
        let (own, most) = (&mut own.completion, rmcp::model::CompletionInfo::MAX_VALUES);
        let new: Vec<String> = team.completion.values.into_iter().filter(|id| !own.values.contains(id)).collect();
        own.values.extend(new);
        own.has_more = own.has_more.max(team.completion.has_more).max(Some(own.values.len() > most));
        own.values.truncate(most);
    }
    Ok(own)
}

async fn catalog(sides: &Sides, uri: &str) -> Answer<ServerResult> {
    let arguments = uri.split_once("?cursor=").map(|(_, cursor)| object(json!({ "cursor": cursor })));
    let page = tools::browse(sides, ListSkills::NAME, arguments.unwrap_or_default()).await?;
    let contents = ResourceContents::text(page.to_string(), uri).with_mime_type("application/json");
    Ok(sides.in_clients_form(ServerResult::ReadResourceResult(ReadResourceResult::new(vec![contents]))))
}
