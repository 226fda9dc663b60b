//! Where a skill came from, and the paths that its instructions were written for.

use skilltree_model::{BundlePath, Provenance, Result, SkillRef};

use crate::store::SkillRecord;
use crate::{Caller, Library};

impl Library {
    pub(crate) async fn provenance(&self, _skill: &SkillRecord) -> Result<Option<Provenance>> {
        Ok(None)
    }

    /// The file that a reference in a skill's instructions means.
    pub async fn resolve_path(&self, _caller: &Caller, _wanted: &SkillRef, reference: &str) -> Result<BundlePath> {
        // Instructions often write their links this way.
        reference.trim_start_matches("./").parse()
    }
}
