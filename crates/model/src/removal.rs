//! Removing skills for good.

use serde::{Deserialize, Serialize};

use crate::{Name, SkillId, SyncedCopy, count_of};

/// What removing one skill affects.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Removal {
    pub id: SkillId,
    pub revisions: usize,
    /// These have it as a step, and cannot run without it.
    pub workflows: Vec<SkillId>,
    /// These grant it by name, themselves or through a bundle.
    pub profiles: Vec<Name>,
    pub bundles: Vec<Name>,
    /// The copies that Skilltree installed. Each is deleted, unless it has advice, as one that was edited has.
    pub copies: Vec<SyncedCopy>,
    /// The folder that it was imported from, which is never touched.
    pub original: Option<String>,
}

impl Removal {
    /// One sentence for each thing that it affects.
    pub fn effects(&self) -> Vec<String> {
        fn list(start: &str, names: &[impl ToString]) -> Option<String> {
            let names: Vec<String> = names.iter().map(|name| format!("`{}`", name.to_string())).collect();
            (!names.is_empty()).then(|| format!("{start}: {}.", names.join(", ")))
        }
        let copy = |copy: &SyncedCopy| match (copy.path.as_ref()?, &copy.advice) {
            (path, None) => Some(format!("The installed copy {path} is deleted.")),
            (path, Some(_)) => Some(format!("The copy {path} stays, because it was changed after it was installed.")),
        };
        let sentences = [
            Some(format!("Its history of {} and its activity are deleted.", count_of(self.revisions, "revision"))),
            list("These workflows can no longer run", &self.workflows),
            list("It is taken out of these bundles", &self.bundles),
            list("These profiles no longer grant it", &self.profiles),
            self.original.as_ref().map(|path| format!("Its original, {path}, stays, and is not imported again.")),
        ];
        sentences.into_iter().flatten().chain(self.copies.iter().filter_map(copy)).collect()
    }
}
