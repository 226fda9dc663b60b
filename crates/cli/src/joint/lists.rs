//! The lists that an agent asks for when it starts, from both libraries.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use rmcp::model::{ClientRequest, ListSkillsRequest, ListSkillsResult, ServerResult};
use serde_json::json;
use skilltree_mcp::{Answer, protocol_error, skill_in_uri};
use skilltree_model::Error;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::routes::TEAM_PREFIX;
use super::sides::{Side, Sides, TEAM_DEADLINE};

/// The team's last answer for each list. It stands in while the server is slow or away.
#[derive(Clone)]
pub struct TeamLists {
    latest: Arc<Mutex<HashMap<String, ServerResult>>>,
    changes: watch::Sender<()>,
}

impl TeamLists {
    pub fn new(changes: watch::Sender<()>) -> Self {
        Self { latest: Arc::default(), changes }
    }

    /// The user's own list, followed by whatever else the team's has.
    pub async fn union(&self, sides: &Sides, request: ClientRequest) -> Answer<ServerResult> {
        let method = request.method().to_owned();
        let refreshing = tokio::spawn(self.clone().refresh(sides.clone(), request.clone()));
        let (own, _) = tokio::join!(sides.ask(Side::Own, request), timeout(TEAM_DEADLINE, refreshing));
        let mut own = own.map_err(protocol_error)??;
        let team = self.latest.lock().unwrap_or_else(PoisonError::into_inner).get(&method).cloned();
        match (&mut own, team) {
            (ServerResult::ListToolsResult(own), Some(ServerResult::ListToolsResult(team))) => {
                add_new(&mut own.tools, team.tools, |tool| &tool.name);
            }
            (ServerResult::ListPromptsResult(own), Some(ServerResult::ListPromptsResult(team))) => {
                add_new(&mut own.prompts, team.prompts, |prompt| &prompt.name);
            }
            (ServerResult::ListResourcesResult(own), Some(ServerResult::ListResourcesResult(team))) => {
                add_new(&mut own.resources, team.resources, |resource| &resource.uri);
            }
            _ => {}
        }
        Ok(own)
    }

    /// An answer that comes too late for its request is announced as a change.
    async fn refresh(self, sides: Sides, request: ClientRequest) {
        let (method, started) = (request.method().to_owned(), Instant::now());
        let answer = sides.ask(Side::Team, request).await;
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        match answer {
            Ok(Ok(list)) => {
                let is_news = started.elapsed() >= TEAM_DEADLINE && json!(latest.get(&method)) != json!(list);
                latest.insert(method, list);
                if is_news {
                    self.changes.send_replace(());
                }
            }
            Err(Error::KeyRefused) => latest.clear(),
            _ => {}
        }
    }
}

fn add_new<Item>(own: &mut Vec<Item>, mut team: Vec<Item>, name: fn(&Item) -> &str) {
    team.retain(|theirs| own.iter().all(|ours| name(ours) != name(theirs)));
    own.append(&mut team);
}

/// `skills/list`: the user's own pages, and then the team's, which begin on the last of those.
pub async fn skills(sides: &Sides, mut request: ListSkillsRequest) -> Answer<ServerResult> {
    if let Some(cursor) = request.params.as_mut().and_then(|params| params.cursor.as_mut())
        && let Some(rest) = cursor.strip_prefix(TEAM_PREFIX)
    {
        *cursor = rest.to_owned();
        return Ok(ServerResult::ListSkillsResult(team_page(sides, request).await?));
    }
    let own =
        sides.ask(Side::Own, ClientRequest::ListSkillsRequest(request.clone())).await.map_err(protocol_error)??;
    let ServerResult::ListSkillsResult(mut page) = own else { return Ok(own) };
    request.params = None;
    if page.next_cursor.is_none()
        && let Ok(Ok(team)) = timeout(TEAM_DEADLINE, team_page(sides, request)).await
    {
        page.skills.extend(team.skills);
        page.next_cursor = team.next_cursor;
    }
    Ok(ServerResult::ListSkillsResult(page))
}

async fn team_page(sides: &Sides, request: ListSkillsRequest) -> Answer<ListSkillsResult> {
    let answer = sides.ask(Side::Team, ClientRequest::ListSkillsRequest(request)).await.map_err(protocol_error)??;
    let ServerResult::ListSkillsResult(mut page) = answer else {
        return Err(protocol_error(sides.team.connection.unexpected("no list of skills")));
    };
    page.next_cursor = page.next_cursor.map(|cursor| format!("{TEAM_PREFIX}{cursor}"));
    for skill in std::mem::take(&mut page.skills) {
        // The URI of a skill that the user has too leads to theirs.
        if let Some(id) = skill_in_uri(&skill.uri)
            && sides.side_of(id.as_str(), None).await.0 == Side::Team
        {
            page.skills.push(skill);
        }
    }
    Ok(page)
}
