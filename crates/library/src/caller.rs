//! Who is calling, and the one filter that decides what they may see.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilltree_model::{ContentHash, Error, Name, Permission, Result, ScopeFilter, SkillState, limits, shorten};

use crate::store::{SkillKey, SkillRecord};

/// Whoever asks for an operation. An adapter builds it from the proof that it was given.
///
/// It holds the rights of one moment: [`Library::renew`](crate::Library::renew) gives those of the next request.
#[derive(Clone, Debug)]
pub struct Caller {
    pub(crate) sight: Sight,
    pub(crate) permissions: Vec<Permission>,
    /// Where its sight and permissions come from, unless they are fixed.
    pub(crate) profile: Option<Name>,
    /// The hash of the key that it presented.
    pub(crate) key: Option<ContentHash>,
    /// Agents with the same audience see each other's events.
    pub(crate) audience: String,
    pub(crate) name: String,
    pub(crate) channel: &'static str,
}

/// Which skills exist, as far as a caller can tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sight {
    Owner,
    /// Active skills, less those of projects that do not hold the agent's folder, and those outside its grant.
    Agent {
        folder: Option<PathBuf>,
        grant: Option<Arc<Grant>>,
    },
}

/// A profile's skills, with its bundles spelled out.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grant {
    pub skills: BTreeSet<SkillKey>,
    pub categories: Vec<String>,
    pub scope: Option<ScopeFilter>,
}

impl Sight {
    pub fn includes(&self, skill: &SkillRecord) -> bool {
        let Self::Agent { folder, grant } = self else { return true };
        let is_within = |project: &String| folder.as_ref().is_some_and(|folder| folder.starts_with(project));
        skill.summary.state == SkillState::Active
            && skill.summary.project.as_ref().is_none_or(is_within)
            && grant.as_ref().is_none_or(|grant| grant.includes(skill))
    }

    pub fn folder(&self) -> Option<&PathBuf> {
        match self {
            Self::Owner => None,
            Self::Agent { folder, .. } => folder.as_ref(),
        }
    }
}

impl Grant {
    fn includes(&self, SkillRecord { key, summary, .. }: &SkillRecord) -> bool {
        let holds = |subject: &String| match subject.split_once('/') {
            Some((category, branch)) => category == summary.category && branch == summary.branch,
            None => *subject == summary.category,
        };
        self.scope.is_some_and(|scope| scope.admits(summary.scope))
            || self.skills.contains(key)
            || self.categories.iter().any(holds)
    }
}

impl Caller {
    /// The owner at the command line, who proves it by being able to read the data folder.
    pub fn owner() -> Self {
        Self {
            sight: Sight::Owner,
            permissions: Permission::ALL.to_vec(),
            name: "owner".into(),
            channel: "cli",
            ..Self::bearer("owner".into())
        }
    }

    /// The owner in a browser, or a visitor of the demo.
    pub fn owner_in_browser() -> Self {
        Self { channel: "web", ..Self::owner() }
    }

    /// An agent that the user started in `folder`.
    pub fn stdio(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().map_err(|cause| Error::file(folder, cause))?;
        let audience = format!("stdio:{}", folder.display());
        Ok(Self {
            sight: Sight::Agent { folder: Some(folder), grant: None },
            permissions: vec![Permission::Run],
            channel: "stdio",
            ..Self::bearer(audience)
        })
    }

    /// An agent in the owner's browser. It gets what any agent gets, not all that the page can show.
    #[must_use]
    pub fn agent_in_browser(&self) -> Self {
        Self { name: "browser agent".into(), channel: "webmcp", ..Self::bearer(self.audience.clone()) }
    }

    /// The demo's token may also run the example workflows. A key keeps to its profile.
    #[must_use]
    pub fn in_demo(mut self) -> Self {
        self.permissions.extend(self.profile.is_none().then_some(Permission::Run));
        self
    }

    pub(crate) fn bearer(audience: String) -> Self {
        Self {
            sight: Sight::Agent { folder: None, grant: None },
            permissions: Vec::new(),
            profile: None,
            key: None,
            audience,
            name: "agent".into(),
            channel: "http",
        }
    }

    /// The same caller under the name that it gives itself. The name is only a label: no right depends on it.
    #[must_use]
    pub fn named(&self, name: &str) -> Self {
        let name = shorten(name.replace(char::is_control, " ").trim(), limits::NAME_CHARS);
        Self { name: if name.is_empty() { self.name.clone() } else { name }, ..self.clone() }
    }

    pub fn may(&self, permission: Permission) -> bool {
        self.permissions.contains(&permission)
    }

    pub(crate) fn require(&self, permission: Permission) -> Result<()> {
        if self.may(permission) { Ok(()) } else { Err(Error::NotPermitted { permission }) }
    }

    /// How a revision names its author. An agent chooses its name, so the profile goes with it.
    pub(crate) fn signature(&self) -> String {
        self.profile.as_ref().map_or_else(|| self.name.clone(), |profile| format!("{} ({profile})", self.name))
    }

    pub(crate) fn is_owner(&self) -> bool {
        self.sight == Sight::Owner
    }

    pub(crate) fn require_owner(&self, action: &str) -> Result<()> {
        if self.is_owner() { Ok(()) } else { Err(Error::OwnerOnly { action: action.to_owned() }) }
    }
}
