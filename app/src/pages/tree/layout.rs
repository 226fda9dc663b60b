//! Where each node of the map goes, and how it looks. Rows have fixed heights, so nothing needs measuring, and the
//! server and the client draw the same map.

use std::cmp::Reverse;
use std::collections::HashMap;

use skilltree_model::{Level, NodeType, Route, RouteStatus, TreeNode, grouped, percent, taxonomy};

use super::data::{BRANCH_PAGE, TreeData};
use super::pager::Pages;
use crate::links::{self, TreeAddress};

// In pixels, as in `style/32-map.css`.
const TIGHT_ROW: usize = 44;
const ROW: usize = 60;
const PAGER_ROW: usize = 36;
/// Columns keep within this where they can, so that a screen 800 pixels high shows the whole map.
const HEIGHT: usize = 528;
/// A longer column of categories or branches shows its largest, and a way to the rest.
const LONGEST_COLUMN: usize = 12;

/// How far down the root's row begins.
pub const ROOT_TOP: usize = HEIGHT / 2 - ROW / 2;

#[derive(Clone, PartialEq)]
pub struct Row {
    pub card: Card,
    /// What is unfolded beside it.
    pub column: Option<Column>,
}

#[derive(Clone, PartialEq)]
pub struct Card {
    pub id: String,
    pub kind: NodeType,
    pub name: String,
    pub summary: Option<String>,
    /// Its share in the route, or else how many skills it holds.
    pub figure: Option<String>,
    pub href: String,
    pub is_open: bool,
    pub tone: Tone,
}

/// In the order of drawing, so that the last lies on top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Plain,
    /// Only for the edge that leads to an open node.
    Open,
    /// At the fork where an unsure route stopped.
    Rival,
    /// On the route's path.
    Lit,
}

#[derive(Clone, PartialEq)]
pub struct Column {
    pub top: usize,
    /// How far down it reaches, with all that is unfolded beside it.
    pub bottom: usize,
    pub is_tight: bool,
    pub rows: Vec<Row>,
    pub edges: Vec<Edge>,
    pub last: Option<LastRow>,
}

#[derive(Clone, PartialEq)]
pub struct Edge {
    /// The id of the node that it leads to.
    pub to: String,
    pub tone: Tone,
    pub curve: String,
}

/// The way to the children that are not shown, or a word on there being none.
#[derive(Clone, PartialEq)]
pub enum LastRow {
    Pages(Pages),
    Link { text: String, href: String },
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Open => "open",
            Self::Rival => "rival",
            Self::Lit => "lit",
        }
    }
}

impl Row {
    pub fn bottom(&self) -> usize {
        self.column.as_ref().map_or(0, |column| column.bottom)
    }
}

/// The root, and through it the whole map.
pub fn arrange(data: &TreeData) -> Row {
    let route = data.route.as_ref().filter(|shown| shown.since.is_none()).map(|shown| &shown.route);
    let route = route.filter(|route| route.status != RouteStatus::NoMatch);
    let steps = route.iter().flat_map(|route| &route.trace);
    let subjects =
        steps.flat_map(|step| step.probabilities.iter().map(|(id, share)| ((step.level, id.as_str()), *share)));
    let skills =
        route.iter().flat_map(|route| &route.candidates).map(|it| ((Level::Skill, it.id.as_str()), it.probability));
    let layout = Layout { address: &data.address, open: &data.open, route, shares: subjects.chain(skills).collect() };
    layout.row(&data.outline, TreeNode::ROOT, HEIGHT / 2)
}

struct Layout<'a> {
    address: &'a TreeAddress,
    open: &'a str,
    route: Option<&'a Route>,
    /// Each option's share in the route, by level and id.
    shares: HashMap<(Level, &'a str), f64>,
}

impl Layout<'_> {
    fn row(&self, node: &TreeNode, parent: &str, middle: usize) -> Row {
        Row { card: self.card(node, parent), column: self.is_open(node).then(|| self.column(node, middle)) }
    }

    fn column(&self, node: &TreeNode, start: usize) -> Column {
        let children = self.shown(node);
        let last = self.last_row(node, children.len());
        let is_tight = node.kind != NodeType::Branch && children.len() + usize::from(last.is_some()) > HEIGHT / ROW;
        let row_height = if is_tight { TIGHT_ROW } else { ROW };
        let last_height = match last {
            None => 0,
            Some(LastRow::Pages(_)) => PAGER_ROW,
            Some(LastRow::Link { .. }) => row_height,
        };
        let height = children.len() * row_height + last_height;
        let lowest = if start < HEIGHT { HEIGHT } else { start + ROW / 2 };
        let top = start.saturating_sub(height / 2).min(lowest.saturating_sub(height));
        let (mut rows, mut edges) = (Vec::new(), Vec::new());
        for (place, child) in children.into_iter().enumerate() {
            let end = top + place * row_height + row_height / 2;
            let row = self.row(child, &node.id, end);
            let tone = row.card.tone.max(if row.card.is_open { Tone::Open } else { Tone::Plain });
            edges.push(Edge { to: child.id.clone(), tone, curve: format!("M0 {start}C55 {start} 45 {end} 100 {end}") });
            rows.push(row);
        }
        edges.sort_by_key(|edge| edge.tone);
        let bottom = rows.iter().map(Row::bottom).fold(lowest.max(top + height), usize::max);
        Column { top, bottom, is_tight, rows, edges, last }
    }

    fn last_row(&self, node: &TreeNode, shown: usize) -> Option<LastRow> {
        let link =
            |address: TreeAddress, text: &str| Some(LastRow::Link { text: text.to_owned(), href: address.href() });
        let here = self.address.opening(self.open);
        let hidden = node.children().len() - shown;
        match node.kind {
            NodeType::Branch if node.leaves() > shown => {
                let address = TreeAddress { from: self.address.from, ..here };
                Some(LastRow::Pages(Pages::of(&address, BRANCH_PAGE, shown, node.leaves())))
            }
            _ if shown == 0 => {
                let text = if node.kind == NodeType::Branch { "Empty. Drag a skill to it" } else { "Add a branch" };
                link(TreeAddress { organize: Some(TreeNode::ROOT.to_owned()), ..here }, text)
            }
            _ if hidden > 0 => link(TreeAddress { whole: Some(node.id.clone()), ..here }, &format!("{hidden} more")),
            _ if shown > LONGEST_COLUMN => link(TreeAddress { whole: None, ..here }, "Show fewer"),
            _ => None,
        }
    }

    fn card(&self, node: &TreeNode, parent: &str) -> Card {
        let (is_leaf, is_open) = (node.kind.is_leaf(), self.is_open(node));
        let share = self.share(node).filter(|share| is_leaf || *share >= 0.005);
        Card {
            id: node.id.clone(),
            kind: node.kind,
            name: if is_leaf { node.id.clone() } else { node.name.clone() },
            summary: node.summary.clone(),
            figure: share.map(percent).or((!is_leaf).then(|| grouped(node.leaves()))),
            href: match is_leaf {
                true => links::leaf(&node.id, node.kind == NodeType::Workflow),
                false => self.address.opening(if is_open { parent } else { &node.id }).href(),
            },
            is_open,
            tone: self.tone(node),
        }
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

    fn tone(&self, node: &TreeNode) -> Tone {
        let step = self.route.and_then(|route| route.trace.iter().find(|step| Some(step.level) == level_of(node)));
        match (step, self.share(node)) {
            (Some(step), _) if step.confidence >= Route::GATE && step.id == node.id => Tone::Lit,
            (Some(step), Some(share)) if step.confidence < Route::GATE && (share >= 0.1 || step.id == node.id) => {
                Tone::Rival
            }
            _ => Tone::Plain,
        }
    }
}

fn level_of(node: &TreeNode) -> Option<Level> {
    match node.kind {
        NodeType::Root => None,
        NodeType::Category => Some(Level::Category),
        NodeType::Branch => Some(Level::Branch),
        NodeType::Skill | NodeType::Workflow => Some(Level::Skill),
    }
}
