//! Paths of files inside a skill.

use serde::{Deserialize, Serialize};

use crate::id::checked_text;
use crate::{Error, Result, limits, shorten};

/// A relative path with `/` between its parts, which cannot leave the skill's folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct BundlePath(String);
checked_text!(BundlePath);

impl BundlePath {
    pub fn instructions() -> Self {
        Self("SKILL.md".to_owned())
    }

    /// Whether this is the skill's own `SKILL.md`, in any letter case.
    pub fn is_instructions(&self) -> bool {
        self.0.eq_ignore_ascii_case("SKILL.md")
    }

    pub fn is_markdown(&self) -> bool {
        self.0.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("md"))
    }

    /// Where a relative link in this file leads, unless that is outside the skill.
    pub fn resolve(&self, link: &str) -> Option<Self> {
        if link.starts_with('/') {
            return None;
        }
        let mut parts: Vec<&str> = self.0.split('/').collect();
        parts.pop();
        for part in link.split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                _ => parts.push(part),
            }
        }
        parts.join("/").try_into().ok()
    }
}

impl TryFrom<String> for BundlePath {
    type Error = Error;

    fn try_from(path: String) -> Result<Self> {
        let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
        let fault = if path.starts_with('/') || has_drive {
            "is absolute"
        } else if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            "has an empty, `.` or `..` part"
        } else if path.contains(|c: char| c == '\\' || c.is_control()) {
            "has a backslash or a control character"
        } else if path.matches('/').count() > limits::FOLDER_DEPTH {
            "is more than 32 folders deep"
        } else {
            return Ok(Self(path));
        };
        Err(Error::invalid(
            format!("the path `{}` {fault}", shorten(&path, 200)),
            "use a path relative to the skill's folder, as in `references/guide.md`",
        ))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn paths_that_could_leave_the_folder_are_refused() {
        for path in ["", "/etc/passwd", "../a", "a/../b", "a//b", "a/", "C:/a", "a\\b", "a\0b"] {
            assert!(path.parse::<BundlePath>().is_err(), "{path:?}");
        }
    }

    #[test]
    fn links_resolve_from_the_file_that_holds_them() {
        let file: BundlePath = "references/guide.md".parse().unwrap();
        assert_eq!(file.resolve("./more.md").unwrap().as_str(), "references/more.md");
        assert_eq!(file.resolve("../SKILL.md").unwrap().as_str(), "SKILL.md");
        assert_eq!(file.resolve("../../other/SKILL.md"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn an_accepted_path_only_descends(text in "[a./\\\\:]{0,8}") {
            if let Ok(path) = text.parse::<BundlePath>() {
                let mut parts = std::path::Path::new(path.as_str()).components();
                prop_assert!(parts.all(|part| matches!(part, std::path::Component::Normal(_))));
            }
        }
    }
}
