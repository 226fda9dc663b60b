//! What only a `sources.json` that `skilltree export` wrote says, so that it imports back to the same tree.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use skilltree_model::{Error, Filing, Result, RevisionId, Scope, SkillId, SkillState, SkillSummary, shorten};

use super::format::Manifest;
use crate::discovery::Discovery;
use crate::folder::children;
use crate::header::filled;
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
    /// The skill's earlier revisions that the export has, since its workflows pin them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pinned: Vec<RevisionId>,
}

impl Standing {
    /// Gives it to a new skill, and adds its category's and branch's names by id. The project is the import's to set.
    pub fn apply(&self, skill: &mut SkillSummary, names: &mut BTreeMap<String, String>) {
        skill.filing = self.filing.unwrap_or(skill.filing);
        skill.state = self.state.filter(|state| *state != SkillState::Active).unwrap_or(skill.state);
        let named = [(skill.category.clone(), &self.category_name), (skill.placement().branch_id(), &self.branch_name)];
        names.extend(named.into_iter().filter_map(|(id, name)| Some((id, filled(&shorten(name.as_ref()?, 128))?))));
    }
}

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
    pub skilltree: Standing,
}

/// None unless the manifest is an export's.
pub fn exported_workflows(file: &Path) -> Result<Vec<ExportedWorkflow>> {
    // One that cannot be read is reported with its skills.
    let Some(manifest) = super::read(file).ok().filter(|it| !it.exported_by.is_null() && !it.workflows.is_null())
    else {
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
