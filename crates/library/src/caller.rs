//! Who is calling, and the one filter that decides what they may see.

use std::path::{Path, PathBuf};

use skilltree_model::{Error, Result, SkillState, SkillSummary, limits, shorten};

/// Whoever asks for an operation. An adapter builds it from the proof that it was given.
#[derive(Clone, Debug)]
pub struct Caller {
    pub(crate) sight: Sight,
    /// Agents with the same audience see each other's events.
    pub(crate) audience: String,
    pub(crate) name: String,
    pub(crate) channel: &'static str,
}

/// Which skills exist, as far as a caller can tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sight {
    Owner,
    /// Active skills, less those of projects that do not hold the agent's folder.
    Agent {
        folder: Option<PathBuf>,
    },
}

impl Sight {
    pub fn includes(&self, skill: &SkillSummary) -> bool {
        let Self::Agent { folder } = self else { return true };
        let is_within = |project: &String| folder.as_ref().is_some_and(|folder| folder.starts_with(project));
        skill.state == SkillState::Active && skill.project.as_ref().is_none_or(is_within)
    }
}

impl Caller {
    /// The owner at the command line, who proves it by being able to read the data folder.
    pub fn owner() -> Self {
        Self { sight: Sight::Owner, audience: "owner".into(), name: "owner".into(), channel: "cli" }
    }

    /// The owner in a browser, or a visitor of the demo.
    pub fn owner_in_browser() -> Self {
        Self { channel: "web", ..Self::owner() }
    }

    /// An agent that the user started in `folder`.
    pub fn stdio(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().map_err(|cause| Error::file(folder, cause))?;
        Ok(Self {
            audience: format!("stdio:{}", folder.display()),
            sight: Sight::Agent { folder: Some(folder) },
            name: "agent".into(),
            channel: "stdio",
        })
    }

    /// An agent in the owner's browser. It gets what any agent gets, not all that the page can show.
    #[must_use]
    pub fn agent_in_browser(&self) -> Self {
        Self { name: "browser agent".into(), channel: "webmcp", ..Self::bearer(self.audience.clone()) }
    }

    pub(crate) fn bearer(audience: String) -> Self {
        Self { sight: Sight::Agent { folder: None }, audience, name: "agent".into(), channel: "http" }
    }

    /// The same caller under the name that it gives itself. The name is only a label: no right depends on it.
    #[must_use]
    pub fn named(&self, name: &str) -> Self {
        let name = shorten(name.replace(char::is_control, " ").trim(), limits::NAME_CHARS);
        Self { name: if name.is_empty() { self.name.clone() } else { name }, ..self.clone() }
    }

    pub(crate) fn is_owner(&self) -> bool {
        self.sight == Sight::Owner
    }

    pub(crate) fn require_owner(&self, action: &str) -> Result<()> {
        if self.is_owner() { Ok(()) } else { Err(Error::OwnerOnly { action: action.to_owned() }) }
    }
}
