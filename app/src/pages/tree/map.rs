//! The tree as nested lists, drawn as columns and joined by curves.
//!
//! Rows have fixed heights, so the server can lay the map out without measuring anything. The content security policy
//! allows no inline style, so an empty picture of the right height pushes each column down.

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
/// A column is centred on its parent, but begins no more than half of this above it.
const TALLEST_FAN: usize = 520;
/// Leaves room above a few categories for the first one's branches and skills.
const ROOT_MIDDLE: usize = 260;

#[component]
pub fn Map(data: TreeData) -> impl IntoView {
    let drawing = Drawing::new(&data);
    let (root, bottom) = drawing.row(&data.outline, TreeNode::ROOT, ROOT_MIDDLE);
    view! {
        <div class="map">
            <div class="column">{spacer(ROOT_MIDDLE - SUBJECT_ROW / 2)} <ul aria-label="Skill tree">{root}</ul></div>
            {spacer(bottom)}
        </div>
    }
}

fn spacer(height: usize) -> impl IntoView {
    view! { <svg class="spacer" height=height aria-hidden="true"></svg> }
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

    /// A node whose middle is at `middle`, with whatever is unfolded beside it, and how far down all that reaches.
    fn row(&self, node: &TreeNode, parent: &str, middle: usize) -> (AnyView, usize) {
        let column = self.is_open(node).then(|| self.column(node, middle));
        let bottom = column.as_ref().map_or(0, |(_, bottom)| *bottom).max(middle + SKILL_ROW / 2);
        (view! { <li>{self.card(node, parent)} {column.map(|(column, _)| column)}</li> }.into_any(), bottom)
    }

    fn column(&self, node: &TreeNode, start: usize) -> (AnyView, usize) {
        let children = self.ordered(node);
        let row_height = if node.kind == NodeType::Branch { SKILL_ROW } else { SUBJECT_ROW };
        let height = children.len() * row_height;
        let top = start.saturating_sub(height.min(TALLEST_FAN) / 2);
        let mut bottom = top + height + PAGER_ROW;
        let (mut rows, mut curves) = (Vec::new(), Vec::new());
        for (place, child) in children.into_iter().enumerate() {
            let end = top + place * row_height + row_height / 2;
            let (row, row_bottom) = self.row(child, &node.id, end);
            bottom = bottom.max(row_bottom);
            rows.push(row);
            curves.push((self.tone(child), format!("M0 {start}C55 {start} 45 {end} 100 {end}")));
        }
        // What is drawn last lies on top.
        curves.sort_by_key(|(tone, _)| !tone.is_empty());
        let total = node.count.unwrap_or_default();
        let pager = (node.kind == NodeType::Branch && total != rows.len()).then(|| {
            let address = TreeAddress { from: self.address.from, ..self.address.opening(&node.id) };
            view! { <Pager address page_size=BRANCH_PAGE shown=rows.len() total /> }
        });
        let column = view! {
            <div class="fan">
                <svg class="edges" height=bottom viewBox=format!("0 0 100 {bottom}") preserveAspectRatio="none" aria-hidden="true">
                    {curves.into_iter().map(|(tone, curve)| view! { <path class=tone d=curve /> }).collect_view()}
                </svg>
                <div class="column">{spacer(top)} <ul>{rows}</ul> {pager}</div>
            </div>
        };
        (column.into_any(), bottom)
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
