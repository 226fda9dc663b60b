//! A workflow on the canvas, and the edits that keep its nodes, edges and positions in step.

use super::layout::COLUMN_WIDTH;
use super::validation::is_step_id;
use super::{Edge, Graph, Layout, Mode, Node, Point, ROW_HEIGHT, Spot, Tool, Workflow, arrange};
use crate::{Error, Result, limits};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Draft {
    pub workflow: Workflow,
    /// One for each node.
    pub points: Vec<Point>,
    /// Empty for a global workflow.
    pub project: String,
}

impl Draft {
    pub fn layout(&self) -> Layout {
        self.workflow.nodes.iter().map(|node| node.id.clone()).zip(self.points.iter().copied()).collect()
    }

    pub fn tidy(&mut self) {
        self.points = arrange(&self.workflow, &Layout::new());
    }

    /// Adds a step that runs a skill or command, or a person's if `resource` is empty. By default it goes below the rest.
    pub fn add(&mut self, resource: &str, is_command: bool, at: Option<Point>) -> Result<Spot> {
        let nodes = &mut self.workflow.nodes;
        if nodes.len() >= limits::WORKFLOW_STEPS {
            return Err(Error::too_large("the workflow", "500 steps"));
        }
        let stem: String = if resource.is_empty() { "person".into() } else { resource.chars().take(60).collect() };
        let (mut id, mut number) = (stem.clone(), 1);
        while nodes.iter().any(|node| node.id == id) {
            number += 1;
            id = format!("{stem}-{number}");
        }
        let usual = nodes.iter().rev().map(|node| node.tool).find(|tool| *tool != Tool::Manual);
        let tool = if resource.is_empty() { Tool::Manual } else { usual.unwrap_or(Tool::Claude) };
        let (skill, command) = if is_command { ("", resource) } else { (resource, "") };
        let (arguments, revision, constraints) = Default::default();
        nodes.push(Node { id, skill: skill.into(), command: command.into(), arguments, revision, tool, constraints });
        let lowest = self.points.iter().max_by_key(|(x, y)| (*y, -(x.abs() / COLUMN_WIDTH)));
        self.points.push(at.or(lowest.map(|(x, y)| (*x, y + ROW_HEIGHT))).unwrap_or_default());
        Ok(Spot::Node(nodes.len() - 1))
    }

    /// The edge between two steps, which is added unless it is there.
    pub fn connect(&mut self, from: usize, to: usize) -> Result<Spot> {
        let Workflow { nodes, edges, .. } = &mut self.workflow;
        let Some((from, to)) = nodes.get(from).zip(nodes.get(to)).filter(|_| from != to) else {
            return Err(Error::invalid("an edge needs two steps", "choose another step"));
        };
        Ok(Spot::Edge(edges.iter().position(|edge| edge.from == from.id && edge.to == to.id).unwrap_or_else(|| {
            let mode = if from.tool == to.tool { Mode::Auto } else { Mode::Manual };
            edges.push(Edge { from: from.id.clone(), to: to.id.clone(), mode, when: String::new() });
            edges.len() - 1
        })))
    }

    /// A step takes its edges with it.
    pub fn remove(&mut self, spot: Spot) {
        let Workflow { nodes, edges, .. } = &mut self.workflow;
        match spot {
            Spot::Node(place) if place < nodes.len() => {
                let id = nodes.remove(place).id;
                self.points.remove(place);
                if nodes.iter().all(|node| node.id != id) {
                    edges.retain(|edge| edge.from != id && edge.to != id);
                }
            }
            Spot::Edge(place) if place < edges.len() => drop(edges.remove(place)),
            _ => {}
        }
    }

    /// A step's edges follow its id.
    pub fn rename(&mut self, place: usize, id: &str) -> Result<()> {
        let Workflow { nodes, edges, .. } = &mut self.workflow;
        if !is_step_id(id) || nodes.iter().enumerate().any(|(other, node)| other != place && node.id == id) {
            let hint = "use letters, digits and hyphens, and an id that no other step has";
            return Err(Error::invalid("a step cannot have that id", hint));
        }
        let Some(node) = nodes.get_mut(place) else { return Ok(()) };
        let old = std::mem::replace(&mut node.id, id.to_owned());
        // Edges mean the first step that has an id.
        if nodes[..place].iter().all(|node| node.id != old) {
            let ends = edges.iter_mut().flat_map(|edge| [&mut edge.from, &mut edge.to]);
            ends.filter(|end| **end == old).for_each(|end| id.clone_into(end));
        }
        Ok(())
    }

    /// Edges that now cross tools become `manual`. None is loosened, since a gate may be meant.
    pub fn set_tool(&mut self, place: usize, tool: Tool) {
        let Some(node) = self.workflow.nodes.get_mut(place) else { return };
        node.tool = tool;
        let Graph { incoming, outgoing, .. } = Graph::new(&self.workflow);
        for &(edge, other) in incoming[place].iter().chain(&outgoing[place]) {
            if self.workflow.nodes[other].tool != tool {
                self.workflow.edges[edge].mode = Mode::Manual;
            }
        }
    }
}
