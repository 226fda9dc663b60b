//! `workflow.json`. Reading it checks only its form, so that an invalid draft can still be kept.

use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{Agent, Error, Result, SkillId, count_of, limits, shorten};

pub const FILE_NAME: &str = "workflow.json";
const VERSION: u64 = 1;

word_enum! {
    /// Who does a step.
    #[derive(PartialOrd, Ord)]
    Tool as "a tool" {
        Claude = "claude",
        Codex = "codex",
        Cursor = "cursor",
        /// A person.
        Manual = "manual",
    }
}

impl Tool {
    pub fn agent(self) -> Option<Agent> {
        match self {
            Self::Claude => Some(Agent::ClaudeCode),
            Self::Codex => Some(Agent::Codex),
            Self::Cursor => Some(Agent::Cursor),
            Self::Manual => None,
        }
    }

    /// The tool that an agent means by a name, such as `claude` or `claude-code`.
    pub fn of_agent(name: &str) -> Result<Self> {
        match Agent::named(name) {
            Ok(Agent::ClaudeCode | Agent::ClaudeDesktop) => Ok(Self::Claude),
            Ok(Agent::Codex) => Ok(Self::Codex),
            Ok(Agent::Cursor) => Ok(Self::Cursor),
            _ => Err(Error::invalid(
                format!("`{}` is not a tool that runs steps", shorten(name, 80)),
                "give `tool` as one of: claude, codex, cursor",
            )),
        }
    }

    pub fn label(self) -> &'static str {
        self.agent().map_or("A person", Agent::label)
    }
}

word_enum! {
    /// What must happen before a run follows an edge, from the least to the most.
    #[derive(Default, PartialOrd, Ord)]
    Mode as "an edge's mode" {
        #[default]
        Auto = "auto",
        /// The user confirms first.
        Ask = "ask",
        /// A person releases it, in the website or the command line.
        Manual = "manual",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Workflow {
    /// For editors that check JSON.
    #[serde(rename = "$schema", default, skip_serializing_if = "String::is_empty")]
    pub schema: String,
    pub version: u64,
    pub name: String,
    #[serde(default)]
    pub description: String,
    pub nodes: Vec<Node>,
    #[serde(default)]
    pub edges: Vec<Edge>,
}

/// A step. Empty text means that a field is absent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    pub id: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub skill: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub command: String,
    /// Fixed arguments, which make a command a subcommand.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub arguments: String,
    /// The first digits of the revision that it is pinned to.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub revision: String,
    pub tool: Tool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub constraints: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edge {
    pub from: String,
    pub to: String,
    #[serde(default)]
    pub mode: Mode,
    /// The condition in words. An edge without one is always followed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub when: String,
}

impl Default for Workflow {
    fn default() -> Self {
        let (schema, name, description, nodes, edges) = Default::default();
        Self { schema, version: VERSION, name, description, nodes, edges }
    }
}

impl Workflow {
    pub fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(expecting = "a workflow")]
        struct Versioned {
            version: u64,
        }

        check_size(text)?;
        let text = text.trim_start_matches('\u{feff}');
        let unreadable = |cause: serde_json::Error| {
            let cause = format!("this is not a workflow's JSON: {}", shorten(&cause.to_string(), 400));
            Error::invalid(cause, "fix it; `skilltree workflow schema` prints the format")
        };
        // A newer file may have fields that this build would refuse, and its version is the better explanation.
        check_version(serde_json::from_str::<Versioned>(text).map_err(unreadable)?.version)?;
        let workflow: Self = serde_json::from_str(text).map_err(unreadable)?;
        workflow.check_form()?;
        Ok(workflow)
    }

    /// The one way that a workflow is written: fields in a fixed order, one to a line.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a workflow is plain data") + "\n"
    }

    /// Refuses what cannot be kept even as a draft, and returns the id that the name stands for.
    pub fn check_form(&self) -> Result<SkillId> {
        check_version(self.version)?;
        for (count, most, noun) in
            [(self.nodes.len(), limits::WORKFLOW_STEPS, "step"), (self.edges.len(), limits::WORKFLOW_EDGES, "edge")]
        {
            if count > most {
                return Err(Error::too_large(format!("a workflow of {}", count_of(count, noun)), count_of(most, noun)));
            }
        }
        self.name.parse().map_err(|_| {
            Error::invalid(
                format!("`{}` cannot name a workflow", shorten(&self.name, 80)),
                "use up to 64 lowercase letters, digits and hyphens, as in `ship-notes`",
            )
        })
    }
}

impl Node {
    /// The id of its skill or command. A person's step may have neither.
    pub fn resource(&self) -> Option<&str> {
        [&self.skill, &self.command].into_iter().map(String::as_str).find(|id| !id.is_empty())
    }
}

impl Edge {
    pub fn is_conditional(&self) -> bool {
        !self.when.trim().is_empty()
    }
}

pub(super) fn check_size(text: &str) -> Result<()> {
    if text.len() as u64 > limits::WORKFLOW_BYTES { Err(Error::too_large("the workflow", "4 MiB")) } else { Ok(()) }
}

fn check_version(version: u64) -> Result<()> {
    if version == VERSION {
        return Ok(());
    }
    let hint = if version > VERSION { "upgrade Skilltree; nothing was changed" } else { "set `version` to 1" };
    Err(Error::invalid(format!("the workflow has version {version}, and this Skilltree reads version {VERSION}"), hint))
}
