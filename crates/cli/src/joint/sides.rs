//! Asking either library on an agent's behalf.

use std::time::Duration;

use futures_util::StreamExt;
use rmcp::model::{ClientRequest, GetMeta, JsonRpcMessage, ProtocolVersion, RequestId, ServerResult};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, Service};
use skilltree_mcp::{Answer, CLIENT_FIELD, LAYOUT_FIELD, McpServer};
use skilltree_model::{Error, Result, SkillRef};

use super::routes::TEAM_PREFIX;
use crate::bridge::deliver;
use crate::remote::{Connection, Remote};

/// How long the team's server may keep an agent from starting, or a prompt from being sent.
pub const TEAM_DEADLINE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Own,
    Team,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Own => "own",
            Self::Team => "team",
        }
    }
}

/// Both libraries, for the length of one request.
#[derive(Clone)]
pub struct Sides {
    pub own: McpServer,
    pub team: Remote,
    pub context: RequestContext<RoleServer>,
}

impl Sides {
    /// The outer error says that the team's server gave no answer.
    pub async fn ask(&self, side: Side, mut request: ClientRequest) -> Result<Answer<ServerResult>> {
        if side == Side::Own {
            return Ok(self.own.handle_request(request, self.context.clone()).await);
        }
        let meta = request.get_meta_mut();
        *meta = self.context.meta.clone();
        meta.insert(LAYOUT_FIELD.to_owned(), true.into());
        meta.insert(CLIENT_FIELD.to_owned(), self.client_name().into());
        let mut replies = self.team.connection.send(JsonRpcMessage::request(request, RequestId::Number(1))).await?;
        while let Some(reply) = replies.next().await.transpose()? {
            if let Some((mut answer, _)) = reply.into_result() {
                if let Ok(result) = &mut answer {
                    deliver(&self.team, result).await;
                }
                return Ok(answer);
            }
        }
        Err(Error::Unreachable { cause: "it closed the connection without an answer".to_owned() })
    }

    /// For operations of our own, which the team's activity shows under the agent's name.
    pub fn team_connection(&self) -> Connection {
        self.team.connection.clone().on_behalf_of(self.client_name().unwrap_or_else(|| "skilltree".to_owned()))
    }

    /// The library that has the skill which an agent names, and the id that it has there.
    pub async fn side_of<'a>(&self, typed: &'a str, revision: Option<&str>) -> (Side, &'a str) {
        if let Some(id) = typed.trim().strip_prefix(TEAM_PREFIX) {
            return (Side::Team, id);
        }
        let is_own = async {
            let (library, caller) = self.own.library_for(&self.context).await.ok()?;
            let wanted = library.loading.skill_written_as(&caller, typed).await.ok()?;
            let revision = revision.filter(|it| !it.trim().is_empty()).map(str::to_owned).or(wanted.revision);
            library.skills.show(&caller, &SkillRef { id: wanted.id, revision }).await.ok()
        };
        (if is_own.await.is_some() { Side::Own } else { Side::Team }, typed)
    }

    /// Gives a result that was made here the form that the client's version of the protocol has.
    pub fn in_clients_form(&self, mut result: ServerResult) -> ServerResult {
        if self.context.protocol_version().is_some_and(|it| it.as_str() >= ProtocolVersion::V_2026_07_28.as_str()) {
            result.fill_missing_result_type();
            result.fill_missing_cache_hints();
        } else {
            result.strip_result_type_for_legacy_peer();
        }
        result
    }

    fn client_name(&self) -> Option<String> {
        self.context.client_info().map(|client| client.name)
    }
}
