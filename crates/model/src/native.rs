//! Skills as the MCP skills extension serves them, and what a check finds in them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::health::{Finding, Overlap, TriggerResult};
use crate::{BundlePath, FileInfo, SkillId};

/// A skill that strict hosts accept.
#[derive(Clone, Debug, PartialEq)]
pub struct NativeSkill {
    pub id: SkillId,
    /// The frontmatter's `name`. It differs from the id after a rename, and between namesakes.
    pub name: SkillId,
    pub description: String,
    /// The rest of the frontmatter.
    pub other_fields: Map<String, Value>,
    /// The instructions are listed as `SKILL.md`, whatever the letter case of their file.
    pub files: Vec<FileInfo>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NativePage {
    pub skills: Vec<NativeSkill>,
    /// The id after which the next page starts.
    pub next: Option<SkillId>,
}

/// What has changed, as far as one caller can see.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Those that came, went or got a new revision.
    pub skills: BTreeSet<SkillId>,
    /// Whether any line of the catalog differs, if only in its place in the tree.
    pub catalog: bool,
    pub permissions: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillCheck {
    /// Absent if it could not be read as a skill.
    pub id: Option<SkillId>,
    /// Where it is, unless it is in the library.
    pub path: Option<String>,
    /// Whether it keeps the rules of the Agent Skills specification. Advice does not count.
    pub valid: bool,
    pub problems: Vec<String>,
    pub broken_links: Vec<BrokenLink>,
    /// Why the MCP skills extension leaves it out; empty if it is fit.
    pub unfit: Vec<String>,
    /// What to read before trusting it, the serious first.
    pub findings: Vec<Finding>,
    /// Whether it waits for the owner's approval.
    pub held: bool,
    pub overlaps: Vec<Overlap>,
    pub triggers: Vec<TriggerResult>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BrokenLink {
    pub file: BundlePath,
    pub line: usize,
    pub target: String,
}

impl SkillCheck {
    pub fn passes(&self) -> bool {
        self.valid && self.broken_links.is_empty() && !self.is_serious() && !self.fails_trigger_test()
    }

    pub fn is_serious(&self) -> bool {
        self.findings.iter().any(Finding::is_serious)
    }

    pub fn fails_trigger_test(&self) -> bool {
        self.triggers.iter().any(TriggerResult::has_failed)
    }
}
