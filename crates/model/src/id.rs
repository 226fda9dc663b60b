//! Identifiers. Each is checked when it is built, deserialization included.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, shorten};

/// Gives a newtype over `String` its conversions; the type supplies `TryFrom<String>`.
macro_rules! checked_text {
    ($name:ident) => {
        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(&self.0)
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::Error;

            fn from_str(text: &str) -> crate::Result<Self> {
                text.to_owned().try_into()
            }
        }

        impl std::borrow::Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }
    };
}
pub(crate) use checked_text;

const MAX_SLUG_LENGTH: usize = 64;

/// Lower case, each run of other characters than `a-z0-9` as one hyphen, at most 64 long. May be empty.
pub fn slug(text: &str) -> String {
    let lower = text.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    clip(&words.join("-"), MAX_SLUG_LENGTH).to_owned()
}

fn clip(slug: &str, length: usize) -> &str {
    slug[..slug.len().min(length)].trim_end_matches('-')
}

/// The handle by which people and agents name a skill: lowercase words joined by single hyphens.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SkillId(String);
checked_text!(SkillId);

impl SkillId {
    /// The id for a name as someone typed it, if it has any Latin letter or digit.
    pub fn from_name(name: &str) -> Option<Self> {
        Some(slug(name)).filter(|slug| !slug.is_empty()).map(Self)
    }

    /// This id with a suffix that tells it from a namesake. The suffix survives when the whole is too long.
    pub fn qualified(&self, qualifier: &str) -> Self {
        let qualifier = slug(qualifier);
        match clip(&qualifier, MAX_SLUG_LENGTH / 2) {
            "" => self.clone(),
            suffix => Self(format!("{}-{suffix}", clip(&self.0, MAX_SLUG_LENGTH - suffix.len() - 1))),
        }
    }
}

impl TryFrom<String> for SkillId {
    type Error = Error;

    fn try_from(id: String) -> Result<Self> {
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'));
        if id.len() <= MAX_SLUG_LENGTH && id.split('-').all(is_word) {
            return Ok(Self(id));
        }
        Err(Error::invalid(
            format!("`{}` is not a skill id", shorten(&id, 80)),
            "use up to 64 lowercase letters, digits and hyphens, as in `code-review`",
        ))
    }
}

fn checked_sha256(text: String) -> Result<String> {
    if text.len() == 64 && text.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f')) {
        return Ok(text);
    }
    Err(Error::invalid(format!("`{}` is not a SHA-256", shorten(&text, 80)), "use 64 lowercase hexadecimal digits"))
}

/// The SHA-256 of a file's bytes, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ContentHash(String);
checked_text!(ContentHash);

impl TryFrom<String> for ContentHash {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        checked_sha256(text).map(Self)
    }
}

/// The SHA-256 of a skill's manifest: the path, hash and executable bit of every file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RevisionId(String);
checked_text!(RevisionId);

impl RevisionId {
    /// The fewest digits that may stand for a revision.
    pub const LEAST_DIGITS: usize = 4;

    pub fn starts_with(&self, digits: &str) -> bool {
        digits.len() >= Self::LEAST_DIGITS && self.0.starts_with(digits)
    }

    /// The prefix that pages and tables show.
    pub fn short(&self) -> &str {
        &self.0[..7]
    }
}

impl TryFrom<String> for RevisionId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        checked_sha256(text).map(Self)
    }
}

/// A skill, at its current revision or at the one that starts with the given digits: `ID[@REV]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillRef {
    pub id: SkillId,
    pub revision: Option<String>,
}

impl From<SkillId> for SkillRef {
    fn from(id: SkillId) -> Self {
        Self { id, revision: None }
    }
}

impl FromStr for SkillRef {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('@') {
            Some((id, revision)) => Ok(Self { id: id.parse()?, revision: Some(revision.to_owned()) }),
            None => Ok(text.parse::<SkillId>()?.into()),
        }
    }
}

impl fmt::Display for SkillRef {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.revision {
            Some(revision) => write!(formatter, "{}@{revision}", self.id),
            None => self.id.fmt(formatter),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn names_become_ids() {
        let id = |name| SkillId::from_name(name).map(|id| id.to_string());
        assert_eq!(id(" PDF_Tools (v2) ").as_deref(), Some("pdf-tools-v2"));
        assert_eq!(id("翻译"), None);
    }

    #[test]
    fn an_invalid_id_cannot_be_deserialized() {
        assert!(serde_json::from_str::<SkillId>(r#""../etc""#).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_name_and_qualifier_give_a_valid_id(name in "\\PC{0,150}", qualifier in "\\PC{0,80}") {
            if let Some(id) = SkillId::from_name(&name) {
                prop_assert!(id.as_str().parse::<SkillId>().is_ok());
                prop_assert!(id.qualified(&qualifier).as_str().parse::<SkillId>().is_ok());
            }
        }
    }
}
