//! How steps and edges look, in the designer and on a run's page. All of it is SVG attributes, which the content
//! security policy allows where it allows no inline style.

use leptos::prelude::*;
use skilltree_model::shorten;
use skilltree_model::workflow::{Edge, Mode, Node, Point, ROW_HEIGHT};

pub const HALF_WIDTH: i32 = 104;
pub const HALF_HEIGHT: i32 = 28;
/// How far an edge swings out to get round the cards between its ends.
const DETOUR: i32 = 200;

pub fn placed((x, y): Point) -> String {
    format!("translate({x} {y})")
}

/// The corners of what holds these cards, with room for labels and detours.
pub fn bounds(points: &[Point]) -> (Point, Point) {
    let range = |axis: fn(&Point) -> i32| {
        (points.iter().map(axis).min().unwrap_or_default(), points.iter().map(axis).max().unwrap_or_default())
    };
    let ((left, right), (top, bottom)) = (range(|point| point.0), range(|point| point.1));
    ((left - 2 * HALF_WIDTH, top - 2 * HALF_HEIGHT), (right + 2 * HALF_WIDTH, bottom + 2 * HALF_HEIGHT))
}

/// The path from the foot of one card to an arrowhead on top of another, and where its label goes.
///
/// A branch's label lies nearer to its end, where it is clear of its siblings'.
pub fn curve(from: Point, to: Point, is_branch: bool) -> (String, Point) {
    let ((x1, y1), (x2, y2)) = ((from.0, from.1 + HALF_HEIGHT), (to.0, to.1 - HALF_HEIGHT - 1));
    let bend = ((y2 - y1).abs() / 2).clamp(36, ROW_HEIGHT);
    let middle = ((x1 + x2) / 2, (y1 + y2) / 2);
    let arrow = "m-5 -7l5 7l5 -7";
    if (x2 - x1).abs() < HALF_WIDTH && !(0..ROW_HEIGHT * 3 / 2).contains(&(y2 - y1)) {
        let (x, y) = (middle.0 + DETOUR * 3 / 4, middle.1);
        let (below, above) = (y1 + 50, y2 - 50);
        return (format!("M{x1} {y1}C{x1} {below} {x} {y1} {x} {y}C{x} {y2} {x2} {above} {x2} {y2}{arrow}"), (x, y));
    }
    let label = if is_branch { (x1 + (x2 - x1) * 4 / 5, y1 + (y2 - y1) * 2 / 3) } else { middle };
    (format!("M{x1} {y1}C{x1} {} {x2} {} {x2} {y2}{arrow}", y1 + bend, y2 - bend), label)
}

/// What a step runs and who runs it.
pub fn summary(node: &Node) -> String {
    let slash = if node.command.is_empty() { "" } else { "/" };
    let resource = node.resource().map(|id| format!(" · {slash}{id} {}", node.arguments)).unwrap_or_default();
    format!("{}{}", node.tool.label(), resource.trim_end())
}

pub fn card(node: &Node, line: &str) -> AnyView {
    view! {
        <rect x=-HALF_WIDTH y=-HALF_HEIGHT width=2 * HALF_WIDTH height=2 * HALF_HEIGHT rx="9" />
        <circle class=node.tool.as_str() cx="-88" cy="-9" r="4" />
        <text class="name" x="-77" y="-4">{shorten(&node.id, 20)}</text>
        <text x="-92" y="15">{shorten(line, 32)}</text>
    }
    .into_any()
}

/// Nothing for an edge that simply goes on.
pub fn edge_label(edge: &Edge) -> String {
    let mode = Some(edge.mode.to_string()).filter(|_| edge.mode != Mode::Auto);
    let when = edge.is_conditional().then(|| shorten(&edge.when, 24));
    mode.into_iter().chain(when).collect::<Vec<_>>().join(" · ")
}
