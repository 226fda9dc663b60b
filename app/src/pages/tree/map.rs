//! The tree as nested lists, laid out by the style sheet and joined by curves.
//!
//! Rows have fixed heights, so the curves can be drawn on the server without measuring anything.

use std::collections::HashMap;

use leptos::prelude::*;
use skilltree_model::{Level, NodeType, Route, RouteStatus, TreeNode, percent};

use super::Pager;
use super::data::{BRANCH_PAGE, TreeData};
use crate::links::{self, TreeAddress};

// In pixels, as in `style/30-tree.css`.
const SUBJECT_ROW: usize = 52;
const SKILL_ROW: usize = 64;
const PAGER_ROW: usize = 36;
/// A node stands in the middle of its children, but no lower than half of this.
const TALLEST_ANCHOR: usize = 620;

#[component]
pub fn Map(data: TreeData) -> impl IntoView {
    let drawing = Drawing::new(&data);
    view! {
        <div class="map">
            <ul aria-label="Skill tree">{drawing.row(&data.outline, TreeNode::ROOT)}</ul>
        </div>
    }
}

struct Drawing<'a> {
    address: &'a TreeAddress,
    open: &'a str,
    route: Option<&'a Route>,
    /// Each option's share in the route, by level and id.
    shares: HashMap<(Level, &'a str), f64>,
}

impl<'a> Drawing<'a> {
    fn new(data: &'a TreeData) -> Self {
        let route = data.route.as_ref().map(|(_, route)| route).filter(|route| route.status != RouteStatus::NoMatch);
        let steps = route.iter().flat_map(|route| &route.trace);
        let subjects =
            steps.flat_map(|step| step.probabilities.iter().map(|(id, share)| ((step.level, id.as_str()), *share)));
        let skills =
            route.iter().flat_map(|route| &route.candidates).map(|it| ((Level::Skill, it.id.as_str()), it.probability));
        Self { address: &data.address, open: &data.open, route, shares: subjects.chain(skills).collect() }
    }

    fn row(&self, node: &TreeNode, parent: &str) -> AnyView {
        let children = self.is_open(node).then(|| {
            let pager = self.has_pager(node).then(|| {
                let (address, shown, total) =
                    (self.address.opening(&node.id), node.children().len(), node.count.unwrap_or(0));
                let address = TreeAddress { from: self.address.from, ..address };
                view! { <li><Pager address page_size=BRANCH_PAGE shown total /></li> }
            });
            view! {
                {self.edges(node)}
                <ul>{self.ordered(node).into_iter().map(|child| self.row(child, &node.id)).collect_view()} {pager}</ul>
            }
        });
        view! {
            <li>
                <div class="anchor">{self.card(node, parent)}</div>
                {children}
            </li>
        }
        .into_any()
    }

    fn card(&self, node: &TreeNode, parent: &str) -> AnyView {
        let is_skill = node.kind == NodeType::Skill;
        let href = match is_skill {
            true => links::skill(&node.id),
            false => self.address.opening(if self.is_open(node) { parent } else { &node.id }).href(),
        };
        let share = self.share(node).filter(|share| is_skill || *share >= 0.005);
        let figure = share.map(percent).or(node.count.map(|count| count.to_string()));
        let (title, summary) = (node.summary.clone().unwrap_or_else(|| node.name.clone()), node.summary.clone());
        view! {
            <a
                class=format!("node {} {}", node.kind, self.tone(node))
                href=href
                title=title
                data-category=(node.kind == NodeType::Category).then(|| node.id.clone())
                data-noscroll=(!is_skill).then_some("")
                aria-expanded=matches!(node.kind, NodeType::Category | NodeType::Branch).then(|| self.is_open(node).to_string())
            >
                <span class="label">
                    <span class="name">{if is_skill { node.id.clone() } else { node.name.clone() }}</span>
                    {summary.map(|summary| view! { <span class="summary">{summary}</span> })}
                </span>
                {figure.map(|figure| view! { " " <span class="figure">{figure}</span> })}
            </a>
        }
        .into_any()
    }

    fn edges(&self, node: &TreeNode) -> AnyView {
        let start = self.anchor(node);
        let mut top = 0;
        let mut curves: Vec<(&str, String)> = Vec::new();
        for child in self.ordered(node) {
            let end = top + self.anchor(child);
            top += self.height(child);
            curves.push((self.tone(child), format!("M0 {start}C55 {start} 45 {end} 100 {end}")));
        }
        // What is drawn last lies on top.
        curves.sort_by_key(|(tone, _)| !tone.is_empty());
        let height = self.height(node);
        view! {
            <svg class="edges" height=height viewBox=format!("0 0 100 {height}") preserveAspectRatio="none" aria-hidden="true">
                {curves.into_iter().map(|(tone, curve)| view! { <path class=tone.to_owned() d=curve /> }).collect_view()}
            </svg>
        }
        .into_any()
    }

    /// A node's children. In a long column the route's options come first, so that its path is on the screen.
    fn ordered<'node>(&self, node: &'node TreeNode) -> Vec<&'node TreeNode> {
        let mut children: Vec<_> = node.children().iter().collect();
        if children.len() > BRANCH_PAGE {
            children.sort_by(|a, b| self.share(b).unwrap_or(0.0).total_cmp(&self.share(a).unwrap_or(0.0)));
        }
        children
    }

    fn is_open(&self, node: &TreeNode) -> bool {
        match node.kind {
            NodeType::Root => true,
            NodeType::Category => self.open.split('/').next() == Some(&node.id),
            NodeType::Branch => self.open == node.id,
            NodeType::Skill => false,
        }
    }

    fn has_pager(&self, node: &TreeNode) -> bool {
        node.kind == NodeType::Branch && node.count != Some(node.children().len())
    }

    fn height(&self, node: &TreeNode) -> usize {
        let own = if node.kind == NodeType::Skill { SKILL_ROW } else { SUBJECT_ROW };
        if !self.is_open(node) {
            return own;
        }
        let children: usize = node.children().iter().map(|child| self.height(child)).sum();
        own.max(children + if self.has_pager(node) { PAGER_ROW } else { 0 })
    }

    /// How far below the top of its row a node's middle is.
    fn anchor(&self, node: &TreeNode) -> usize {
        self.height(node).min(TALLEST_ANCHOR) / 2
    }

    fn share(&self, node: &TreeNode) -> Option<f64> {
        self.shares.get(&(level_of(node)?, node.id.as_str())).copied()
    }

    /// `lit` on the route's path, and `rival` at the fork where an unsure route stopped.
    fn tone(&self, node: &TreeNode) -> &'static str {
        let step = self.route.and_then(|route| route.trace.iter().find(|step| Some(step.level) == level_of(node)));
        match (step, self.share(node)) {
            (Some(step), _) if step.confidence >= Route::GATE && step.id == node.id => "lit",
            (Some(step), Some(share)) if step.confidence < Route::GATE && share >= 0.1 => "rival",
            _ => "",
        }
    }
}

fn level_of(node: &TreeNode) -> Option<Level> {
    match node.kind {
        NodeType::Root => None,
        NodeType::Category => Some(Level::Category),
        NodeType::Branch => Some(Level::Branch),
        NodeType::Skill => Some(Level::Skill),
    }
}
