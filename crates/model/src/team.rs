//! What a teammate's machine asks of the team's server.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{BundlePath, FileInfo, Name, Permission, RevisionId, SkillId, SkillSummary};

/// Who a caller is, and what it may do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    /// The key's label, if it has one.
    pub label: Option<String>,
    pub profile: Option<Name>,
    pub permissions: Vec<Permission>,
    pub is_owner: bool,
}

impl Identity {
    pub fn may(&self, permission: Permission) -> bool {
        self.permissions.contains(&permission)
    }

    /// Whether its change becomes a proposal, since it may propose and lacks the permission to publish.
    pub fn only_proposes(&self, publishing: Permission) -> bool {
        !self.may(publishing) && self.may(Permission::Propose)
    }

    /// As in "Ana, with the profile `team`".
    pub fn in_words(&self) -> String {
        let who = self.label.as_deref().unwrap_or("a key without a label");
        self.profile.as_ref().map_or("the server's token".to_owned(), |it| format!("{who}, with the profile `{it}`"))
    }
}

/// How a key stands with a server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Membership {
    #[serde(flatten)]
    pub identity: Identity,
    pub library_id: String,
    pub skills: usize,
}

/// All that an installed copy of one revision is made from, but for the bytes of its files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Installable {
    /// Of its folder.
    pub name: SkillId,
    /// As it is now, which may be at another revision.
    pub skill: SkillSummary,
    pub revision: RevisionId,
    pub files: Vec<FileInfo>,
    pub instructions: String,
    pub description: String,
    /// The new text of each file whose references would not work in an agent's folder.
    pub relinked: BTreeMap<BundlePath, String>,
}

/// A skill that another refers to, and so brings along.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NeededSkill {
    pub id: SkillId,
    pub name: SkillId,
    pub revision: RevisionId,
}

/// What a server sends for one skill that is to be installed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeamSkill {
    pub installable: Installable,
    pub needed: Vec<NeededSkill>,
}

/// The two commands with which a teammate joins.
pub fn joining_commands(address: &str) -> [String; 2] {
    [format!("skilltree login {address}"), format!("skilltree --server {address} setup")]
}
