//! Where a skill came from, and the paths that its instructions were written for.

use std::collections::BTreeMap;

use skilltree_model::{BundlePath, Provenance, Result, SkillRef};

use super::Skills;
use crate::core::Caller;
use crate::core::store::{Reader, SkillRecord};

impl Skills {
    /// The file that a reference in a skill's instructions means.
    pub async fn resolve_path(&self, caller: &Caller, wanted: &SkillRef, reference: &str) -> Result<BundlePath> {
        let skill = self.store.find(&caller.visibility, &wanted.id).await?.key;
        let aliases = self.store.lineage(skill).await?.map(|lineage| lineage.provenance.path_aliases);
        let reference = plain(reference);
        aliased(&aliases.unwrap_or_default(), reference).as_deref().unwrap_or(reference).parse()
    }
}

/// Absent where there is nothing to say beyond the skill's origin.
pub(crate) async fn provenance(reader: &Reader, skill: &SkillRecord) -> Result<Option<Provenance>> {
    let lineage = reader.lineage(skill.key).await?;
    let provenance = lineage.map(|lineage| Provenance { conflict: lineage.conflict(skill), ..lineage.provenance });
    Ok(provenance.filter(|provenance| *provenance != Provenance::default()))
}

/// Instructions often start their links in one of these ways.
fn plain(reference: &str) -> &str {
    reference.trim_start_matches("${CLAUDE_SKILL_DIR}/").trim_start_matches("./")
}

/// An alias stands for a file, or for a folder and all that is in it. The longest that fits is meant.
fn aliased(aliases: &BTreeMap<String, BundlePath>, reference: &str) -> Option<String> {
    let fits = aliases.iter().filter_map(|(alias, path)| {
        let rest = reference.strip_prefix(plain(alias).trim_end_matches('/'))?;
        (rest.is_empty() || rest.starts_with('/')).then_some((path, rest))
    });
    fits.min_by_key(|(_, rest)| rest.len()).map(|(path, rest)| format!("{path}{rest}"))
}
