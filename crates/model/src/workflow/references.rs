//! What validation needs to know of the library. The server looks it up; the browser is sent it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Node;
use crate::{RevisionId, SkillState};

/// By [`Node::reference`], with none for a skill that does not exist. One that is not listed is not checked.
pub type References = BTreeMap<String, Option<Reference>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    pub state: SkillState,
    pub project: Option<String>,
    pub is_workflow: bool,
    /// The pinned revision, else the current one. None if the pin names no revision that is still kept.
    pub revision: Option<RevisionId>,
}

impl Node {
    /// `ID@DIGITS`, with no digits unless it is pinned.
    pub fn reference(&self) -> Option<String> {
        self.resource().map(|id| format!("{id}@{}", self.revision))
    }
}

impl Reference {
    /// The project that keeps this skill from a workflow of `project`.
    pub(super) fn foreign_project(&self, project: Option<&str>) -> Option<&str> {
        // Not `Path`, since the browser must judge a Windows server's paths too.
        let holds = |own: &str| {
            let below = project.and_then(|project| project.strip_prefix(own.trim_end_matches(['/', '\\'])));
            below.is_some_and(|below| below.is_empty() || below.starts_with(['/', '\\']))
        };
        self.project.as_deref().filter(|own| !holds(own))
    }
}
