//! A run's steps and edges, as they stand.

use leptos::prelude::*;
use skilltree_model::workflow::{Graph, Point, StepStatus, Workflow};

use super::data::RunData;
use crate::pages::workflows::drawing::{bounds, card, curve, edge_label, ends, placed};

pub fn graph(data: &RunData, workflow: &Workflow, points: &[Point]) -> AnyView {
    let steps = &data.steps;
    let edges = workflow.edges.iter().zip(ends(&Graph::new(workflow))).filter_map(|(edge, ends)| {
        let (from, to, is_only_way_in) = ends?;
        let curve = curve(points[from], points[to], is_only_way_in);
        let is_followed = steps[from].follows(edge) && steps[to].status != StepStatus::Skipped;
        let class = format!("flow-edge {} {}", edge.mode, if is_followed { "followed" } else { "" });
        let (path, label) = (curve.path.clone(), edge_label(edge, ArcMemo::new(move |_| curve.clone())));
        Some(view! { <g class=class><path d=path /> {label}</g> })
    });
    let cards = workflow.nodes.iter().zip(points).zip(steps).map(|((node, point), step)| {
        // A cancelled run keeps its steps as they were.
        let is_stopped = data.summary.status.is_over() && !step.status.is_over() && step.status != StepStatus::Failed;
        let (class, state) = match step.status {
            StepStatus::Pending if is_stopped => ("skipped", "not reached".to_owned()),
            _ if is_stopped => ("skipped", "stopped".to_owned()),
            _ if data.obstacle(step).is_some() => ("blocked", "blocked".to_owned()),
            status => (status.as_str(), status.label_for(step.tool)),
        };
        let line = format!("{} · {state}", step.tool.label());
        view! {
            <g class=format!("flow-step {class}") transform=placed(*point) role="img" aria-label=format!("{}: {line}", step.id)>
                {card(node, &line)}
            </g>
        }
    });
    let ((left, top), (right, bottom)) = bounds(workflow, points);
    let (width, height) = (right - left, bottom - top);
    view! {
        <div class="run-graph" tabindex="0" role="group" aria-label="Steps">
            <svg width=width height=height viewBox=format!("{left} {top} {width} {height}")>
                {edges.collect_view()} {cards.collect_view()}
            </svg>
        </div>
    }
    .into_any()
}
