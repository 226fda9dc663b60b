//! What the tree page shows.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::{Candidate, Event, FirstSteps, NamedSubject, Route, ScopeFilter, SkillPage, TreeNode};

use crate::error::PageResult;
use crate::links::TreeAddress;
use crate::undo::Done;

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
    pub route: Option<ShownRoute>,
    /// Where a skill can be moved to, while the owner is organizing.
    pub places: Vec<NamedSubject>,
    pub first_steps: FirstSteps,
    pub recent: Vec<Event>,
    /// The newest route, whoever asked for it.
    pub last_route: Option<Event>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownRoute {
    pub task: String,
    pub route: Route,
    /// The agent that asked, and when. None for the owner.
    pub asked_by: Option<(String, jiff::Timestamp)>,
    /// What has become of its skill, if the path no longer leads there.
    pub since: Option<String>,
}

impl TreeData {
    /// The open category, and then its open branch.
    pub fn open_path(&self) -> Vec<&TreeNode> {
        let category = self.outline.children().iter().find(|it| self.open.split('/').next() == Some(&it.id));
        let branch = category.and_then(|category| category.children().iter().find(|it| it.id == self.open));
        category.into_iter().chain(branch).collect()
    }
}

pub fn chosen(route: &Route) -> Option<&Candidate> {
    route.candidates.iter().find(|candidate| Some(&candidate.id) == route.selected_skill.as_ref())
}

#[server(endpoint = "tree_page", input = Json)]
pub async fn tree_page(address: TreeAddress) -> PageResult<TreeData> {
    super::load::tree(&crate::Visit::current()?, address).await
}

/// Routes a task and shows the recorded decision, so that reloading the page decides nothing again.
#[server(endpoint = "route_task")]
pub async fn route_task(task: String, scope: ScopeFilter) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let route =
        visit.library.routing.route(&visit.caller, &skilltree_model::RouteRequest { query: task, scope }).await?;
    leptos_axum::redirect(&TreeAddress { scope, route: Some(route.id), ..TreeAddress::default() }.href(), false);
    Ok(Done::default())
}
