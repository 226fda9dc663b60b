//! What stays with a skill about where it came from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text::word_enum;
use crate::{BundlePath, Problem, RevisionId, SkillId};

/// Where a skill came from, and why this copy was chosen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Provenance {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin_version: Option<String>,
    /// The address that it is read from, if its source only points there: a marketplace, or another installer's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upstream: Option<String>,
    /// The git commit at which this content was first read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The folder or archive that a manifest's entry was read from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<String>,
    /// Why this copy and no other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
    /// The copies that were passed over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub duplicates: Vec<Problem>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<String>,
    /// References as the instructions write them, and the files or folders that they mean.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub path_aliases: BTreeMap<String, BundlePath>,
    /// A manifest's `provenance`, as given.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub recorded: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conflict: Option<Conflict>,
}

impl Provenance {
    /// Everything but the conflict, as labelled lines.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let plugin =
            self.plugin.iter().chain(&self.plugin_version).cloned().reduce(|name, version| name + " " + &version);
        let single = [
            ("Author", self.author.clone()),
            ("License", self.license.clone()),
            ("Plugin", plugin),
            ("Upstream", self.upstream.clone()),
            ("Commit", self.commit.clone()),
            ("Copy", self.copy.clone()),
            ("Recorded", (!self.recorded.is_null()).then(|| Self::in_words(&self.recorded))),
        ];
        let mut facts: Vec<_> = single.into_iter().filter_map(|(label, text)| Some((label, text?))).collect();
        facts.extend(self.reasons.iter().map(|reason| ("Chosen", reason.clone())));
        facts.extend(self.duplicates.iter().map(|copy| ("Passed over", copy.to_string())));
        facts.extend(self.dependencies.iter().map(|dependency| ("Needs", dependency.clone())));
        facts.extend(self.path_aliases.iter().map(|(reference, path)| ("Alias", format!("{reference} → {path}"))));
        facts.extend(self.warnings.iter().map(|warning| ("Warning", warning.clone())));
        facts
    }

    /// Whatever a manifest recorded, without JSON's punctuation.
    pub fn in_words(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(Self::in_words).collect::<Vec<_>>().join(", "),
            Value::Object(fields) => {
                let field = |(name, value)| format!("{name}: {}", Self::in_words(value));
                fields.iter().map(field).collect::<Vec<_>>().join("; ")
            }
            other => other.to_string(),
        }
    }
}

/// A skill that changed both in its source and in Skilltree. Both revisions are in its history.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Conflict {
    pub id: SkillId,
    /// The current one, which agents get.
    pub edited_revision: RevisionId,
    pub source_revision: RevisionId,
}

word_enum! {
    /// What the owner keeps of a conflict.
    Side as "a side of a conflict" {
        Edit = "edit",
        Source = "source",
    }
}
