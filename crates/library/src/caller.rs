//! Who is calling, and the one filter that decides what they may see.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilltree_model::{
    ContentHash, Error, Filing, Name, Permission, Placement, Result, ScopeFilter, SkillState, SkillSummary, limits,
    shorten, taxonomy,
};

use crate::store::{SkillKey, SkillRecord};
use crate::worktree::place_in_main_checkout;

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
        /// The same place in the main checkout, if `folder` lies in a git worktree.
        checkout: Option<PathBuf>,
        grant: Option<Arc<Grant>>,
    },
}

/// A profile's skills, with its bundles spelled out.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grant {
    pub skills: BTreeSet<SkillKey>,
    pub categories: Vec<String>,
    pub scope: Option<ScopeFilter>,
    /// The workflows that have a step whose skill is outside the grant. They name it, so only `skills` can grant them.
    pub partial_workflows: BTreeSet<SkillKey>,
}

impl Sight {
    /// That of an agent without a profile.
    pub fn in_folder(folder: Option<PathBuf>) -> Self {
        let checkout = folder.as_deref().and_then(place_in_main_checkout);
        Self::Agent { folder, checkout, grant: None }
    }

    /// That of an agent in the same folder.
    pub fn with_grant(&self, grant: Option<Arc<Grant>>) -> Self {
        match self.clone() {
            Self::Agent { folder, checkout, .. } => Self::Agent { folder, checkout, grant },
            Self::Owner => Self::Agent { folder: None, checkout: None, grant },
        }
    }

    pub fn is_in_project(&self, project: &str) -> bool {
        let Self::Agent { folder, checkout, .. } = self else { return false };
        folder.iter().chain(checkout).any(|folder| folder.starts_with(project))
    }

    pub fn includes(&self, skill: &SkillRecord) -> bool {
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
            Self::Owner => None,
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
            sight: Sight::in_folder(Some(folder)),
            permissions: vec![Permission::Run],
            channel: "stdio",
            ..Self::bearer(audience)
        })
    }

    /// The same agent on stdio, with its profile and name, in another folder. Any other caller has no folder to leave.
    pub fn moved_to(&self, folder: &Path) -> Result<Self> {
        let (Sight::Agent { folder: Some(_), grant, .. }, true) = (&self.sight, self.is_on_stdio()) else {
            return Ok(self.clone());
        };
        let there = Self::stdio(folder)?;
        let audience = self.profile.as_ref().map_or_else(|| there.audience.clone(), |it| there.audience_under(it));
        Ok(Self { sight: there.sight.with_grant(grant.clone()), audience, ..self.clone() })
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
            sight: Sight::in_folder(None),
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

    pub(crate) fn audience_under(&self, profile: &Name) -> String {
        format!("profile:{profile}:{}", self.audience)
    }

    pub(crate) fn is_owner(&self) -> bool {
        self.sight == Sight::Owner
    }

    pub(crate) fn is_on_page(&self) -> bool {
        matches!(self.channel, "web" | "webmcp")
    }

    pub(crate) fn require_owner(&self, action: &str) -> Result<()> {
        if self.is_owner() { Ok(()) } else { Err(Error::OwnerOnly { action: action.to_owned() }) }
    }
}
