//! The example skills that are built into the binary.

use std::sync::Arc;

use include_dir::{Dir, DirEntry, include_dir};
use skilltree_bundle::{Bundle, Curation};
use skilltree_model::{BundlePath, Filing, Result, SkillId, SkillState};

use super::ImportOptions;
use super::found::{Found, SourceRules};
use super::plan::Plan;
use crate::core::store::{EXAMPLES_SOURCE, ExampleState, SkillRecord, Staging, Store, Write, change};
use crate::core::{Core, LiveCatalog, Permit};

static EXAMPLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../examples/skills");

/// Shows or archives the built-in examples.
#[derive(Clone)]
pub struct Examples {
    owner: Permit,
    store: Arc<Store>,
    catalog: LiveCatalog,
}

impl Examples {
    pub(crate) fn new(core: &Core, owner: &Permit) -> Self {
        Self { owner: owner.clone(), store: core.store.clone(), catalog: core.catalog.clone() }
    }

    /// Shows the examples as this build has them, or archives them. Returns their ids.
    pub async fn set_examples(&self, shown: bool) -> Result<Vec<SkillId>> {
        let found = if shown { self.stage_examples().await? } else { Vec::new() };
        let write = self.store.write(&self.owner).await?;
        let catalog = self.catalog.current().await?;
        let lineages = write.lineages().await?;
        let mut plan = Plan::new(&catalog, &lineages, found, &ImportOptions::default(), None);
        let state = if shown { SkillState::Active } else { SkillState::Archived };
        let mut ids = plan.set_state_of_examples(state, |_| true);
        ids.extend(plan.report.added.clone());
        plan.pass_gate(&write, &Default::default()).await?;
        plan.apply(&write).await?;
        write.set_examples(ExampleState::Settled).await?;
        write.record(None, change(if shown { "Showed" } else { "Archived" }, "the examples")).await?;
        write.commit().await?;
        Ok(ids)
    }

    /// Archives the examples that the owner has not touched, as the first import does.
    pub async fn retire_examples(&self) -> Result<()> {
        let write = self.store.write(&self.owner).await?;
        if write.examples().await? == ExampleState::ShownUntilFirstImport {
            let (catalog, lineages) = (self.catalog.current().await?, write.lineages().await?);
            let mut plan = Plan::new(&catalog, &lineages, Vec::new(), &ImportOptions::default(), None);
            plan.set_state_of_examples(SkillState::Archived, untouched_examples(&write).await?);
            plan.apply(&write).await?;
            write.set_examples(ExampleState::Settled).await?;
            write.commit().await?;
        }
        Ok(())
    }

    pub(crate) async fn seed_examples(&self) -> Result<()> {
        let found = self.stage_examples().await?;
        let write = self.store.write(&self.owner).await?;
        // Another process that started at the same moment may have been first.
        if write.examples().await? == ExampleState::NotAdded {
            let catalog = self.catalog.current().await?;
            let lineages = write.lineages().await?;
            let plan = Plan::new(&catalog, &lineages, found, &ImportOptions::default(), None);
            plan.apply(&write).await?;
            write.set_examples(ExampleState::ShownUntilFirstImport).await?;
            write.commit().await?;
        }
        Ok(())
    }

    async fn stage_examples(&self) -> Result<Vec<Found>> {
        let mut staging = Staging::new(&self.store);
        let rules = Arc::new(SourceRules { source: EXAMPLES_SOURCE.to_owned(), ..SourceRules::default() });
        let mut found = Vec::new();
        for folder in EXAMPLES.dirs() {
            let name = folder.path().to_string_lossy();
            let mut files = Vec::new();
            collect_files(folder, "", &mut files)?;
            let bundle = Bundle::from_files(&format!("{EXAMPLES_SOURCE}/{name}"), &name, files)?;
            staging.add(&bundle).await?.map_err(|cause| skilltree_model::Error::file(folder.path(), cause))?;
            found.push(Found::new(rules.clone(), bundle, Curation::default(), None));
        }
        staging.flush().await?;
        Ok(found)
    }
}

/// Tells the examples that the owner has neither changed nor referred to.
pub(super) async fn untouched_examples(write: &Write) -> Result<impl Fn(&SkillRecord) -> bool + use<>> {
    let mut referenced = write.referenced_skills().await?;
    referenced.extend(write.example_tasks().await?.iter().map(|example| example.skill));
    referenced.extend(write.trigger_tests().await?.iter().map(|test| test.skill));
    Ok(move |skill: &SkillRecord| {
        let is_edited =
            skill.revision_number > 1 || skill.summary.filing == Filing::Owner || !skill.routing_notes.is_empty();
        !is_edited && !referenced.contains(&skill.key)
    })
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
