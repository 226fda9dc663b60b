//! How steps and edges look, in the designer and on a run's page. All of it is SVG attributes, which the content
//! security policy allows where it allows no inline style. Text is HTML, so that the browser wraps and cuts it.

use leptos::prelude::*;
use skilltree_model::workflow::{Edge, Graph, Mode, Node, Point, ROW_HEIGHT, Workflow};

pub const HALF_WIDTH: i32 = 104;
pub const HALF_HEIGHT: i32 = 28;
const MARGIN: i32 = 20;
/// How far an edge swings out to get round the cards between its ends.
const DETOUR: i32 = 200;
/// Three lines, which fit between two rows of cards.
const LABEL_HEIGHT: i32 = 48;
/// Of a label that lies between columns, and not above a card.
const NARROW_LABEL: i32 = 116;

/// An edge's path, and the room for its label.
#[derive(Clone, PartialEq)]
pub struct Curve {
    pub path: String,
    pub label_middle: Point,
    pub label_width: i32,
}

pub fn placed((x, y): Point) -> String {
    format!("translate({x} {y})")
}

/// The corners of what holds a workflow's cards and labels.
pub fn bounds(workflow: &Workflow, points: &[Point]) -> (Point, Point) {
    let curves = ends(&Graph::new(workflow)).into_iter().flatten();
    let labels = curves.map(|(from, to, is_only_way_in)| curve(points[from], points[to], is_only_way_in));
    let labels = labels.map(|curve| (curve.label_middle, curve.label_width / 2));
    let corners: Vec<Point> = (points.iter().map(|point| (*point, HALF_WIDTH)).chain(labels))
        .flat_map(|((x, y), half)| [(x - half, y - HALF_HEIGHT), (x + half, y + HALF_HEIGHT)])
        .collect();
    let range = |axis: fn(&Point) -> i32| {
        (corners.iter().map(axis).min().unwrap_or_default(), corners.iter().map(axis).max().unwrap_or_default())
    };
    let ((left, right), (top, bottom)) = (range(|point| point.0), range(|point| point.1));
    ((left - MARGIN, top - MARGIN), (right + MARGIN, bottom + MARGIN))
}

/// For each edge, its two steps, and whether no other edge leads to the second.
pub fn ends(graph: &Graph<'_>) -> Vec<Option<(usize, usize, bool)>> {
    graph.ends.iter().map(|ends| ends.map(|(from, to)| (from, to, graph.incoming[to].len() == 1))).collect()
}

/// From the foot of one card to an arrowhead on top of another.
///
/// The label of the only way into a card lies right above that card, and so is as clear of its siblings as the card is.
pub fn curve(from: Point, to: Point, is_only_way_in: bool) -> Curve {
    let ((x1, y1), (x2, y2)) = ((from.0, from.1 + HALF_HEIGHT), (to.0, to.1 - HALF_HEIGHT - 1));
    let bend = ((y2 - y1).abs() / 2).clamp(36, ROW_HEIGHT);
    let middle = ((x1 + x2) / 2, (y1 + y2) / 2);
    let arrow = "m-5 -7l5 7l5 -7";
    if (x2 - x1).abs() < HALF_WIDTH && !(0..ROW_HEIGHT * 3 / 2).contains(&(y2 - y1)) {
        let (x, y) = (middle.0 + DETOUR * 5 / 6, middle.1);
        let (below, above) = (y1 + 50, y2 - 50);
        let path = format!("M{x1} {y1}C{x1} {below} {x} {y1} {x} {y}C{x} {y2} {x2} {above} {x2} {y2}{arrow}");
        return Curve { path, label_middle: (x, y), label_width: NARROW_LABEL };
    }
    let path = match is_only_way_in && (LABEL_HEIGHT..ROW_HEIGHT).contains(&(y2 - y1)) {
        // It turns early, above its siblings' labels.
        true => format!("M{x1} {y1}C{x1} {} {x2} {} {x2} {}V{y2}{arrow}", y1 + 22, y1 + 2, y1 + 30),
        false => format!("M{x1} {y1}C{x1} {} {x2} {} {x2} {y2}{arrow}", y1 + bend, y2 - bend),
    };
    match is_only_way_in {
        true => Curve { path, label_middle: (x2, y2 - LABEL_HEIGHT / 2 - 10), label_width: 2 * HALF_WIDTH },
        false => Curve { path, label_middle: middle, label_width: NARROW_LABEL },
    }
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
        <foreignObject x=-HALF_WIDTH y=-HALF_HEIGHT width=2 * HALF_WIDTH height=2 * HALF_HEIGHT>
            <div class="name" title=node.id.clone()>{node.id.clone()}</div>
            <div title=line.to_owned()>{line.to_owned()}</div>
        </foreignObject>
    }
    .into_any()
}

/// Nothing for an edge that simply goes on.
pub fn edge_label(edge: &Edge, curve: ArcMemo<Curve>) -> Option<AnyView> {
    let mode = Some(edge.mode.to_string()).filter(|_| edge.mode != Mode::Auto);
    let text = mode.into_iter().chain(edge.is_conditional().then(|| edge.when.clone())).collect::<Vec<_>>().join(" · ");
    let (whole, corner) = (text.clone(), curve.clone());
    let corner = move || {
        corner.with(|it| placed((it.label_middle.0 - it.label_width / 2, it.label_middle.1 - LABEL_HEIGHT / 2)))
    };
    (!text.is_empty()).then(|| {
        view! {
            <foreignObject transform=corner width=move || curve.read().label_width height=LABEL_HEIGHT>
                <div><span title=whole>{text}</span></div>
            </foreignObject>
        }
        .into_any()
    })
}
