//! The import that keeps a mirror equal to its folder.

use std::fs;

use serde::{Deserialize, Serialize};
use skilltree_bundle::Source;
use skilltree_model::{Error, Problem, Result, SkillState};

use super::mirror::tool_name;
use super::plan::Plan;
use super::reading::{SourceReader, SourceToRead};
use super::watch::fingerprint;
use super::{ImportOptions, Imports};
use crate::core::store::ExampleState;
use crate::file_lock::FileLock;
use crate::threads::blocking;

/// What the last import saw, which saves reading a folder that has not changed since.
#[derive(Default, Serialize, Deserialize)]
struct Stamp {
    /// The library's id and the folder's fingerprint.
    state: (String, u64),
    problems: Vec<Problem>,
}

pub(crate) struct Refreshed {
    pub problems: Vec<Problem>,
    /// Those that the last import did not have.
    pub new_problems: Vec<Problem>,
}

impl Imports {
    pub(crate) async fn refresh_mirror(&self) -> Result<Refreshed> {
        let root = self.mirrored.clone();
        let root = root.ok_or_else(|| Error::invalid("this library mirrors no folder", "import the folder instead"))?;
        // Held from reading to committing, so that an older reading never replaces a newer.
        let _turn = FileLock::acquire(self.data_dir.join("mirror.lock")).await?;
        let path = self.data_dir.join("mirror.json");
        let last: Stamp = fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        let source = Source::Path(root.clone());
        let state = (self.library_id.clone(), blocking(move || fingerprint(&source)).await);
        if state == last.state {
            return Ok(Refreshed { problems: last.problems, new_problems: Vec::new() });
        }

        // Emptied first, so that a process killed halfway leaves no stamp that is untrue.
        fs::write(&path, "").map_err(|cause| Error::file(&path, cause))?;
        let problems =
            self.import_mirror(SourceToRead::new(root.display().to_string(), Ok(Source::Path(root)))).await?;
        let stamp = Stamp { state, problems };
        let json = serde_json::to_vec(&stamp).map_err(|cause| Error::file(&path, cause))?;
        fs::write(&path, json).map_err(|cause| Error::file(&path, cause))?;
        let is_new = |problem: &&Problem| last.problems.binary_search(problem).is_err();
        Ok(Refreshed {
            new_problems: stamp.problems.iter().filter(is_new).cloned().collect(),
            problems: stamp.problems,
        })
    }

    /// Returns the problems, sorted.
    async fn import_mirror(&self, folder: SourceToRead) -> Result<Vec<Problem>> {
        let options = ImportOptions::default();
        let mut staged = SourceReader::new(self, &options, None, &|_| {}).await?.stage(vec![folder]).await?;
        // A mirror has no owner to approve anything. So what an export holds is left out, and findings are only told.
        let held = staged.found.extract_if(.., |copy| copy.offer.exported_as == Some(SkillState::Held));
        let message =
            "not served, since it was held for review when it was exported; move it out once you have read it";
        staged.problems.extend(held.map(|copy| Problem { path: copy.origin, message: message.to_owned() }));
        for copy in &staged.found {
            let findings =
                staged.screenings.get(&copy.offer.revision).into_iter().flat_map(|screened| &screened.findings);
            let told =
                findings.map(|it| Problem { path: copy.origin.clone(), message: format!("a serious finding: {it}") });
            staged.problems.extend(told);
        }

        let write = self.store.write(&self.owner).await?;
        let catalog = self.catalog.current().await?;
        let (nothing, no_lineages) = Default::default();
        let first_import = Plan::new(&nothing, &no_lineages, staged.found, &options, None);
        let renamed = first_import.skills().filter_map(|skill| {
            let (id, tool) = (&skill.summary.id, tool_name(&skill.summary.id));
            let message = format!("the name is too long for a tool, so its tool is `{tool}`");
            (tool != id.as_str()).then(|| Problem { path: skill.origin.clone(), message })
        });
        let report = &first_import.report;
        let mut problems: Vec<Problem> =
            renamed.chain(staged.problems).chain(report.problems.iter().chain(&report.duplicates).cloned()).collect();
        problems.sort();
        problems.dedup();

        let plan = first_import.in_place_of(&catalog);
        if plan.changes_skills() || write.examples().await? == ExampleState::NotAdded {
            // Or else the owner would add the examples by opening the mirror to read its activity.
            write.set_examples(ExampleState::Settled).await?;
            plan.apply(&write).await?;
            write.commit().await?;
        }
        Ok(problems)
    }
}
