//! What the tree page shows. Of the skills, only a page of the open branch's is fetched.

use leptos::prelude::*;
use skilltree_model::{
    ActivityQuery, Error, Event, EventDetail, FirstSteps, Level, NamedSubject, Route, RouteRequest, RouteStatus,
    ScopeFilter, SkillPage, SkillQuery, TreeNode, TreeQuery,
};

use crate::Visit;
use crate::error::PageResult;
use crate::links::TreeAddress;

pub const BRANCH_PAGE: usize = 8;
pub const LIST_PAGE: usize = 50;

pub struct TreeData {
    pub address: TreeAddress,
    /// Categories and branches, and a page of the open branch's skills.
    pub outline: TreeNode,
    /// The deepest node that is unfolded.
    pub open: String,
    pub list: Option<SkillPage>,
    /// A task, and what was decided.
    pub route: Option<(String, Route)>,
    /// Where a skill can be moved to, while the owner is organizing.
    pub places: Vec<NamedSubject>,
    pub first_steps: FirstSteps,
    pub recent: Vec<Event>,
}

impl TreeData {
    pub async fn load(visit: &Visit, address: TreeAddress) -> PageResult<Self> {
        let (library, caller, scope, words) = (&visit.library, &visit.caller, address.scope, address.words.clone());
        let route = match &address.route {
            None => None,
            Some(id) => match library.event(caller, id).await?.detail {
                EventDetail::Route { query, route, .. } => Some((query, *route)),
                _ => return Err(Error::not_found(format!("route {id}"), "choose one in the activity").into()),
            },
        };
        let tree = TreeQuery { scope, words: words.clone(), ..TreeQuery::default() };
        let leaves = SkillQuery { words, scope, category: None, offset: address.from, limit: Some(LIST_PAGE) };
        let mut outline = visit.outline(tree.clone()).await?;
        let open = match &address.open {
            Some(open) => open.clone(),
            None if address.words.is_some() && !address.is_list => {
                let best = library.leaves(caller, &SkillQuery { offset: 0, limit: Some(1), ..leaves.clone() }).await?;
                best.skills.first().map_or(TreeNode::ROOT.to_owned(), |skill| skill.placement().branch_id())
            }
            None => opened_by_default(&outline, route.as_ref().map(|(_, route)| route)),
        };

        let mut list = None;
        let mut branches =
            outline.children.iter_mut().flatten().flat_map(|category| category.children.iter_mut().flatten());
        if address.is_list {
            list = Some(library.leaves(caller, &leaves).await?);
        } else if let Some(branch) = branches.find(|branch| branch.id == open) {
            let first = route.iter().flat_map(|(_, route)| &route.candidates).map(|it| it.id.clone()).collect();
            let (node, max_nodes) = (Some(open.clone()), Some(BRANCH_PAGE));
            *branch = library.tree(caller, &TreeQuery { node, max_nodes, offset: address.from, first, ..tree }).await?;
        }
        let places = if address.organize.is_some() { library.subjects(caller).await? } else { Vec::new() };
        let recent = library.activity(caller, &ActivityQuery { limit: Some(4), ..Default::default() }).await?.events;
        Ok(Self {
            address,
            outline,
            open,
            list,
            route,
            places,
            recent,
            first_steps: library.first_steps(caller).await?,
        })
    }

    /// The open category, and then its open branch.
    pub fn open_path(&self) -> Vec<&TreeNode> {
        let category = self.outline.children().iter().find(|it| self.open.split('/').next() == Some(&it.id));
        let branch = category.and_then(|category| category.children().iter().find(|it| it.id == self.open));
        category.into_iter().chain(branch).collect()
    }
}

/// A route's path as far as it was sure; with no route, a full branch, so that a newcomer sees all three levels.
fn opened_by_default(outline: &TreeNode, route: Option<&Route>) -> String {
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
    let visit = Visit::current()?;
    let route = visit.library.route(&visit.caller, &RouteRequest { query: task, scope }).await?;
    leptos_axum::redirect(&TreeAddress { scope, route: Some(route.id), ..TreeAddress::default() }.href(), false);
    Ok(())
}
