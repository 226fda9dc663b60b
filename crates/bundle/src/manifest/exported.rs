//! What only a `sources.json` that `skilltree export` wrote says, so that it imports back to the same tree.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use skilltree_model::{Filing, Placement, SkillState};

use super::format::Manifest;
use crate::discovery::Discovery;
use crate::folder::children;
use crate::listing::Content;

pub const EXPORT_MANIFEST: &str = "sources.json";
/// The folder of the active skills.
pub const EXPORT_SKILLS: &str = "skills";

/// An entry's `skilltree` field. None of it can offer a skill to more agents than a plain entry does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Standing {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filing: Option<Filing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<SkillState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// Only where the name does not follow from the id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch_name: Option<String>,
}

impl Standing {
    /// The ids and names that it gives to a placement's category and branch.
    pub fn names(&self, placement: &Placement) -> impl Iterator<Item = (String, String)> {
        let named = [(placement.category.clone(), &self.category_name), (placement.branch_id(), &self.branch_name)];
        let tidy = |name: &str| crate::header::filled(&skilltree_model::shorten(name, 128));
        named.into_iter().filter_map(move |(id, name)| Some((id, tidy(name.as_deref()?)?)))
    }
}

/// Whether importing this folder means importing its manifest.
pub(crate) fn is_export(folder: &Path) -> bool {
    let manifest = folder.join(EXPORT_MANIFEST);
    let start = manifest.is_file().then(|| Content::Disk(manifest).read_up_to(128).ok()).flatten();
    start.is_some_and(|start| String::from_utf8_lossy(&start).contains("\"exportedBy\""))
}

/// Someone may have added a skill to the export's folder since.
pub(super) fn report_unlisted(manifest: &Manifest, file: &Path, found: &mut Discovery) {
    let listed: HashSet<&Path> = manifest.skills.iter().filter_map(|entry| entry.root.as_deref()).collect();
    for child in children(&file.with_file_name(EXPORT_SKILLS)).unwrap_or_default() {
        let root = Path::new(EXPORT_SKILLS).join(&child.name);
        if !listed.contains(root.as_path()) {
            let message = "not imported, since sources.json does not list it; import it by itself";
            found.report(&file.with_file_name("").join(root), message);
        }
    }
}
