//! A change to a skill's files before it is a revision.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use crate::{Base, BundlePath, Error, Result, SkillId};

/// What a write says about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Intent {
    /// The skill that its `SKILL.md` names, if absent.
    pub id: Option<SkillId>,
    pub base: Base,
    pub message: String,
}

/// Changes to the files of a base revision. Those that it does not mention stay as they are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub intent: Intent,
    pub files: Vec<DraftFile>,
    pub remove: Vec<BundlePath>,
    /// Whether `files` is the whole skill instead.
    pub is_whole: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DraftFile {
    pub path: BundlePath,
    /// Its path in the base revision, if it was renamed.
    pub from: Option<BundlePath>,
    /// As in the base revision, if absent.
    pub content: Option<FileContent>,
    /// As in the base revision, if absent.
    pub executable: Option<bool>,
}

impl DraftFile {
    pub fn new(path: BundlePath, content: FileContent) -> Self {
        Self { path, from: None, content: Some(content), executable: None }
    }

    pub fn with_bytes(path: BundlePath, bytes: &[u8]) -> Self {
        Self { path, from: None, content: Some(FileContent::Base64(FileContent::base64(bytes))), executable: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileContent {
    /// Stored exactly.
    Text(String),
    Base64(String),
    /// From a text box, which knows only `\n`. The file keeps its line endings and byte order mark.
    Typed(String),
}

impl FileContent {
    pub fn base64(bytes: &[u8]) -> String {
        STANDARD.encode(bytes)
    }

    /// Content as the tools carry it.
    pub fn encoded(content: String, encoding: &str) -> Result<Self> {
        match encoding {
            "utf8" | "utf-8" | "" => Ok(Self::Text(content)),
            "base64" => Ok(Self::Base64(content)),
            _ => Err(Error::invalid(
                format!("`{}` is not an encoding", crate::shorten(encoding, 40)),
                "use utf8 or base64",
            )),
        }
    }

    pub fn into_bytes(self, path: &BundlePath) -> Result<Vec<u8>> {
        match self {
            Self::Text(text) | Self::Typed(text) => Ok(text.into_bytes()),
            Self::Base64(text) => STANDARD.decode(text).map_err(|cause| {
                Error::invalid(format!("the content of `{path}` is not base64: {cause}"), "encode it with padding")
            }),
        }
    }
}

/// Where a `SKILL.md` departs from the Agent Skills specification.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpecProblem {
    pub message: String,
    /// Whether Skilltree itself cannot read it, as opposed to stricter tools.
    pub is_fatal: bool,
}

/// The `SKILL.md` that a new skill starts from.
pub fn skill_template(name: &str) -> String {
    let mut title = name.replace('-', " ");
    if let Some(first) = title.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    include_str!("template.md").replace("\r\n", "\n").replacen("TITLE", &title, 1).replacen("NAME", name, 1)
}
