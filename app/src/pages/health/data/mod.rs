//! What each section of Health shows.

#[cfg(feature = "ssr")]
pub mod load;

use jiff::Timestamp;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_router::params::ParamsMap;
use serde::{Deserialize, Serialize};
use skilltree_model::health::{Explanation, LibraryUse, Overlap, TriggerResult};
use skilltree_model::{RevisionId, SkillCheck, SkillId, SkillSummary};

use crate::components::Changes;
use crate::error::PageResult;
use crate::links::{self, parameter};

/// As it was typed, so that a mistake in it gets an answer and is not passed over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Address {
    pub section: String,
    /// How many entries to pass over.
    pub from: usize,
    /// The one kind of problem to list.
    pub only: Option<String>,
    pub task: Option<String>,
    pub skill: Option<String>,
    /// The skill to compare `skill` with.
    pub with: Option<String>,
    pub scope: Option<String>,
    pub project: Option<String>,
    pub profile: Option<String>,
}

impl Address {
    pub fn read(section: String, query: &ParamsMap) -> Self {
        let [only, task, skill, with, scope, project, profile] =
            ["only", "task", "skill", "with", "scope", "project", "profile"].map(|name| parameter(query, name));
        let from = parameter(query, "from").unwrap_or_default();
        Self { section, from, only, task, skill, with, scope, project, profile }
    }

    pub fn path(&self) -> String {
        format!("/health/{}", self.section).trim_end_matches('/').to_owned()
    }

    pub fn starting_at(&self, from: usize) -> String {
        let from = (from > 0).then(|| from.to_string());
        links::address(&self.path(), &[("only", self.only.as_deref()), ("from", from.as_deref())])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HealthData {
    pub address: Address,
    pub progress: Option<Progress>,
    /// Only on the overview and among all problems.
    pub broken_workflows: Vec<BrokenWorkflow>,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub stage: String,
    pub done: usize,
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content {
    /// For the first survey.
    Waiting,
    Overview(Counts, LibraryUse),
    Review(Paged<Reviewed>),
    Problems(Paged<SkillCheck>, Counts),
    /// With the pairs of which both were kept.
    Overlap(Paged<(Overlap, [Side; 2])>, Vec<[SkillId; 2]>),
    Comparison(Box<[Side; 2]>, Changes),
    /// With how many fail.
    Triggers(Paged<TriggerResult>, usize),
    /// The skills that were never used come apart, a page at a time.
    Use(LibraryUse, Paged<SkillId>),
    Why(Option<PageResult<Box<Explanation>>>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Paged<T> {
    pub entries: Vec<T>,
    pub from: usize,
    pub size: usize,
    pub total: usize,
}

/// Of skills, unless the name says otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    /// False until the first survey is done. Only `held` and `never_used` are known before.
    pub is_known: bool,
    pub held: usize,
    pub never_used: usize,
    pub serious: usize,
    pub minor: usize,
    pub invalid: usize,
    pub broken: usize,
    pub unfit: usize,
    pub advised: usize,
    pub pairs: usize,
    pub tests: usize,
    pub failed_tests: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reviewed {
    pub id: SkillId,
    /// The one that was checked, and that an approval is for.
    pub revision: RevisionId,
    pub origin: Option<String>,
    pub check: SkillCheck,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BrokenWorkflow {
    pub name: SkillId,
    /// The first of its problems, in words.
    pub problem: String,
    pub problem_count: usize,
}

/// One skill of an overlapping pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Side {
    pub skill: SkillSummary,
    pub origin: Option<String>,
    pub updated_at: Timestamp,
    pub files: usize,
    pub lines: usize,
    pub notes: String,
    /// Those that have it as a step.
    pub workflows: Vec<SkillId>,
}

#[server(endpoint = "health_page", input = Json)]
pub async fn health_page(address: Address) -> PageResult<HealthData> {
    Ok(load::page(&crate::Visit::current()?, address).await?)
}
