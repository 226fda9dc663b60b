//! Everything that keeps a draft from being generated or run.

use std::collections::HashSet;

use serde::Serialize;

use super::{Graph, Mode, Node, References, Tool, Workflow};
use crate::text::word_enum;
use crate::{SkillState, grouped, shorten};

/// The most that the Agent Skills specification allows.
pub(super) const DESCRIPTION_CHARS: usize = 1_024;
const ID_CHARS: usize = 64;
// An agent is sent these with a step, so they are bounded.
const CONSTRAINTS_CHARS: usize = 4_000;
const ARGUMENTS_CHARS: usize = 1_000;
const WHEN_CHARS: usize = 300;
const BRANCHES: usize = 20;

word_enum! {
    ProblemKind as "a kind of problem" {
        Incomplete = "incomplete",
        TooLong = "too_long",
        BadId = "bad_id",
        DuplicateId = "duplicate_id",
        BadNode = "bad_node",
        Unreachable = "unreachable",
        Cycle = "cycle",
        AmbiguousFork = "ambiguous_fork",
        UnknownNode = "unknown_node",
        DuplicateEdge = "duplicate_edge",
        CrossesTools = "crosses_tools",
        MissingSkill = "missing_skill",
        InactiveSkill = "inactive_skill",
        UnknownRevision = "unknown_revision",
        Scope = "scope",
    }
}

/// A part of a workflow, by position, since a draft's ids may repeat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spot {
    #[default]
    Workflow,
    Node(usize),
    Edge(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    #[serde(skip)]
    pub spot: Spot,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// From and to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edge: Option<[String; 2]>,
    pub message: String,
    /// How to fix it.
    pub hint: String,
}

impl Problem {
    /// Where it is, in words.
    pub fn place(&self) -> String {
        match (&self.node, &self.edge) {
            (Some(node), _) => format!("node {node}"),
            (_, Some([from, to])) => format!("edge {from} → {to}"),
            _ => "workflow".to_owned(),
        }
    }
}

/// `project` is the folder that the workflow belongs to, unless it is global.
pub fn validate(workflow: &Workflow, project: Option<&str>, references: &References) -> Vec<Problem> {
    let mut check = Check { workflow, graph: &Graph::new(workflow), spot: Spot::Workflow, problems: Vec::new() };
    check.whole();
    for (place, node) in workflow.nodes.iter().enumerate() {
        check.spot = Spot::Node(place);
        check.identity(place, node);
        check.content(node);
        check.reference(node, project, references);
        check.fork(place);
    }
    check.edges();
    check.problems
}

/// Whether an id is safe as the name of a file, which it becomes in a run without Skilltree.
pub(super) fn is_step_id(id: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    id.len() <= ID_CHARS && id.starts_with(|c: char| c.is_ascii_alphanumeric()) && id.chars().all(is_plain)
}

struct Check<'a> {
    workflow: &'a Workflow,
    graph: &'a Graph<'a>,
    spot: Spot,
    problems: Vec<Problem>,
}

impl Check<'_> {
    fn flag(&mut self, kind: ProblemKind, message: &str, hint: &str) {
        let Workflow { nodes, edges, .. } = self.workflow;
        let (node, edge) = match self.spot {
            Spot::Workflow => (None, None),
            Spot::Node(place) => (Some(quoted(&nodes[place].id)), None),
            Spot::Edge(place) => (None, Some([quoted(&edges[place].from), quoted(&edges[place].to)])),
        };
        self.problems.push(Problem { kind, spot: self.spot, node, edge, message: message.into(), hint: hint.into() });
    }

    fn length(&mut self, field: &str, text: &str, most: usize) {
        if text.chars().nth(most).is_some() {
            let hint = format!("shorten it to {} characters", grouped(most));
            self.flag(ProblemKind::TooLong, &format!("`{field}` is too long"), &hint);
        }
    }

    fn whole(&mut self) {
        if self.workflow.description.trim().is_empty() {
            let hint = "say what it does and when to use it, since tasks are routed by that";
            self.flag(ProblemKind::Incomplete, "it has no description", hint);
        }
        self.length("description", &self.workflow.description, DESCRIPTION_CHARS);
        if self.workflow.nodes.is_empty() {
            self.flag(ProblemKind::Incomplete, "it has no steps", "add a skill from the library");
        }
    }

    fn identity(&mut self, place: usize, node: &Node) {
        if !is_step_id(&node.id) {
            let hint = "use up to 64 letters, digits, hyphens and underscores, beginning with a letter or digit";
            self.flag(ProblemKind::BadId, "its id is not valid", hint);
        }
        if self.graph.places[node.id.as_str()] != place {
            self.flag(ProblemKind::DuplicateId, "its id is a duplicate", "give each step an id of its own");
        } else if !self.graph.is_reached[place] {
            let start = quoted(&self.workflow.nodes[self.graph.start].id);
            let message = format!("it is unreachable from the first step, `{start}`");
            self.flag(ProblemKind::Unreachable, &message, "connect an earlier step to it, or remove it");
        }
    }

    fn content(&mut self, node: &Node) {
        let mut flag = |message, hint| self.flag(ProblemKind::BadNode, message, hint);
        if !node.skill.is_empty() && !node.command.is_empty() {
            flag("it has both a `skill` and a `command`", "keep one; a step runs one thing");
        }
        if node.resource().is_none() && node.tool != Tool::Manual {
            flag("it has no `skill` or `command`", "name one, or make it a person's step with the tool `manual`");
        } else if node.resource().is_none() && !node.revision.is_empty() {
            flag("it has a `revision` of nothing", "name its skill, or remove `revision`");
        }
        if node.command.is_empty() && !node.arguments.is_empty() {
            flag("only a command takes `arguments`", "name it as a `command`, or move them to `constraints`");
        }
        self.length("constraints", &node.constraints, CONSTRAINTS_CHARS);
        self.length("arguments", &node.arguments, ARGUMENTS_CHARS);
    }

    fn reference(&mut self, node: &Node, project: Option<&str>, references: &References) {
        let Some(found) = node.reference().and_then(|key| references.get(&key)) else { return };
        let id = quoted(node.resource().unwrap_or_default());
        let Some(found) = found else {
            let noun = if node.skill.is_empty() { "command" } else { "skill" };
            let message = format!("the {noun} `{id}` is missing from the library");
            return self.flag(ProblemKind::MissingSkill, &message, "import it, or use the id of one that is there");
        };
        if found.is_workflow {
            let hint = "a workflow cannot be a step; add its steps instead";
            return self.flag(ProblemKind::BadNode, &format!("`{id}` is a workflow"), hint);
        }
        if found.state != SkillState::Active {
            let remedy = if found.state == SkillState::Archived { "unarchive" } else { "review" };
            let hint = format!("{remedy} it, or use another");
            self.flag(ProblemKind::InactiveSkill, &format!("`{id}` is {}", found.state), &hint);
        }
        if found.revision.is_none() {
            let message = format!("revision `{}` of `{id}` is unknown or purged", quoted(&node.revision));
            let hint = "pin one from its history, or remove `revision` to follow the current one";
            self.flag(ProblemKind::UnknownRevision, &message, hint);
        }
        if let Some(own) = found.foreign_project(project) {
            let whose = if project.is_some() { "belongs to another" } else { "is global" };
            let message = format!("`{id}` belongs to the project {own}, and the workflow {whose}");
            self.flag(ProblemKind::Scope, &message, "move the workflow to that project, or use a global skill");
        }
    }

    fn fork(&mut self, place: usize) {
        let workflow = self.workflow;
        let edges = self.graph.outgoing[place].iter().map(|(edge, to)| (&workflow.edges[*edge], *to));
        let Some((_, first)) = edges.clone().next() else { return };
        let forks = edges.clone().any(|(_, to)| to != first);
        let mut unconditional = edges.clone().filter(|(edge, _)| edge.mode == Mode::Auto && !edge.is_conditional());
        if let Some((edge, _)) = unconditional.next().filter(|_| forks) {
            let message = format!("its fork is ambiguous: the `auto` edge to `{}` has no `when`", quoted(&edge.to));
            let hint = "say `when` each `auto` edge applies, or make it `ask` or `manual`";
            self.flag(ProblemKind::AmbiguousFork, &message, hint);
        }
        let conditions = edges.filter(|(edge, _)| edge.is_conditional()).map(|(edge, _)| edge.when.trim());
        let count = conditions.clone().count();
        if conditions.map(str::to_ascii_lowercase).collect::<HashSet<_>>().len() < count {
            let message = "its fork is ambiguous: two edges have the same `when`";
            self.flag(ProblemKind::AmbiguousFork, message, "word them so that only one can hold");
        }
        if count > BRANCHES {
            self.flag(ProblemKind::TooLong, "it has over 20 edges with a `when`", "split the choice between two steps");
        }
    }

    fn edges(&mut self) {
        let Workflow { nodes, edges, .. } = self.workflow;
        let mut seen = HashSet::new();
        for (place, edge) in edges.iter().enumerate() {
            self.spot = Spot::Edge(place);
            self.length("when", &edge.when, WHEN_CHARS);
            let Some((from, to)) = self.graph.ends[place] else {
                let id = if self.graph.places.contains_key(edge.from.as_str()) { &edge.to } else { &edge.from };
                let message = format!("no step has the id `{}`", quoted(id));
                self.flag(ProblemKind::UnknownNode, &message, "correct the id, or remove the edge");
                continue;
            };
            if !seen.insert((from, to)) {
                self.flag(ProblemKind::DuplicateEdge, "it is a duplicate", "keep one edge between two steps");
            }
            if self.graph.is_backward[place] {
                let hint = "remove it; to do something again, add another step or retry the failed one";
                self.flag(ProblemKind::Cycle, "it closes a cycle", hint);
            }
            let (from, to) = (nodes[from].tool, nodes[to].tool);
            if from != to && edge.mode != Mode::Manual {
                let message = format!("it is `{}`, but crosses tools, from {from} to {to}", edge.mode);
                self.flag(ProblemKind::CrossesTools, &message, "make it `manual`, or give both steps the same tool");
            }
        }
    }
}

fn quoted(text: &str) -> String {
    shorten(text, 80)
}
