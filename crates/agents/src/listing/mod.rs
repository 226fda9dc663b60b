//! The skills that an agent finds in the user's global folders, and what its list of them costs.

mod budget;
mod needs;
mod search;

use std::path::PathBuf;

use skilltree_model::{Agent, AgentContext, ContentHash, SkillId};

pub use self::budget::{Choice, Facts, Service};
pub use self::needs::Need;

/// Claude Code's list takes 30,000 characters with its default model, of which its built-in skills take the rest.
const CLAUDE_LIST_BYTES: usize = 23_900;
/// The tools that Gemini CLI carries only while no skill is on demand.
const GEMINI_RARE_TOOLS_BYTES: usize = 2_800;

#[derive(Clone, Debug)]
pub struct AgentList {
    pub agent: Agent,
    pub skills: Vec<ListedSkill>,
    /// The names that are in two of the agent's folders.
    pub twice: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct ListedSkill {
    /// What the agent calls it.
    pub name: String,
    /// What an import would call it.
    pub id: SkillId,
    /// The real path of its folder, or of its file if it is a command.
    pub origin: PathBuf,
    /// The real path of its instructions, and their hash.
    pub file: PathBuf,
    pub sha256: ContentHash,
    pub kind: Kind,
    pub shown: Shown,
    pub switch: Switch,
    pub need: Option<Need>,
    /// How often the agent says that it has used the skill.
    pub uses: usize,
    /// What its whole entry takes in the list. Zero for one that the agent lists only when it is called for.
    bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It was there before Skilltree, or came by another way.
    Original,
    /// Skilltree installed it.
    Copy(SkillId),
    Plugin,
    /// Hiding goes by name, and would take the built-in skill too.
    BuiltInName,
}

/// How much of a skill its agent's list shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    Whole,
    /// Claude Code alone has these two. With either, `/name` still works.
    Name,
    Unlisted,
    Off,
}

/// Who wrote the agent's setting for a skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Unset,
    Ours,
    Users,
}

impl ListedSkill {
    pub fn can_hide(&self) -> bool {
        self.kind == Kind::Original && self.switch != Switch::Users
    }

    pub fn is_switched_off_by_user(&self) -> bool {
        self.switch == Switch::Users && self.shown == Shown::Off
    }

    fn bytes(&self, shown: Shown) -> usize {
        match shown {
            Shown::Whole => self.bytes,
            Shown::Name => self.bytes.min(self.name.len() + r"- \n".len()),
            Shown::Unlisted | Shown::Off => 0,
        }
    }
}

impl AgentList {
    pub fn shown(&self) -> Vec<Shown> {
        self.skills.iter().map(|skill| skill.shown).collect()
    }

    /// Nothing for an agent whose requests were never measured.
    pub fn context(&self, shown: &[Shown], is_connected: bool) -> Option<AgentContext> {
        let hides_some = self.skills.iter().zip(shown).any(|(skill, shown)| skill.can_hide() && *shown != Shown::Whole);
        let rare_tools = if self.agent == Agent::Gemini && !hides_some { GEMINI_RARE_TOOLS_BYTES } else { 0 };
        let own = own_bytes(self.agent)? + rare_tools;
        Some(AgentContext {
            skills_bytes: self.bytes(shown),
            skilltree_bytes: if is_connected { own } else { 0 },
            without_skilltree_bytes: self.bytes(&self.shown_without_us()),
        })
    }

    /// Whether hiding every skill would still not pay for Skilltree's own tools.
    pub fn is_cheaper_than_skilltree(&self) -> bool {
        own_bytes(self.agent).is_none_or(|own| self.bytes(&self.shown_without_us()) <= own)
    }

    fn shown_without_us(&self) -> Vec<Shown> {
        self.skills.iter().map(|skill| if skill.switch == Switch::Ours { Shown::Whole } else { skill.shown }).collect()
    }

    fn bytes(&self, shown: &[Shown]) -> usize {
        let total = |at_most: Shown| -> usize {
            self.skills.iter().zip(shown).map(|(skill, shown)| skill.bytes(*shown).min(skill.bytes(at_most))).sum()
        };
        match self.agent {
            // Past its limit, Claude Code drops descriptions and keeps the names.
            Agent::ClaudeCode => total(Shown::Whole).min(CLAUDE_LIST_BYTES.max(total(Shown::Name))),
            _ => total(Shown::Whole),
        }
    }
}

/// What Skilltree's tools, instructions, bootstrap skill and one line of the hook add to an agent's first request.
///
/// `cargo xtask interop` compares these with what the real agents send.
fn own_bytes(agent: Agent) -> Option<usize> {
    match agent {
        Agent::ClaudeCode => Some(2_200),
        Agent::Codex => Some(750),
        Agent::Gemini => Some(6_900),
        _ => None,
    }
}
