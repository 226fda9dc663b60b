//! What a source says about a skill, outside that skill's files.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use skilltree_model::{Filing, Provenance, RevisionId, Scope, SkillState, SkillSummary, shorten};

use crate::header::non_empty_line;

#[derive(Clone, Debug, Default, Hash)]
pub struct Curation {
    pub category: Option<String>,
    pub branch: Option<String>,
    pub scope: Option<Scope>,
    pub routing_notes: String,
    pub provenance: Provenance,
    pub standing: Option<Box<ExportedState>>,
}

/// The `skilltree` field of an entry in an export's manifest.
///
/// None of it can offer a skill to more agents than a plain entry does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExportedState {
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

impl ExportedState {
    /// Gives it to a new skill, and adds its category's and branch's names by id. The project is the import's to set.
    pub fn apply(&self, skill: &mut SkillSummary, names: &mut BTreeMap<String, String>) {
        skill.filing = self.filing.unwrap_or(skill.filing);
        skill.state = self.state.filter(|state| *state != SkillState::Active).unwrap_or(skill.state);
        let named = [(skill.category.clone(), &self.category_name), (skill.placement().branch_id(), &self.branch_name)];
        names.extend(
            named.into_iter().filter_map(|(id, name)| Some((id, non_empty_line(&shorten(name.as_ref()?, 128))?))),
        );
    }
}
