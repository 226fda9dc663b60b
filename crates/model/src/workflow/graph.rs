//! A workflow's nodes and edges by position. Building it takes linear time and no recursion, whatever the draft.

use std::collections::HashMap;

use super::Workflow;

pub struct Graph<'workflow> {
    /// The first node that has each id.
    pub places: HashMap<&'workflow str, usize>,
    /// For each edge, its two nodes, if both exist.
    pub ends: Vec<Option<(usize, usize)>>,
    /// For each node, its edges with the node at their other end.
    pub incoming: Vec<Vec<(usize, usize)>>,
    pub outgoing: Vec<Vec<(usize, usize)>>,
    /// The first node that begins a path. Runs start there.
    pub start: usize,
    /// For each node, whether a path leads to it from the start.
    pub is_reached: Vec<bool>,
    /// For each edge, whether it closes a cycle.
    pub is_backward: Vec<bool>,
    /// Every node, each before those that its forward edges lead to.
    pub order: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    Open,
    Closed,
}

impl<'workflow> Graph<'workflow> {
    pub fn new(workflow: &'workflow Workflow) -> Self {
        let count = workflow.nodes.len();
        let places: HashMap<_, _> =
            workflow.nodes.iter().enumerate().rev().map(|(place, node)| (node.id.as_str(), place)).collect();
        let place = |id: &String| places.get(id.as_str()).copied();
        let ends: Vec<_> = workflow.edges.iter().map(|edge| place(&edge.from).zip(place(&edge.to))).collect();
        let (mut incoming, mut outgoing) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for (edge, ends) in ends.iter().enumerate() {
            if let Some((from, to)) = *ends {
                outgoing[from].push((edge, to));
                incoming[to].push((edge, from));
            }
        }
        let connected = (0..count).filter(|node| !outgoing[*node].is_empty());
        let start = connected.min_by_key(|node| !incoming[*node].is_empty()).unwrap_or_default();
        let (is_backward, is_reached, order) = (vec![false; ends.len()], Vec::new(), Vec::new());
        let mut graph = Self { places, ends, incoming, outgoing, start, is_reached, is_backward, order };

        let mut visits = vec![Visit::New; count];
        if count > 0 {
            graph.search(start, &mut visits);
        }
        graph.is_reached = visits.iter().map(|visit| *visit != Visit::New).collect();
        for node in 0..count {
            if visits[node] == Visit::New {
                graph.search(node, &mut visits);
            }
        }
        graph.order.reverse();
        graph
    }

    /// Depth first, noting nodes as they close and edges that lead back to an open one.
    fn search(&mut self, root: usize, visits: &mut [Visit]) {
        visits[root] = Visit::Open;
        let mut path = vec![(root, 0)];
        while let Some((node, followed)) = path.pop() {
            let Some(&(edge, to)) = self.outgoing[node].get(followed) else {
                visits[node] = Visit::Closed;
                self.order.push(node);
                continue;
            };
            path.push((node, followed + 1));
            match visits[to] {
                Visit::New => {
                    visits[to] = Visit::Open;
                    path.push((to, 0));
                }
                Visit::Open => self.is_backward[edge] = true,
                Visit::Closed => {}
            }
        }
    }
}
