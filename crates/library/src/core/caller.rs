//! Who is calling, and the proof that they have passed an access check.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use skilltree_model::{ContentHash, Error, Identity, Name, Permission, Result, limits, shorten};

use super::visibility::Visibility;

/// The name of an agent that gives none, and the one that `--server` gives.
const UNNAMED: &str = "agent";
const COMMAND_LINE: &str = "skilltree";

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
    /// What its program calls itself.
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
        /// Whose key it is, in the owner's words. It may be empty.
        label: String,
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

    /// An agent in the visitor's browser. It gets what an agent of theirs gets, not all that the owner's page can show.
    #[must_use]
    pub fn agent_in_browser(&self) -> Self {
        let agent = if self.is_owner() { Self::bearer(self.audience.clone()) } else { self.clone() };
        Self { name: "browser agent".into(), channel: Channel::WebMcp, ..agent }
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
            name: UNNAMED.into(),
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

    pub fn identity(&self) -> Identity {
        let label = match &self.credential {
            Some(Credential::Key { label, .. }) if !label.is_empty() => Some(label.clone()),
            _ => None,
        };
        let (profile, permissions) = (self.profile.clone(), self.permissions.clone());
        Identity { label, profile, permissions, is_owner: self.is_owner() }
    }

    pub fn require(&self, permission: Permission) -> Result<()> {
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

    /// How the activity names it. The owner chose a key's label, so that comes before the name that an agent chose.
    pub(crate) fn actor(&self) -> String {
        let is_person = self.name == COMMAND_LINE || self.channel == Channel::Web;
        match &self.credential {
            Some(Credential::Key { id, label, .. }) if label.is_empty() && is_person => format!("key {id}"),
            Some(Credential::Key { label, .. }) if label.is_empty() => self.name.clone(),
            Some(Credential::Key { label, .. }) if is_person || self.name == UNNAMED => label.clone(),
            Some(Credential::Key { label, .. }) => format!("{label} via {}", self.name),
            _ => self.name.clone(),
        }
    }

    /// How a revision names its author.
    pub(crate) fn signature(&self) -> String {
        self.profile.as_ref().map_or_else(|| self.actor(), |profile| format!("{} ({profile})", self.actor()))
    }

    pub(crate) fn audience_under(&self, profile: &Name) -> String {
        format!("profile:{profile}:{}", self.audience)
    }

    pub fn is_owner(&self) -> bool {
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

    pub fn is_for(&self, permission: Permission) -> bool {
        self.permission == Some(permission)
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
