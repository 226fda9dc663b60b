//! Where steps lie on the canvas. Positions are kept beside a workflow, so moving a step changes no file.

use std::collections::BTreeMap;

use super::{Graph, Workflow};

/// The middle of a step's card, in pixels.
pub type Point = (i32, i32);
/// By step id.
pub type Layout = BTreeMap<String, Point>;

pub const ROW_HEIGHT: i32 = 130;
pub(super) const COLUMN_WIDTH: i32 = 240;

/// A point for each node: the saved ones if they cover the workflow, else tidy rows from the first step down.
pub fn arrange(workflow: &Workflow, saved: &Layout) -> Vec<Point> {
    let graph = Graph::new(workflow);
    let points: Option<Vec<Point>> = workflow.nodes.iter().map(|node| saved.get(&node.id).copied()).collect();
    points.filter(|points| points.len() == graph.places.len()).unwrap_or_else(|| tidy(&graph))
}

fn tidy(graph: &Graph<'_>) -> Vec<Point> {
    let count = graph.order.len();
    let parents = |node: usize| graph.incoming[node].iter().filter(|(edge, _)| !graph.is_backward[*edge]);
    let mut depths = vec![0; count];
    for &node in &graph.order {
        depths[node] = parents(node).map(|(_, parent)| depths[*parent] + 1).max().unwrap_or(0);
    }
    let mut rows: Vec<Vec<usize>> = vec![Vec::new(); count];
    for (node, depth) in depths.into_iter().enumerate() {
        rows[depth].push(node);
    }

    let mut points: Vec<Point> = vec![(0, 0); count];
    for (depth, row) in (0..).zip(rows).filter(|(_, row)| !row.is_empty()) {
        // Each step would like to lie below the middle of its parents.
        let wish = |node: usize| {
            let sum: i64 = parents(node).map(|(_, parent)| i64::from(points[*parent].0)).sum();
            ((sum / parents(node).count().max(1) as i64) as i32, node)
        };
        let mut wishes: Vec<(i32, usize)> = row.into_iter().map(wish).collect();
        wishes.sort_unstable();
        let (mut free, mut drift) = (i32::MIN, 0);
        for &(wish, node) in &wishes {
            points[node] = (wish.max(free), depth * ROW_HEIGHT);
            free = points[node].0 + COLUMN_WIDTH;
            drift += i64::from(points[node].0 - wish);
        }
        for (_, node) in &wishes {
            points[*node].0 -= (drift / wishes.len() as i64) as i32;
        }
    }
    points
}
