//! The site's addresses. The address holds a page's state, so back, reload and sharing work, with or without scripts.

use leptos_router::params::ParamsMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use skilltree_model::{BundlePath, HistoryEntry, RevisionId, ScopeFilter, SkillId, TreeNode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

/// What the tree page shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TreeAddress {
    pub scope: ScopeFilter,
    /// The category or branch that is unfolded; `root` for none.
    pub open: Option<String>,
    /// The id of the route to light.
    pub route: Option<String>,
    /// How many of the open branch's, or the list's, skills to pass over.
    pub from: usize,
    pub is_list: bool,
    /// Keywords that narrow the map or the list.
    pub words: Option<String>,
    /// The node whose long column is shown whole.
    pub whole: Option<String>,
    /// Shows the forms that change the tree, with the focus on those of `root`, a place or `skill:ID`.
    pub organize: Option<String>,
}

impl TreeAddress {
    pub fn read(query: &ParamsMap) -> Self {
        Self {
            scope: parameter(query, "scope").unwrap_or_default(),
            open: parameter(query, "open"),
            route: parameter(query, "route"),
            from: parameter(query, "from").unwrap_or_default(),
            is_list: query.get_str("view") == Some("list"),
            words: parameter(query, "q"),
            whole: parameter(query, "all"),
            organize: parameter(query, "organize"),
        }
    }

    pub fn opening(&self, node: &str) -> Self {
        let organize = self.organize.as_ref().map(|_| TreeNode::ROOT.to_owned());
        Self { open: Some(node.to_owned()), from: 0, organize, ..self.clone() }
    }

    pub fn href(&self) -> String {
        let from = self.from.to_string();
        address(
            "/",
            &[
                ("scope", (self.scope != ScopeFilter::All).then_some(self.scope.as_str())),
                ("view", self.is_list.then_some("list")),
                ("q", self.words.as_deref()),
                ("open", self.open.as_deref()),
                ("from", (self.from > 0).then_some(&from)),
                ("route", self.route.as_deref()),
                ("all", self.whole.as_deref()),
                ("organize", self.organize.as_deref()),
            ],
        )
    }
}

pub fn skill(id: &str) -> String {
    format!("/skills/{id}")
}

/// The page of what the tree ends in: a skill or a workflow.
pub fn leaf(id: &str, is_workflow: bool) -> String {
    if is_workflow { format!("/workflows/{id}") } else { skill(id) }
}

/// "Why not this skill?" for a task.
pub fn why_not(task: &str, scope: ScopeFilter) -> String {
    // Servers and proxies refuse a long address.
    let task: String = task.char_indices().take_while(|(byte, _)| *byte < 2_000).map(|(_, it)| it).collect();
    address("/health/why", &[("task", Some(&task)), ("scope", (scope != ScopeFilter::All).then_some(scope.as_str()))])
}

/// The page of one of a skill's files; with `source`, as it was written rather than rendered.
pub fn skill_file(id: &str, path: &BundlePath, source: bool) -> String {
    let file = (!path.is_instructions()).then_some(path.as_str());
    address(&skill(id), &[("file", file), ("view", source.then_some("source"))])
}

pub const AGENTS: &str = "/connect";
pub const NEW_SKILL: &str = "/new";

/// The page that says what removing these skills affects.
pub fn remove(ids: &[SkillId]) -> String {
    address("/remove", &[("skills", Some(&ids.iter().map(SkillId::as_str).collect::<Vec<_>>().join(" ")))])
}

pub fn proposal(id: &str) -> String {
    address("/proposals", &[("id", Some(id))])
}

pub fn editor(id: &SkillId) -> String {
    format!("/skills/{id}/edit")
}

/// With a revision, what that one changed.
pub fn history(id: &SkillId, revision: Option<&RevisionId>) -> String {
    address(&format!("/skills/{id}/history"), &[("to", revision.map(RevisionId::as_str))])
}

/// What one entry changed. A revision may be in several, as after a restore.
pub fn history_entry(id: &SkillId, entry: &HistoryEntry) -> String {
    format!("{}&entry={}", history(id, Some(&entry.revision)), entry.number)
}

pub fn raw_file(id: &str, path: &BundlePath) -> String {
    format!("/raw/{id}/{}", utf8_percent_encode(path.as_str(), ESCAPED))
}

pub fn address(path: &str, query: &[(&str, Option<&str>)]) -> String {
    let pair =
        |(name, value): &(&str, Option<&str>)| Some(format!("{name}={}", utf8_percent_encode((*value)?, ESCAPED)));
    let pairs: Vec<String> = query.iter().filter_map(pair).collect();
    if pairs.is_empty() { path.to_owned() } else { format!("{path}?{}", pairs.join("&")) }
}

pub fn parameter<T: std::str::FromStr>(query: &ParamsMap, name: &str) -> Option<T> {
    query.get_str(name).filter(|value| !value.trim().is_empty())?.parse().ok()
}
