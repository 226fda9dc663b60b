//! Asks the library for the tree page. Of the skills, only a page of the open branch's is fetched.

use std::collections::HashSet;

use skilltree_library::Machine;
use skilltree_model::{
    ActivityQuery, Error, EventDetail, EventType, FirstSteps, Level, Route, RouteStatus, ScopeFilter, SkillQuery,
    SkillState, TreeNode, TreeQuery,
};

use super::data::{BRANCH_PAGE, LIST_PAGE, ShownRoute, TreeData};
use crate::Visit;
use crate::error::PageResult;
use crate::links::TreeAddress;

pub async fn tree(visit: &Visit, mut address: TreeAddress) -> PageResult<TreeData> {
    address.organize.take_if(|_| !visit.caller.is_owner());
    let (scope, words) = (address.scope, address.words.clone());
    let route = match &address.route {
        Some(id) => Some(shown_route(visit, id).await?),
        None => None,
    };
    let tree = TreeQuery { scope, words: words.clone(), ..TreeQuery::default() };
    let leaves = SkillQuery { words, scope, category: None, offset: 0, limit: Some(LIST_PAGE) };
    let mut outline = outline(visit, &tree).await?;
    let open = match &address.open {
        Some(open) => open.clone(),
        None if address.words.is_some() && !address.is_list => {
            let best =
                visit.library.skills.leaves(&visit.caller, &SkillQuery { limit: Some(1), ..leaves.clone() }).await?;
            best.skills.first().map_or(TreeNode::ROOT.to_owned(), |skill| skill.placement().branch_id())
        }
        None => opened_by_default(&outline, route.as_ref().map(|shown| &shown.route)),
    };
    let (mut list, total) = (None, outline.leaves());
    let mut branches = outline.children.iter_mut().flatten().flat_map(|it| it.children.iter_mut().flatten());
    if address.is_list {
        address.from = within_last_page(address.from, total, LIST_PAGE);
        list = Some(visit.library.skills.leaves(&visit.caller, &SkillQuery { offset: address.from, ..leaves }).await?);
    } else if let Some(branch) = branches.find(|branch| branch.id == open) {
        address.from = within_last_page(address.from, branch.leaves(), BRANCH_PAGE);
        let first = route.iter().flat_map(|shown| &shown.route.candidates).map(|it| it.id.clone()).collect();
        let (node, max_nodes) = (Some(open.clone()), Some(BRANCH_PAGE));
        *branch = visit
            .library
            .skills
            .tree(&visit.caller, &TreeQuery { node, max_nodes, offset: address.from, first, ..tree })
            .await?;
    }
    let last_route = ActivityQuery { kind: Some(EventType::Route), limit: Some(1), ..Default::default() };
    Ok(TreeData {
        places: if address.organize.is_some() { visit.owner()?.organizer.subjects().await? } else { Vec::new() },
        recent: visit
            .library
            .activity
            .activity(&visit.caller, &ActivityQuery { limit: Some(4), ..Default::default() })
            .await?
            .events,
        last_route: visit.library.activity.activity(&visit.caller, &last_route).await?.events.pop(),
        first_steps: first_steps(visit).await?,
        address,
        outline,
        open,
        list,
        route,
    })
}

/// Moving the last skill off a page leaves an address past the end.
fn within_last_page(from: usize, total: usize, size: usize) -> usize {
    if from < total { from } else { total.saturating_sub(1) / size * size }
}

/// Leaves out what only looks empty because its skills are of another scope.
async fn outline(visit: &Visit, query: &TreeQuery) -> PageResult<TreeNode> {
    let mut outline = visit.outline(query.clone()).await?;
    if query.scope != ScopeFilter::All {
        let whole = visit.outline(TreeQuery::default()).await?;
        let subjects =
            whole.children().iter().flat_map(|category| std::iter::once(category).chain(category.children()));
        let filled: HashSet<&String> = subjects.filter(|it| it.leaves() > 0).map(|it| &it.id).collect();
        let is_listed = |it: &TreeNode| it.leaves() > 0 || !it.children().is_empty() || !filled.contains(&it.id);
        for categories in outline.children.iter_mut() {
            categories.iter_mut().flat_map(|it| &mut it.children).for_each(|branches| branches.retain(is_listed));
            categories.retain(is_listed);
        }
    }
    Ok(outline)
}

async fn shown_route(visit: &Visit, id: &str) -> PageResult<ShownRoute> {
    let event = visit.library.activity.event(&visit.caller, id).await?;
    let EventDetail::Route { query, route, .. } = event.detail else {
        return Err(Error::not_found(format!("route {id}"), "choose one in the activity").into());
    };
    let mut since = None;
    if let Some(chosen) = super::data::chosen(&route) {
        let now = visit.library.skills.show(&visit.caller, &chosen.id.clone().into()).await.map(|skill| skill.summary);
        since = match now {
            Ok(now) if now.state != SkillState::Active => Some(format!("{} is {} now.", now.id, now.state)),
            Ok(now) if now.category != chosen.category || now.branch != chosen.branch => {
                Some(format!("{} has moved in the tree since.", now.id))
            }
            Ok(_) => None,
            Err(Error::NotFound { .. }) => Some(format!("{} is no longer in the library.", chosen.id)),
            Err(error) => return Err(error.into()),
        };
    }
    let asked_by = (event.actor != "owner").then_some((event.actor, event.at));
    Ok(ShownRoute { task: query, route: *route, asked_by, since })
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

/// An agent counts from its set-up on, although it calls only once it has been restarted.
async fn first_steps(visit: &Visit) -> PageResult<FirstSteps> {
    if !visit.caller.is_owner() {
        return Ok(FirstSteps { has_routed: true, has_own_skills: true, has_agent: true });
    }
    let steps = visit.owner()?.activity_log.first_steps().await?;
    let is_set_up = || Some(visit.host().ok()?.installs.has_set_up_an_agent(&Machine::from_environment().ok()?));
    Ok(FirstSteps { has_agent: steps.has_agent || is_set_up() == Some(true), ..steps })
}
