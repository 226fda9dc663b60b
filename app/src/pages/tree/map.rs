//! The tree as nested lists, drawn as columns and joined by curves.
//!
//! Rows have fixed heights, so the server can lay the map out without measuring anything. The content security policy
//! allows no inline style, so an empty picture of the right height pushes each column down.

use std::cmp::Reverse;
use std::collections::HashMap;

use leptos::prelude::*;
use skilltree_model::{Level, NodeType, Route, RouteStatus, TreeNode, grouped, percent, taxonomy};

use super::data::{BRANCH_PAGE, TreeData};
use super::pager;
use crate::links::{self, TreeAddress};

// In pixels, as in `style/32-map.css`.
const TIGHT_ROW: usize = 50;
const ROW: usize = 64;
const PAGER_ROW: usize = 36;
/// Columns keep within this where they can, so that a laptop shows the whole map.
const HEIGHT: usize = 620;
/// A longer column of categories or branches shows its largest, and a way to the rest.
const LONGEST_COLUMN: usize = 12;

pub fn map(data: &TreeData) -> AnyView {
    let (drawing, address) = (Drawing::new(data), &data.address);
    let (root, bottom) = drawing.row(&data.outline, TreeNode::ROOT, HEIGHT / 2);
    let organize = address.organize.is_none().then(|| TreeNode::ROOT.to_owned());
    let zoom = |(key, label, text): (&'static str, &'static str, &'static str)| {
        view! { <button type="button" data-zoom=key aria-label=label title=format!("{label} ({key})")>{text}</button> }
    };
    let zooms = [("-", "Zoom out", "−"), ("+", "Zoom in", "+"), ("0", "Fit to the screen", "Fit")].map(zoom);
    view! {
        <div class="canvas">
            <div class="map">
                // A new route is a new sheet, so that its path lights up from the start.
                <div class="sheet" data-key=address.route.clone()>
                    <div class="column">{spacer(HEIGHT / 2 - ROW / 2)} <ul role="tree" aria-label="Skill tree">{root}</ul></div>
                    {spacer(bottom)}
                </div>
            </div>
            <div class="map-tools">
                <div class="segments">
                    <a href=address.opening(TreeNode::ROOT).href() data-noscroll="">"Collapse all"</a>
                    <a href=TreeAddress { organize, ..address.clone() }.href() aria-current=address.organize.is_some().then_some("true")>"Organize"</a>
                </div>
                <div class="segments zoom needs-script" role="group" aria-label="Zoom">{zooms}</div>
            </div>
        </div>
    }
    .into_any()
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
        let bottom = column.as_ref().map_or(0, |(_, bottom)| *bottom).max(middle + ROW / 2);
        let row = view! { <li role="none" data-key=node.id.clone()>{self.card(node, parent)} {column.map(|(it, _)| it)}</li> };
        (row.into_any(), bottom)
    }

    fn column(&self, node: &TreeNode, start: usize) -> (AnyView, usize) {
        let children = self.shown(node);
        let last = self.last_row(node, children.len());
        let is_branch = node.kind == NodeType::Branch;
        let is_tight = !is_branch && children.len() > BRANCH_PAGE;
        let row_height = if is_tight { TIGHT_ROW } else { ROW };
        let height =
            children.len() * row_height + last.as_ref().map_or(0, |_| if is_branch { PAGER_ROW } else { row_height });
        let top = start.saturating_sub(height / 2).min(HEIGHT.max(start + ROW / 2).saturating_sub(height));
        let mut bottom = top + height;
        let (mut rows, mut curves) = (Vec::new(), Vec::new());
        for (place, child) in children.into_iter().enumerate() {
            let end = top + place * row_height + row_height / 2;
            let (row, row_bottom) = self.row(child, &node.id, end);
            bottom = bottom.max(row_bottom);
            rows.push(row);
            let tone = Some(self.tone(child)).filter(|tone| !tone.is_empty());
            curves.push((
                tone.or(self.is_open(child).then_some("open")),
                format!("M0 {start}C55 {start} 45 {end} 100 {end}"),
            ));
        }
        // What is drawn last lies on top.
        curves.sort_by_key(|(tone, _)| (tone.is_some(), *tone == Some("lit")));
        let is_fork = curves.iter().any(|(tone, _)| *tone == Some("rival"));
        let column = view! {
            <div class="fan">
                <svg class="edges" height=bottom viewBox=format!("0 0 100 {bottom}") preserveAspectRatio="none" aria-hidden="true">
                    {curves.into_iter().map(|(tone, curve)| view! { <path class=tone d=curve /> }).collect_view()}
                </svg>
                <div class="column">
                    {spacer(top)}
                    <ul role="group" id=group_id(node) class:tight=is_tight class:fork=is_fork>
                        {rows}
                        {last.map(|last| view! { <li role="none" class="last">{last}</li> })}
                    </ul>
                </div>
            </div>
        };
        (column.into_any(), bottom.max(start + ROW / 2))
    }

    /// The way to the children that are not shown, or a word on there being none.
    fn last_row(&self, node: &TreeNode, shown: usize) -> Option<AnyView> {
        let link = |address: TreeAddress, text: String| {
            view! { <a class="node more" role="treeitem" href=address.href() data-noscroll="">{text}</a> }.into_any()
        };
        let here = self.address.opening(self.open);
        let hidden = node.children().len() - shown;
        match node.kind {
            NodeType::Branch if node.leaves() > shown => {
                Some(pager(&TreeAddress { from: self.address.from, ..here }, BRANCH_PAGE, shown, node.leaves()))
            }
            _ if shown == 0 => {
                let text = if node.kind == NodeType::Branch { "Empty. Drag a skill to it" } else { "Add a branch" };
                Some(link(TreeAddress { organize: Some(TreeNode::ROOT.to_owned()), ..here }, text.to_owned()))
            }
            _ if hidden > 0 => {
                Some(link(TreeAddress { whole: Some(node.id.clone()), ..here }, format!("{hidden} more")))
            }
            _ if shown > LONGEST_COLUMN => Some(link(TreeAddress { whole: None, ..here }, "Show fewer".to_owned())),
            _ => None,
        }
    }

    fn card(&self, node: &TreeNode, parent: &str) -> AnyView {
        let (is_leaf, is_open, tone) = (node.kind.is_leaf(), self.is_open(node), self.tone(node));
        let href = match is_leaf {
            true => links::leaf(&node.id, node.kind == NodeType::Workflow),
            false => self.address.opening(if is_open { parent } else { &node.id }).href(),
        };
        let share = self.share(node).filter(|share| is_leaf || *share >= 0.005);
        let figure = share.map(percent).or((!is_leaf).then(|| grouped(node.leaves())));
        let name = if is_leaf { node.id.clone() } else { node.name.clone() };
        let is_place = matches!(node.kind, NodeType::Category | NodeType::Branch);
        view! {
            <a
                class=format!("node {} {tone}", node.kind)
                role="treeitem"
                href=href
                rel=(node.kind == NodeType::Workflow).then_some("external")
                title=name.clone()
                data-category=(node.kind == NodeType::Category).then(|| node.id.clone())
                data-place=is_place.then(|| node.id.clone())
                data-skill=is_leaf.then(|| node.id.clone())
                data-noscroll=(!is_leaf).then_some("")
                aria-expanded=(!is_leaf).then(|| is_open.to_string())
                aria-owns=is_open.then(|| group_id(node))
                // Its name would otherwise take in all that it owns.
                aria-label=is_open.then(|| format!("{name} {}", figure.as_deref().unwrap_or_default()))
                aria-selected=(is_leaf && tone == "lit").then_some("true")
            >
                <span class="label">
                    <span class="name">{name.clone()}</span>
                    {node.summary.clone().map(|summary| view! { <span class="summary">{summary}</span> })}
                </span>
                {figure.clone().map(|figure| view! { " " <span class="figure">{figure}</span> })}
            </a>
        }
        .into_any()
    }

    /// A node's children in their order. Of too many: the open one, the route's options, the built-in
    /// categories, those that were just added, and then the largest.
    fn shown<'node>(&self, node: &'node TreeNode) -> Vec<&'node TreeNode> {
        let mut children: Vec<_> = node.children().iter().enumerate().collect();
        if children.len() > LONGEST_COLUMN && self.address.whole.as_ref() != Some(&node.id) {
            children.sort_by_key(|(_, it)| {
                let is_built_in = it.kind == NodeType::Category && taxonomy::built_in_name(&it.id).is_some();
                Reverse((self.is_open(it), self.share(it).is_some(), is_built_in, it.leaves() == 0, it.leaves()))
            });
            children.truncate(LONGEST_COLUMN - 1);
            children.sort_by_key(|(place, _)| *place);
        }
        children.into_iter().map(|(_, child)| child).collect()
    }

    fn is_open(&self, node: &TreeNode) -> bool {
        match node.kind {
            NodeType::Root => true,
            NodeType::Category => self.open.split('/').next() == Some(&node.id),
            NodeType::Branch => self.open == node.id,
            NodeType::Skill | NodeType::Workflow => false,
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
            (Some(step), Some(share)) if step.confidence < Route::GATE && (share >= 0.1 || step.id == node.id) => {
                "rival"
            }
            _ => "",
        }
    }
}

/// One node of each kind is open at a time.
fn group_id(node: &TreeNode) -> String {
    format!("in-{}", node.kind)
}

fn level_of(node: &TreeNode) -> Option<Level> {
    match node.kind {
        NodeType::Root => None,
        NodeType::Category => Some(Level::Category),
        NodeType::Branch => Some(Level::Branch),
        NodeType::Skill | NodeType::Workflow => Some(Level::Skill),
    }
}
