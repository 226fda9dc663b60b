//! The example skills that are built into the binary.

use std::sync::Arc;

use include_dir::{Dir, DirEntry, include_dir};
use skilltree_bundle::{Bundle, Curation};
use skilltree_model::{BundlePath, Result, SkillId, SkillState};

use crate::activity::change;
use crate::import::{Found, ImportOptions, Plan, Terms};
use crate::store::{SkillRecord, Staging};
use crate::{Caller, Library};

static EXAMPLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../examples/skills");

/// The source of every example. No real source has this name, since those are absolute paths.
pub const SOURCE: &str = "built-in";

// What has become of a library's examples.
pub const NOT_SEEDED: &str = "not seeded";
pub const SHOWN_UNTIL_FIRST_IMPORT: &str = "shown until the first import";
pub const SETTLED: &str = "settled";

impl SkillRecord {
    pub(crate) fn is_example(&self) -> bool {
        self.source == SOURCE
    }
}

impl Library {
    /// Shows the examples as this build has them, or archives them. Returns their ids.
    pub async fn set_examples(&self, caller: &Caller, shown: bool) -> Result<Vec<SkillId>> {
        caller.require_owner("switch the examples")?;
        let found = if shown { self.stage_examples().await? } else { Vec::new() };
        let mut write = self.store().write().await?;
        let catalog = self.latest_catalog().await?;
        let lineages = self.store().lineages().await?;
        let mut plan = Plan::new(&catalog, &lineages, found, &ImportOptions::default(), None);
        let state = if shown { SkillState::Active } else { SkillState::Archived };
        let mut ids = plan.set_state_of_examples(state, |_| true);
        ids.extend(plan.report.added.clone());
        plan.pass_gate(self, &Default::default()).await?;
        plan.apply(&mut write, caller).await?;
        write.set_examples(SETTLED).await?;
        write.record(caller, None, change(if shown { "Showed" } else { "Archived" }, "the examples")).await?;
        write.commit().await?;
        Ok(ids)
    }

    pub(crate) async fn seed_examples(&self) -> Result<()> {
        let found = self.stage_examples().await?;
        let mut write = self.store().write().await?;
        // Another process that started at the same moment may have been first.
        if write.examples().await? == NOT_SEEDED {
            let catalog = self.latest_catalog().await?;
            let lineages = self.store().lineages().await?;
            let plan = Plan::new(&catalog, &lineages, found, &ImportOptions::default(), None);
            plan.apply(&mut write, &Caller::owner()).await?;
            write.set_examples(SHOWN_UNTIL_FIRST_IMPORT).await?;
            write.commit().await?;
        }
        Ok(())
    }

    async fn stage_examples(&self) -> Result<Vec<Found>> {
        let mut staging = Staging::new(self.store());
        let terms = Arc::new(Terms { source: SOURCE.to_owned(), ..Terms::default() });
        let mut found = Vec::new();
        for folder in EXAMPLES.dirs() {
            let name = folder.path().to_string_lossy();
            let mut files = Vec::new();
            collect_files(folder, "", &mut files)?;
            let bundle = Bundle::from_files(&format!("{SOURCE}/{name}"), &name, files)?;
            staging.add(&bundle).await?.map_err(|cause| skilltree_model::Error::file(folder.path(), cause))?;
            found.push(Found::new(terms.clone(), bundle, Curation::default(), None));
        }
        staging.flush().await?;
        Ok(found)
    }
}

fn collect_files(folder: &Dir<'_>, prefix: &str, files: &mut Vec<(BundlePath, Vec<u8>, bool)>) -> Result<()> {
    for entry in folder.entries() {
        let path = format!("{prefix}{}", entry.path().file_name().unwrap_or_default().to_string_lossy());
        match entry {
            DirEntry::Dir(folder) => collect_files(folder, &format!("{path}/"), files)?,
            // Modes are not compiled in, and a Windows checkout has none.
            DirEntry::File(file) => {
                files.push((path.try_into()?, file.contents().to_vec(), file.contents().starts_with(b"#!")));
            }
        }
    }
    Ok(())
}
