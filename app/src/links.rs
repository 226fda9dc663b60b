//! The site's addresses. The address holds a page's state, so back, reload and sharing work, with or without scripts.

use leptos::ev::MouseEvent;
use leptos::prelude::ReadUntracked;
use leptos_router::hooks::use_location;
use leptos_router::params::ParamsMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use skilltree_model::{BundlePath, RevisionId, ScopeFilter, SkillId};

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
    /// Keywords that narrow the list.
    pub words: Option<String>,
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
        }
    }

    pub fn opening(&self, node: &str) -> Self {
        Self { open: Some(node.to_owned()), from: 0, ..self.clone() }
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
            ],
        )
    }
}

pub fn skill(id: &str) -> String {
    format!("/skills/{id}")
}

/// The page of one of a skill's files; with `source`, as it was written rather than rendered.
pub fn skill_file(id: &str, path: &BundlePath, source: bool) -> String {
    let file = (!path.is_instructions()).then_some(path.as_str());
    address(&skill(id), &[("file", file), ("view", source.then_some("source"))])
}

pub const NEW_SKILL: &str = "/new";

/// Link to it with `rel="external"`, for the reason given at [`leave_editor_by_loading`].
pub fn editor(id: &SkillId) -> String {
    format!("/skills/{id}/edit")
}

pub fn is_editor(path: &str) -> bool {
    path == NEW_SKILL || matches!(path.split('/').collect::<Vec<_>>()[..], ["", "skills", _, "edit"])
}

/// Keeps clicks in the editor from the router, which would swap the page without asking.
///
/// Every way in and out is then a full load, the Back button included, and the browser asks before work is lost.
pub fn leave_editor_by_loading() -> impl Fn(MouseEvent) + 'static {
    let path = use_location().pathname;
    move |click| {
        if is_editor(&path.read_untracked()) {
            click.stop_propagation();
        }
    }
}

/// With a revision, what that one changed.
pub fn history(id: &SkillId, revision: Option<&RevisionId>) -> String {
    address(&format!("/skills/{id}/history"), &[("to", revision.map(RevisionId::as_str))])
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
