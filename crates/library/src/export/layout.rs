//! Where things lie in an export's folder.

use skilltree_model::{RevisionId, SkillId};

/// Apart from the others, so that nobody hands them to an agent by copying one folder.
pub const HELD: &str = "held-for-review";
pub const RECOVERY: &str = "recovery.json";
pub const WORKFLOWS: &str = "workflows";
const PINNED: &str = "pinned-revisions";

pub fn workflow(id: &SkillId) -> String {
    format!("{WORKFLOWS}/{id}.json")
}

pub fn pinned(id: &SkillId, revision: &RevisionId) -> String {
    format!("{PINNED}/{revision}/{id}")
}

/// An export may be read without its manifest: zipped, committed, or as part of a larger folder.
pub fn is_held(origin: &str) -> bool {
    enclosing(origin, 1) == Some(HELD)
}

pub fn is_pinned(origin: &str) -> bool {
    enclosing(origin, 2) == Some(PINNED)
}

fn enclosing(origin: &str, levels: usize) -> Option<&str> {
    origin.rsplit(['/', '\\']).nth(levels)
}
