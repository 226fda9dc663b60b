//! A change to a skill's files before it is a revision, and one that waits for the owner.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::health::{Finding, TriggerResult};
use crate::text::word_enum;
use crate::{Base, BundlePath, Error, Name, Placement, Result, RevisionId, Scope, SkillId, SkillState};

/// What a write says about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Intent {
    /// The skill that its `SKILL.md` names, if absent.
    pub id: Option<SkillId>,
    pub base: Base,
    pub message: String,
}

/// Changes to the files of a base revision. Those that it does not mention stay as they are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub intent: Intent,
    pub files: Vec<DraftFile>,
    pub remove: Vec<BundlePath>,
    /// Whether `files` is the whole skill instead.
    pub is_whole: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DraftFile {
    pub path: BundlePath,
    /// Its path in the base revision, if it was renamed.
    pub from: Option<BundlePath>,
    /// As in the base revision, if absent.
    pub content: Option<FileContent>,
    /// As in the base revision, if absent.
    pub executable: Option<bool>,
}

impl DraftFile {
    pub fn new(path: BundlePath, content: FileContent) -> Self {
        Self { path, from: None, content: Some(content), executable: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileContent {
    /// Stored exactly.
    Text(String),
    Base64(String),
    /// From a text box, which knows only `\n`. The file keeps its line endings and byte order mark.
    Typed(String),
}

impl FileContent {
    pub fn base64(bytes: &[u8]) -> String {
        STANDARD.encode(bytes)
    }

    /// Content as the tools carry it.
    pub fn encoded(content: String, encoding: &str) -> Result<Self> {
        match encoding {
            "utf8" | "utf-8" | "" => Ok(Self::Text(content)),
            "base64" => Ok(Self::Base64(content)),
            _ => Err(Error::invalid(
                format!("`{}` is not an encoding", crate::shorten(encoding, 40)),
                "use utf8 or base64",
            )),
        }
    }

    pub fn into_bytes(self, path: &BundlePath) -> Result<Vec<u8>> {
        match self {
            Self::Text(text) | Self::Typed(text) => Ok(text.into_bytes()),
            Self::Base64(text) => STANDARD.decode(text).map_err(|cause| {
                Error::invalid(format!("the content of `{path}` is not base64: {cause}"), "encode it with padding")
            }),
        }
    }
}

/// Where a `SKILL.md` departs from the Agent Skills specification.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpecProblem {
    pub message: String,
    /// Whether Skilltree itself cannot read it, as opposed to stricter tools.
    pub is_fatal: bool,
}

word_enum! {
    ProposalStatus as "a proposal's status" {
        Open = "open",
        /// Undecided, but the skill has changed since. It can be accepted unless the two changes overlap.
        Stale = "stale",
        Accepted = "accepted",
        Rejected = "rejected",
    }
}

impl ProposalStatus {
    pub fn is_decided(self) -> bool {
        matches!(self, Self::Accepted | Self::Rejected)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    pub id: String,
    pub skill_id: SkillId,
    pub status: ProposalStatus,
    pub base: RevisionId,
    pub revision: RevisionId,
    pub current_revision: RevisionId,
    pub author: String,
    pub message: String,
    /// What the owner said on rejecting it.
    pub reply: String,
    /// The serious findings that it would bring. A list gives them only for undecided proposals.
    #[serde(default)]
    pub findings: Vec<Finding>,
    pub created_at: Timestamp,
}

/// What accepting a proposal would do, beyond changing the skill's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProposalEffects {
    /// The skill's, which accepting leaves as it is.
    pub state: SkillState,
    /// From and to, if it would move.
    pub placement: Option<[Placement; 2]>,
    pub scope: Option<[Scope; 2]>,
    /// The profiles that would get the skill, and those that would lose it.
    pub granted_to: Vec<Name>,
    pub taken_from: Vec<Name>,
    /// The trigger tests that pass now, and would fail.
    pub broken_tests: Vec<TriggerResult>,
}

impl ProposalEffects {
    /// One clause for each effect. `place` names a place in the tree.
    pub fn in_words(&self, place: impl Fn(&Placement) -> String) -> Vec<String> {
        let profiles = |names: &[Name], verb: &str| {
            let names: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
            let noun = if names.len() == 1 { "profile" } else { "profiles" };
            (!names.is_empty()).then(|| format!("the {noun} {} would {verb} the skill", names.join(", ")))
        };
        let clauses = [
            (self.state != SkillState::Active).then(|| format!("the skill stays {}, so no agent gets it", self.state)),
            self.placement.as_ref().map(|[from, to]| format!("the skill moves from {} to {}", place(from), place(to))),
            self.scope.map(|[from, to]| format!("its scope changes from {from} to {to}")),
            profiles(&self.granted_to, "get"),
            profiles(&self.taken_from, "lose"),
        ];
        let tests = self.broken_tests.iter().map(|test| format!("a trigger test would fail: {test}"));
        clauses.into_iter().flatten().chain(tests).collect()
    }
}

/// A new proposal, with whatever was repaired or left out of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposed {
    #[serde(flatten)]
    pub proposal: Proposal,
    pub notes: Vec<String>,
}

/// The `SKILL.md` that a new skill starts from.
pub fn skill_template(name: &str) -> String {
    let mut title = name.replace('-', " ");
    if let Some(first) = title.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    include_str!("template.md").replace("\r\n", "\n").replacen("TITLE", &title, 1).replacen("NAME", name, 1)
}
