//! The one filter that decides which skills a caller may see. What it refuses looks like it does not exist.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use skilltree_model::{Filing, Placement, ScopeFilter, SkillState, SkillSummary, taxonomy};

use super::store::{SkillKey, SkillRecord};
use super::worktree::place_in_main_checkout;

/// Which skills exist, as far as a caller can tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    /// The owner sees every skill.
    All,
    /// Active skills, less those of projects that do not hold the agent's folder, and those outside its grant.
    Agent {
        folder: Option<PathBuf>,
        /// The same place in the main checkout, if `folder` lies in a git worktree.
        checkout: Option<PathBuf>,
        grant: Option<Arc<Grant>>,
    },
}

/// A profile's skills, with its bundles spelled out.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Grant {
    pub skills: BTreeSet<SkillKey>,
    pub categories: Vec<String>,
    pub scope: Option<ScopeFilter>,
    /// The workflows that have a step whose skill is outside the grant. They name it, so only `skills` can grant them.
    pub partial_workflows: BTreeSet<SkillKey>,
}

impl Visibility {
    /// That of an agent that has no profile and works in no project.
    pub const GLOBAL: Self = Self::Agent { folder: None, checkout: None, grant: None };

    /// That of an agent without a profile that works in a folder, which is given by its real path.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self::Agent { checkout: place_in_main_checkout(&folder), folder: Some(folder), grant: None }
    }

    pub fn is_all(&self) -> bool {
        *self == Self::All
    }

    pub fn has_grant(&self) -> bool {
        matches!(self, Self::Agent { grant: Some(_), .. })
    }

    /// That of an agent in the same folder.
    pub fn with_grant(&self, grant: Option<Arc<Grant>>) -> Self {
        match self.clone() {
            Self::Agent { folder, checkout, .. } => Self::Agent { folder, checkout, grant },
            Self::All => Self::Agent { folder: None, checkout: None, grant },
        }
    }

    pub fn is_in_project(&self, project: &str) -> bool {
        let Self::Agent { folder, checkout, .. } = self else { return false };
        folder.iter().chain(checkout).any(|folder| folder.starts_with(project))
    }

    pub fn allows(&self, skill: &SkillRecord) -> bool {
        let Self::Agent { grant, .. } = self else { return true };
        skill.summary.state == SkillState::Active
            && skill.summary.project.as_ref().is_none_or(|project| self.is_in_project(project))
            && grant.as_ref().is_none_or(|grant| grant.includes(skill))
    }

    /// Whether this is a workflow that may have been filed beside a skill which the caller may not see.
    pub fn hides_place_of(&self, skill: &SkillRecord) -> bool {
        skill.summary.filing == Filing::Automatic
            && matches!(self, Self::Agent { grant: Some(grant), .. } if grant.partial_workflows.contains(&skill.key))
    }

    /// A skill's summary as this caller is shown it.
    pub fn summary_of(&self, skill: &SkillRecord) -> SkillSummary {
        let mut summary = skill.summary.clone();
        if self.hides_place_of(skill) {
            let unfiled = || taxonomy::UNFILED.to_owned();
            summary.place(Placement { category: unfiled(), branch: unfiled() }, Filing::Unfiled);
        }
        summary
    }

    pub fn folder(&self) -> Option<&PathBuf> {
        match self {
            Self::All => None,
            Self::Agent { folder, .. } => folder.as_ref(),
        }
    }
}

impl Grant {
    pub fn includes(&self, SkillRecord { key, summary, .. }: &SkillRecord) -> bool {
        let holds = |subject: &String| match subject.split_once('/') {
            Some((category, branch)) => category == summary.category && branch == summary.branch,
            None => *subject == summary.category,
        };
        let is_covered =
            || self.scope.is_some_and(|scope| scope.admits(summary.scope)) || self.categories.iter().any(holds);
        self.skills.contains(key) || (is_covered() && !self.partial_workflows.contains(key))
    }
}
