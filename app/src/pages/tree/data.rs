//! What the tree page asks of the server. Only the open branch's skills are sent.

use jiff::Timestamp;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::{Event, Route, ScopeFilter, SkillPage, TreeNode};

use crate::error::PageResult;
use crate::links::TreeAddress;

pub const BRANCH_PAGE: usize = 8;
pub const LIST_PAGE: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeData {
    pub address: TreeAddress,
    /// Categories and branches, and a page of the open branch's skills.
    pub outline: TreeNode,
    /// The deepest node that is unfolded.
    pub open: String,
    pub list: Option<SkillPage>,
    /// A task, and what was decided.
    pub route: Option<(String, Route)>,
    pub recent: Vec<Event>,
    pub now: Timestamp,
}

#[server(endpoint = "tree_page", input = Json)]
pub async fn tree_page(address: TreeAddress) -> PageResult<TreeData> {
    use skilltree_model::{ActivityQuery, Error, EventDetail, SkillQuery, TreeQuery};

    let visit = crate::Visit::current()?;
    let (library, caller, scope) = (&visit.library, &visit.caller, address.scope);
    let route = match &address.route {
        None => None,
        Some(id) => match library.event(caller, id).await?.detail {
            EventDetail::Route { query, route, .. } => Some((query, *route)),
            _ => return Err(Error::not_found(format!("route {id}"), "choose one in the activity").into()),
        },
    };
    let mut outline = visit.outline(TreeQuery { scope, ..TreeQuery::default() }).await?;
    let open =
        address.open.clone().unwrap_or_else(|| opened_by_default(&outline, route.as_ref().map(|(_, route)| route)));

    let mut list = None;
    let mut branches =
        outline.children.iter_mut().flatten().flat_map(|category| category.children.iter_mut().flatten());
    if address.is_list {
        let words = address.words.clone();
        let query = SkillQuery { words, scope, category: None, offset: address.from, limit: Some(LIST_PAGE) };
        list = Some(library.list(caller, &query).await?);
    } else if let Some(branch) = branches.find(|branch| branch.id == open) {
        let first =
            route.iter().flat_map(|(_, route)| &route.candidates).map(|candidate| candidate.id.clone()).collect();
        let (node, max_nodes) = (Some(open.clone()), Some(BRANCH_PAGE));
        *branch = library
            .tree(caller, &TreeQuery { scope, node, depth: None, max_nodes, offset: address.from, first })
            .await?;
    }
    let recent = library.activity(caller, &ActivityQuery { limit: Some(4), ..ActivityQuery::default() }).await?.events;
    Ok(TreeData { address, outline, open, list, route, recent, now: Timestamp::now() })
}

/// A route's path as far as it was sure; with no route, a full branch, so that a newcomer sees all three levels.
#[cfg(feature = "ssr")]
fn opened_by_default(outline: &TreeNode, route: Option<&Route>) -> String {
    use skilltree_model::{Level, RouteStatus};

    let node = match route {
        Some(route) if route.status == RouteStatus::NoMatch => None,
        Some(route) => route
            .trace
            .iter()
            .rfind(|step| step.level != Level::Skill && step.confidence >= Route::GATE)
            .map(|step| &step.id),
        None => {
            let branches = outline.children().first().map(TreeNode::children).unwrap_or_default();
            branches.iter().take(BRANCH_PAGE).rev().max_by_key(|branch| branch.count).map(|branch| &branch.id)
        }
    };
    node.map_or(TreeNode::ROOT, String::as_str).to_owned()
}

/// Routes a task and shows the recorded decision, so that reloading the page decides nothing again.
#[server(endpoint = "route_task")]
pub async fn route_task(task: String, scope: ScopeFilter) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    let route = visit.library.route(&visit.caller, &skilltree_model::RouteRequest { query: task, scope }).await?;
    leptos_axum::redirect(&TreeAddress { scope, route: Some(route.id), ..TreeAddress::default() }.href(), false);
    Ok(())
}
