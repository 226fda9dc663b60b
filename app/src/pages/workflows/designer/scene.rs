//! The steps and edges on the canvas. A drag moves one card and its edges, and draws nothing else again.

use leptos::prelude::*;
use skilltree_model::workflow::{Edge, Graph, Node, Point, Spot, Workflow};

use super::desk::{Desk, spot_name};
use crate::pages::workflows::drawing::{HALF_HEIGHT, card, curve, edge_label, ends, placed, summary};

type Ends = Option<(usize, usize, bool)>;

/// The card that is being moved, and where it is now. They are apart so that only that card hears of each move.
#[derive(Clone, Copy, Default)]
pub struct Dragged {
    pub place: RwSignal<Option<usize>>,
    pub point: RwSignal<Point>,
}

pub fn scene(desk: Desk, dragged: Dragged) -> impl IntoView {
    // Only what is drawn, so that typing constraints leaves the canvas alone.
    let shape = Memo::new(move |_| {
        let Workflow { nodes, edges, .. } = &desk.draft.read().workflow;
        let nodes = nodes.iter().map(|node| Node { constraints: String::new(), ..node.clone() }).collect();
        Workflow { nodes, edges: edges.clone(), ..Workflow::default() }
    });
    let points = Memo::new(move |_| desk.draft.read().points.clone());
    let flagged = Memo::new(move |_| desk.problems.read().iter().map(|problem| problem.spot).collect::<Vec<_>>());
    let class = move |spot: Spot, base: &str| {
        let selected = if desk.selected.get() == spot { " selected" } else { "" };
        let flagged = if flagged.read().contains(&spot) { " flagged" } else { "" };
        [base, selected, flagged].concat()
    };
    move || {
        let workflow = shape.read();
        let position = |place: usize| {
            ArcMemo::new(move |_| match dragged.place.get() == Some(place) {
                true => dragged.point.get(),
                false => points.read().get(place).copied().unwrap_or_default(),
            })
        };
        let positions: Vec<ArcMemo<Point>> = (0..workflow.nodes.len()).map(position).collect();
        let step = |(place, node): (usize, &Node)| {
            let (spot, at, line) = (Spot::Node(place), positions[place].clone(), summary(node));
            view! {
                <g class=move || class(spot, "flow-step") transform=move || placed(at.get()) data-spot=spot_name(spot)
                    tabindex="0" role="group" aria-label=format!("Step {}: {line}", node.id)>
                    {card(node, &line)}
                    <circle class="port" cy=HALF_HEIGHT r="7" />
                </g>
            }
        };
        let wire = |(place, (edge, ends)): (usize, (&Edge, Ends))| {
            let (from, to, is_only_way_in) = ends?;
            let (from, to) = (positions[from].clone(), positions[to].clone());
            let (spot, base) = (Spot::Edge(place), format!("flow-edge {}", edge.mode));
            let line = ArcMemo::new(move |_| curve(from.get(), to.get(), is_only_way_in));
            let (wide, label) = (line.clone(), edge_label(edge, line.clone()));
            Some(view! {
                <g class=move || class(spot, &base) data-spot=spot_name(spot) tabindex="0" role="group"
                    aria-label=format!("Edge from {} to {}: {}", edge.from, edge.to, edge.mode)>
                    <path class="grip" d=move || wide.get().path />
                    <path d=move || line.get().path />
                    {label}
                </g>
            })
        };
        let wires: Vec<_> =
            workflow.edges.iter().zip(ends(&Graph::new(&workflow))).enumerate().filter_map(wire).collect();
        let steps: Vec<_> = workflow.nodes.iter().enumerate().map(step).collect();
        view! { <g>{wires}</g> <g>{steps}</g> }
    }
}
