//! Which of several copies with one name an import keeps. Copies compete only within that import.

use std::collections::{BTreeMap, HashMap, HashSet};

use skilltree_bundle::compare_versions;
use skilltree_model::{Problem, RevisionId, SkillId};

use super::Found;

/// Keeps the highest version of each name. Copies that tie but differ are all kept, since nothing says which is right.
///
/// Of identical copies, the one that the library already follows is kept.
pub fn choose(found: Vec<Found>, is_followed: impl Fn(&Found) -> bool, left_out: &mut Vec<Problem>) -> Vec<Found> {
    let mut origins = HashSet::new();
    let mut by_name: BTreeMap<SkillId, Vec<Found>> = BTreeMap::new();
    // Sources may overlap.
    for copy in found.into_iter().filter(|copy| origins.insert(copy.origin.clone())) {
        by_name.entry(copy.name.clone()).or_default().push(copy);
    }

    let mut kept = Vec::new();
    for mut copies in by_name.into_values() {
        copies.sort_by(|a, b| {
            compare_versions(b.header.version.as_deref(), a.header.version.as_deref())
                .then_with(|| is_followed(b).cmp(&is_followed(a)))
                .then_with(|| (a.origin.len(), &a.origin).cmp(&(b.origin.len(), &b.origin)))
        });
        let (best_version, best_origin) = (copies[0].header.version.clone(), copies[0].origin.clone());
        let mut contents: HashMap<RevisionId, String> = HashMap::new();
        for copy in copies {
            let message = if compare_versions(copy.header.version.as_deref(), best_version.as_deref()).is_lt() {
                format!("version {} in {best_origin} outranks it", best_version.as_deref().unwrap_or_default())
            } else if let Some(twin) = contents.get(&copy.revision).filter(|_| !is_followed(&copy)) {
                format!("identical to {twin}")
            } else {
                contents.insert(copy.revision.clone(), copy.origin.clone());
                kept.push(copy);
                continue;
            };
            left_out.push(Problem { path: copy.origin, message });
        }
    }
    kept
}
