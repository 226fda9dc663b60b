//! Where skills are imported from.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{Error, Problem, Scope, SkillId};

word_enum! {
    SourceKind as "a kind of source" {
        /// A folder, a `SKILL.md` or an archive.
        Path = "path",
        /// Claude command files.
        Commands = "commands",
        Manifest = "manifest",
        Git = "git",
        /// An archive, a `SKILL.md` or a discovery index at a web address.
        Web = "web",
        /// An archive that was dropped on the website, and so cannot be read again.
        Upload = "upload",
    }
}

impl SourceKind {
    /// Whether it is read from another machine.
    pub fn is_remote(self) -> bool {
        matches!(self, Self::Git | Self::Web)
    }
}

/// A skill that a source has, for the owner to take or leave.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OfferedSkill {
    pub name: SkillId,
    pub description: String,
    pub source: String,
    pub is_chosen: bool,
}

/// A remembered source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceInfo {
    /// A real path, or an address without credentials.
    pub address: String,
    pub kind: SourceKind,
    pub skills: usize,
    /// What its new skills get.
    pub scope: Option<Scope>,
    pub project: Option<String>,
    pub commit: Option<String>,
    pub watched: bool,
    /// The skills that the owner chose, unless all of its skills are taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chosen: Option<Vec<SkillId>>,
    /// Whether its path no longer exists.
    pub gone: bool,
    pub added_at: Timestamp,
}

impl SourceInfo {
    /// What a list says of it beside its address.
    pub fn notes(&self) -> Vec<String> {
        let notes = [
            self.commit.as_ref().map(|commit| format!("commit {commit:.7}")),
            self.scope.map(|scope| format!("scope {scope}")),
            self.project.as_ref().map(|project| format!("only in {project}")),
            self.chosen.as_ref().map(|_| "only the chosen skills".to_owned()),
            self.watched.then(|| "watched".to_owned()),
            self.gone.then(|| "no longer there".to_owned()),
        ];
        notes.into_iter().flatten().collect()
    }
}

/// The skills and commands in other agents' folders.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scan {
    pub skills: Vec<ScannedSkill>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScannedSkill {
    /// Stands for its path in a form.
    pub key: String,
    pub name: SkillId,
    pub description: String,
    /// Its real path.
    pub path: String,
    /// The first agent's folder that leads to it.
    pub folder: String,
    /// Every agent whose folder leads to it.
    pub agents: Vec<String>,
    pub project: Option<String>,
    pub is_command: bool,
    /// Where another installer got it, and so where its updates come from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upstream: Option<String>,
    /// Its id in the library, if it is there.
    pub imported_as: Option<SkillId>,
}

impl Error {
    /// The answer to whatever would take a visitor of the demo to the host's files.
    pub fn demo_imports_nothing() -> Self {
        Self::invalid(
            "the demo imports nothing, since it never reads or writes this machine's files",
            "run `skilltree` to start a library of your own",
        )
    }
}
