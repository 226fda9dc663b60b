//! Asks Jev, TypeSafe's decision model, to route a task or to score skills for it.
//!
//! Either every question that the result needs is answered, or the result is [`Unavailable`].

mod budget;
mod cache;
mod call;
mod describe;
mod quota;
mod route;
mod score;
mod settings;
mod transport;
mod tree;
mod unavailable;
mod wire;

use skilltree_model::SkillId;

pub use route::{JevRoute, Shortlist};
pub use score::{JevScores, RatedSkill};
pub use settings::{JevProvider, JevSettings, VARIABLES};
pub use unavailable::Unavailable;

/// The client. Share one per process: it holds the cache, the callers' quotas and the limit on calls at once.
pub struct Jev {
    settings: JevSettings,
    transport: transport::Transport,
    cache: cache::Cache,
    quota: quota::Quota,
}

impl Jev {
    /// Does no I/O; the HTTP client is built on first use.
    pub fn new(settings: JevSettings) -> Self {
        Self { settings, transport: Default::default(), cache: Default::default(), quota: Default::default() }
    }

    pub fn settings(&self) -> &JevSettings {
        &self.settings
    }

    /// Has Jev choose a category, a branch and a skill, and say whether the skill fits.
    pub async fn route(&self, ask: Ask<'_>) -> Result<JevRoute, Unavailable> {
        route::route(&call::JevCall::new(self, ask)?).await
    }

    /// Has Jev rate each skill's relevance from 0 to 4, and keeps those from 3 up.
    pub async fn score(&self, ask: Ask<'_>) -> Result<JevScores, Unavailable> {
        score::score(&call::JevCall::new(self, ask)?).await
    }
}

/// A task, and the skills that may be offered for it.
#[derive(Clone, Copy, Debug)]
pub struct Ask<'a> {
    /// Whose quota pays. Never sent.
    pub caller: &'a str,
    /// The library's change number. Answers cached under another are dropped.
    pub epoch: u64,
    pub task: &'a str,
    /// Every skill that the caller may see, those that the local router ranked first and best first.
    ///
    /// Keep the rest in a steady order, or the cache will miss.
    pub skills: &'a [JevSkill<'a>],
    /// How many of `skills` the local router ranked.
    pub ranked: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct JevSkill<'a> {
    pub id: &'a SkillId,
    pub description: &'a str,
    pub notes: &'a str,
    pub category: &'a str,
    pub category_name: &'a str,
    /// The id within the category: `debugging`, not `build/debugging`.
    pub branch: &'a str,
    pub branch_name: &'a str,
}

/// How a result was obtained.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    /// The version that answered; several, joined by commas, if it changed between requests.
    pub model: String,
    /// Nothing had to be sent.
    pub cached: bool,
    /// The task was too long for the provider, so Jev saw only its start and end.
    pub task_shortened: bool,
}
