//! What only a `sources.json` that `skilltree export` wrote says, so that it imports back to the same tree.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use skilltree_model::{Error, Result, Scope, SkillId};

use super::format::{Manifest, read};
use crate::curation::ExportedState;
use crate::discovery::Discovery;
use crate::folder::children;
use crate::member::Content;

pub const EXPORT_MANIFEST: &str = "sources.json";
/// The folder of the active skills.
pub const EXPORT_SKILLS: &str = "skills";

/// What stands beside a workflow's own file.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExportedWorkflow {
    pub id: SkillId,
    pub category: String,
    pub branch: String,
    pub scope: Scope,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub routing_notes: String,
    pub skilltree: ExportedState,
}

/// None unless the manifest is an export's.
pub fn exported_workflows(file: &Path) -> Result<Vec<ExportedWorkflow>> {
    // One that cannot be read is reported with its skills.
    let Some(manifest) = read(file).ok().filter(|it| !it.exported_by.is_null() && !it.workflows.is_null()) else {
        return Ok(Vec::new());
    };
    serde_json::from_value(manifest.workflows)
        .map_err(|cause| Error::invalid(format!("its list of workflows cannot be read: {cause}"), "export them again"))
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
