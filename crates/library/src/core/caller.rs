//! Who is calling, and the proof that they have passed an access check.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use skilltree_model::{ContentHash, Error, Name, Permission, Result, limits, shorten};

use super::visibility::Visibility;

/// Whoever asks for an operation. An adapter builds it from the proof that it was given.
///
/// It holds the rights of one moment, and `Authentication::renew` gives those of the next request.
#[derive(Clone, Debug)]
pub struct Caller {
    pub(crate) visibility: Visibility,
    pub(crate) permissions: Vec<Permission>,
    /// Where its visibility and permissions come from, unless they are fixed.
    pub(crate) profile: Option<Name>,
    pub(crate) credential: Option<Credential>,
    /// Agents with the same audience see each other's events.
    pub(crate) audience: String,
    pub(crate) name: String,
    pub(crate) channel: Channel,
}

/// The secret that an agent presented, by its hash.
#[derive(Clone, Debug)]
pub(crate) enum Credential {
    /// The server's own, from `SKILL_TREE_TOKEN`.
    Token(ContentHash),
    Key {
        id: String,
        hash: ContentHash,
    },
}

/// The way by which a request reached the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    Cli,
    Web,
    WebMcp,
    Stdio,
    Http,
    Background,
}

/// A caller who has passed an access check. No write can be opened without one.
#[derive(Clone)]
pub(crate) struct Permit {
    caller: Arc<Caller>,
    /// None for the owner, who needs no permission.
    permission: Option<Permission>,
}

impl Caller {
    /// The owner at the command line, who proves it by being able to read the data folder.
    pub fn owner() -> Self {
        Self {
            visibility: Visibility::All,
            permissions: Permission::ALL.to_vec(),
            name: "owner".into(),
            channel: Channel::Cli,
            ..Self::bearer("owner".into())
        }
    }

    /// The owner in a browser, or a visitor of the demo.
    pub fn owner_in_browser() -> Self {
        Self { channel: Channel::Web, ..Self::owner() }
    }

    /// An agent that the user started in `folder`.
    pub fn stdio(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().map_err(|cause| Error::file(folder, cause))?;
        let audience = format!("stdio:{}", folder.display());
        Ok(Self {
            visibility: Visibility::in_folder(folder),
            permissions: vec![Permission::Run],
            channel: Channel::Stdio,
            ..Self::bearer(audience)
        })
    }

    /// The same agent on stdio, with its profile and name, in another folder. Any other caller has no folder to leave.
    pub fn moved_to(&self, folder: &Path) -> Result<Self> {
        let (Visibility::Agent { folder: Some(_), grant, .. }, true) = (&self.visibility, self.is_on_stdio()) else {
            return Ok(self.clone());
        };
        let there = Self::stdio(folder)?;
        let audience = self.profile.as_ref().map_or_else(|| there.audience.clone(), |it| there.audience_under(it));
        Ok(Self { visibility: there.visibility.with_grant(grant.clone()), audience, ..self.clone() })
    }

    /// An agent in the owner's browser. It gets what any agent gets, not all that the page can show.
    #[must_use]
    pub fn agent_in_browser(&self) -> Self {
        Self { name: "browser agent".into(), channel: Channel::WebMcp, ..Self::bearer(self.audience.clone()) }
    }

    /// The demo's token may also run the example workflows. A key keeps to its profile.
    #[must_use]
    pub fn in_demo(mut self) -> Self {
        self.permissions.extend(self.profile.is_none().then_some(Permission::Run));
        self
    }

    pub(crate) fn bearer(audience: String) -> Self {
        Self {
            visibility: Visibility::GLOBAL,
            permissions: Vec::new(),
            profile: None,
            credential: None,
            audience,
            name: "agent".into(),
            channel: Channel::Http,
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

    pub(crate) fn permit(&self, permission: Permission) -> Result<Permit> {
        self.require(permission).map(|()| Permit { caller: self.clone().into(), permission: Some(permission) })
    }

    /// `action` completes the refusal "only the library's owner may".
    pub(crate) fn owner_permit(&self, action: &str) -> Result<Permit> {
        match self.is_owner() {
            true => Ok(Permit { caller: self.clone().into(), permission: None }),
            false => Err(Error::OwnerOnly { action: action.to_owned() }),
        }
    }

    /// The hash of its key, which can be revoked or expire.
    pub(crate) fn key(&self) -> Option<&ContentHash> {
        match &self.credential {
            Some(Credential::Key { hash, .. }) => Some(hash),
            _ => None,
        }
    }

    /// How a revision names its author. An agent chooses its name, so the profile goes with it.
    pub(crate) fn signature(&self) -> String {
        self.profile.as_ref().map_or_else(|| self.name.clone(), |profile| format!("{} ({profile})", self.name))
    }

    pub(crate) fn audience_under(&self, profile: &Name) -> String {
        format!("profile:{profile}:{}", self.audience)
    }

    pub(crate) fn is_owner(&self) -> bool {
        self.visibility.is_all()
    }

    pub(crate) fn is_on_stdio(&self) -> bool {
        self.channel == Channel::Stdio
    }

    pub(crate) fn is_on_page(&self) -> bool {
        matches!(self.channel, Channel::Web | Channel::WebMcp)
    }
}

impl Channel {
    /// The word that the activity stores and shows.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Cli => "cli",
            Self::Web => "web",
            Self::WebMcp => "webmcp",
            Self::Stdio => "stdio",
            Self::Http => "http",
            Self::Background => "watch",
        }
    }
}

impl Permit {
    /// For the work that a process does by itself, on the owner's behalf.
    pub fn for_background() -> Self {
        Self { caller: Caller { channel: Channel::Background, ..Caller::owner() }.into(), permission: None }
    }

    /// Fails unless the caller, with the rights that it has now, would still get this permit.
    pub fn check(&self, renewed: &Caller) -> Result<()> {
        self.permission.map_or(Ok(()), |permission| renewed.require(permission))
    }
}

impl Deref for Permit {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}
