//! What an agent may see and do.

use serde::{Deserialize, Serialize};

use crate::id::checked_text;
use crate::text::word_enum;
use crate::{Error, Result, ScopeFilter, SkillId, shorten, slug};

/// The built-in profile, which may read every skill, route and report, and nothing else.
pub const READER_PROFILE: &str = "reader";
/// The profile of a key that the demo offers. It may also run the example workflows.
pub const DEMO_PROFILE: &str = "demo";

/// The name of a profile or a bundle, spelled as a skill's id is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);
checked_text!(Name);

impl TryFrom<String> for Name {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        if !name.is_empty() && slug(&name) == name {
            return Ok(Self(name));
        }
        Err(Error::invalid(
            format!("`{}` cannot name a profile or a bundle", shorten(&name, 80)),
            "use up to 64 lowercase letters, digits and hyphens, as in `build-server`",
        ))
    }
}

word_enum! {
    /// What a profile may do beyond reading, routing and reporting.
    #[derive(PartialOrd, Ord)]
    Permission as "a permission" {
        Create = "create",
        Update = "update",
        Archive = "archive",
        Propose = "propose",
        Review = "review",
        Run = "run",
        Scripts = "scripts",
    }
}

impl Permission {
    /// Completes "may …".
    pub fn action(self) -> &'static str {
        match self {
            Self::Create => "create skills",
            Self::Update => "update skills",
            Self::Archive => "archive skills",
            Self::Propose => "propose changes",
            Self::Review => "accept or reject proposals",
            Self::Run => "run workflows",
            Self::Scripts => "run scripts",
        }
    }
}

/// A skill is granted if any of `skills`, `bundles`, `categories` and `scope` takes it in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub name: Name,
    pub skills: Vec<SkillId>,
    pub bundles: Vec<Name>,
    /// Ids of categories, or of branches as in `build/testing`.
    pub categories: Vec<String>,
    pub scope: Option<ScopeFilter>,
    pub permissions: Vec<Permission>,
}

impl Profile {
    /// A profile that grants nothing.
    pub fn named(name: Name) -> Self {
        let (skills, bundles, categories, permissions) = Default::default();
        Self { name, skills, bundles, categories, scope: None, permissions }
    }

    pub fn reader() -> Self {
        Self { scope: Some(ScopeFilter::All), ..Self::named(Name(READER_PROFILE.to_owned())) }
    }

    pub fn is_built_in(&self) -> bool {
        self.name.as_str() == READER_PROFILE
    }

    /// What it grants, in one line.
    pub fn grants(&self) -> String {
        let scope = self.scope.map(|scope| match scope {
            ScopeFilter::All => "every skill".to_owned(),
            scope => format!("every skill for {scope} use"),
        });
        let parts: Vec<String> = (scope.into_iter())
            .chain(self.categories.iter().map(|category| format!("category {category}")))
            .chain(self.bundles.iter().map(|bundle| format!("bundle {bundle}")))
            .chain(self.skills.iter().map(SkillId::to_string))
            .collect();
        if parts.is_empty() { "no skill yet".to_owned() } else { parts.join(", ") }
    }

    /// What it may do with them, in one line.
    pub fn rights(&self) -> String {
        let permissions = self.permissions.iter().map(|permission| permission.as_str());
        ["read"].into_iter().chain(permissions).collect::<Vec<_>>().join(", ")
    }
}

/// A named group of skills, for profiles to grant together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillBundle {
    pub name: Name,
    pub skills: Vec<SkillId>,
}

/// Whether a profile or bundle that is saved must be new, or must exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Saving {
    New,
    Existing,
    /// It must also still be as it was seen.
    Over(crate::Fingerprint),
}
