//! Which part of a repository an address asks for.

use percent_encoding::percent_decode_str;
use skilltree_model::BundlePath;

use crate::paths::normalize;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Wanted {
    DefaultBranch,
    Reference(String),
    /// `REF/path` from a link. Only the repository knows where the reference ends, since it may have slashes.
    Linked {
        page: &'static str,
        rest: String,
    },
    Folder {
        reference: Option<String>,
        folder: String,
    },
    /// One skill of the default branch, by its name. Failing that, a branch or tag.
    Skill(String),
}

impl Wanted {
    /// What follows the `#` of an address.
    pub(super) fn of_fragment(fragment: &str) -> Self {
        let (name, folder) = fragment.split_once(':').unwrap_or((fragment, ""));
        let (reference, folder) = (Some(name.to_owned()).filter(|name| !name.is_empty()), decoded(normalize(folder)));
        // A tag may start with `@` too, as in `@scope/package@1.0.0`.
        match (reference, fragment.strip_prefix('@').filter(|skill| !skill.contains(['/', '@', ':']))) {
            (_, Some(skill)) => Self::Skill(skill.to_owned()),
            (reference, _) if !folder.is_empty() => Self::Folder { reference, folder },
            (reference, _) => reference.map_or(Self::DefaultBranch, Self::Reference),
        }
    }

    /// Whether git can take the reference for nothing but a name.
    pub(super) fn is_plain(&self) -> bool {
        let name = match self {
            Self::Folder { folder, .. } if folder.parse::<BundlePath>().is_err() => return false,
            Self::DefaultBranch | Self::Folder { reference: None, .. } => return true,
            Self::Reference(name) | Self::Skill(name) | Self::Folder { reference: Some(name), .. } => name,
            Self::Linked { rest, .. } => rest.split('/').next().unwrap_or(rest),
        };
        !name.is_empty() && !name.starts_with(['-', '+']) && !name.contains([':', '*', '^', '~', ' ', '\\', '\0'])
    }
}

pub(super) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
