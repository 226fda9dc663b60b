//! Leaving: the library as plain folders, and a manifest that imports back to the same tree.

pub(crate) mod layout;
mod recovery;
mod workflows;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use skilltree_bundle::package::{flush, read_header, unpack_unflushed};
use skilltree_bundle::{EXPORT_MANIFEST, EXPORT_SKILLS, ExportedState};
use skilltree_model::{
    Error, FileInfo, ImportProgress, Problem, ProgressStage, Provenance, Result, RevisionId, SkillId, SkillState,
    limits, taxonomy,
};

use self::layout::HELD;
pub(crate) use self::recovery::{Recovery, SkillOrigin, own_recovery};
use self::workflows::Pins;
use crate::core::store::sources::Lineage;
use crate::core::store::{SkillRecord, Store};
use crate::core::{Catalog, Core, LiveCatalog};
use crate::file_lock::create_private_folder;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Exported {
    pub folder: String,
    pub skills: Vec<SkillId>,
    /// Those of the skills that wait for review.
    pub held: Vec<SkillId>,
    pub workflows: Vec<SkillId>,
    /// Left out.
    pub archived: Vec<SkillId>,
    /// What else only a backup keeps.
    pub left_out: &'static str,
    pub problems: Vec<Problem>,
}

/// Writes the library out as plain folders.
#[derive(Clone)]
pub struct Exports {
    store: Arc<Store>,
    catalog: LiveCatalog,
}

impl Exports {
    pub(crate) fn new(core: &Core) -> Self {
        Self { store: core.store.clone(), catalog: core.catalog.clone() }
    }

    /// Writes each skill's current revision below a new or empty folder. One that cannot be read is reported.
    pub async fn export(&self, folder: &Path, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<Exported> {
        claim(folder)?;
        let catalog = self.catalog.current().await?;
        let mut exported = Exported {
            folder: folder.display().to_string(),
            left_out: "earlier revisions that no workflow pins, proposals, example tasks, profiles, bundles, keys, canvas layouts, runs and activity",
            ..Exported::default()
        };
        let (mut skills, mut workflows) = (Vec::new(), Vec::new());
        let (mut pins, mut tied, mut lineages) = (Pins::new(), Vec::new(), self.store.lineages().await?);
        // Workflows come first, since they say which earlier revisions of the skills to keep.
        let (flows, plain): (Vec<_>, Vec<_>) = catalog.all().partition(|skill| skill.summary.is_workflow);
        for (done, skill) in flows.into_iter().chain(plain).enumerate() {
            progress(ImportProgress { stage: ProgressStage::Writing, done, total: catalog.len() });
            let id = &skill.summary.id;
            if skill.summary.state == SkillState::Archived {
                exported.archived.push(id.clone());
                continue;
            }
            let written = match skill.summary.is_workflow {
                true => self.export_workflow(skill, &catalog, folder, &mut pins).await.map(|entry| {
                    workflows.push(json!(entry).to_string());
                    &mut exported.workflows
                }),
                false => self
                    .export_skill(
                        skill,
                        lineages.remove(&skill.key),
                        &catalog,
                        folder,
                        pins.remove(&skill.key).unwrap_or_default(),
                    )
                    .await
                    .map(|entry| {
                        skills.push(entry.to_string());
                        exported.held.extend((skill.summary.state == SkillState::Held).then(|| id.clone()));
                        &mut exported.skills
                    }),
            };
            match written {
                Ok(list) => {
                    list.push(id.clone());
                    tied.push(&**skill);
                }
                // The next would fail in the same way.
                Err(error @ Error::File { .. }) => return Err(error),
                Err(error) => exported.problems.push(Problem { path: id.to_string(), message: error.to_string() }),
            }
        }
        exported.archived.sort();
        if let Err(error) = self.export_recovery(tied, folder).await {
            exported.problems.push(Problem { path: layout::RECOVERY.to_owned(), message: error.to_string() });
        }

        flush(folder)?;
        // Last, so that an export which has it is complete.
        let manifest = format!(
            "{{\n  \"exportedBy\": \"Skilltree {}\",\n  \"skills\": {},\n  \"workflows\": {}\n}}\n",
            env!("CARGO_PKG_VERSION"),
            json_list(&skills),
            json_list(&workflows),
        );
        if manifest.len() as u64 > limits::MANIFEST_BYTES {
            let message = "it is too large to import in one piece; split its list of skills first".to_owned();
            exported.problems.push(Problem { path: EXPORT_MANIFEST.to_owned(), message });
        }
        write_new(&folder.join(EXPORT_MANIFEST), manifest.as_bytes())?;
        Ok(exported)
    }

    /// Returns its entry in the manifest.
    async fn export_skill(
        &self,
        skill: &SkillRecord,
        lineage: Option<Lineage>,
        catalog: &Catalog,
        folder: &Path,
        pinned: BTreeSet<RevisionId>,
    ) -> Result<Value> {
        let (store, summary) = (&self.store, &skill.summary);
        let is_held = summary.state == SkillState::Held;
        let root = format!("{}/{}", if is_held { HELD } else { EXPORT_SKILLS }, summary.id);
        let revision = store.revision(&summary.revision).await?;
        let read =
            async |file: &FileInfo, offset| Ok(store.read_piece_given(&revision.instructions, file, offset).await?);
        unpack_unflushed(&summary.revision, &revision.files, &folder.join(&root), read).await?;
        for earlier in &pinned {
            let place = folder.join(layout::pinned(&summary.id, earlier));
            unpack_unflushed(earlier, &store.manifest(earlier).await?, &place, read).await?;
        }

        let declared = read_header(revision.instructions.as_bytes(), summary.id.as_str()).ok().map(|read| read.1);
        let Provenance { path_aliases, dependencies, recorded, .. } =
            lineage.map(|lineage| lineage.provenance).unwrap_or_default();
        let entry_file = revision
            .files
            .iter()
            .map(|file| &file.path)
            .find(|path| path.is_instructions() && path.as_str() != "SKILL.md");
        let mut entry = json!({
            "id": summary.id,
            "title": summary.title,
            "description": declared.is_none_or(|it| it.description != summary.description).then_some(&summary.description),
            "category": summary.category,
            "branch": summary.branch,
            "scope": summary.scope,
            "root": root,
            "entryFile": entry_file,
            "routingNotes": (!skill.routing_notes.is_empty()).then_some(&skill.routing_notes),
            "pathAliases": (!path_aliases.is_empty()).then_some(path_aliases),
            "dependencies": (!dependencies.is_empty()).then_some(dependencies),
            "provenance": recorded,
            "skilltree": ExportedState { pinned: pinned.into_iter().collect(), ..standing(skill, catalog) },
        });
        if let Value::Object(fields) = &mut entry {
            fields.retain(|_, value| !value.is_null());
        }
        Ok(entry)
    }
}

fn standing(skill: &SkillRecord, catalog: &Catalog) -> ExportedState {
    let summary = &skill.summary;
    let own_name = |id: &str| Some(catalog.subject_name(id)).filter(|name| *name != taxonomy::default_name(id));
    ExportedState {
        filing: Some(summary.filing),
        state: Some(summary.state).filter(|state| *state != SkillState::Active),
        project: summary.project.clone(),
        category_name: own_name(&summary.category),
        branch_name: own_name(&summary.placement().branch_id()),
        pinned: Vec::new(),
    }
}

/// An entry to a line, so that a large library's manifest stays small and can be compared.
fn json_list(entries: &[String]) -> String {
    if entries.is_empty() { "[]".to_owned() } else { format!("[\n    {}\n  ]", entries.join(",\n    ")) }
}

fn claim(folder: &Path) -> Result<()> {
    let first = create_private_folder(folder).and_then(|()| Ok(fs::read_dir(folder)?.next()));
    match first.map_err(|cause| Error::file(folder, cause))? {
        None => Ok(()),
        Some(_) => Err(Error::invalid(
            format!("{} is not empty", folder.display()),
            "name a new or empty folder; an export never overwrites",
        )),
    }
}

fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        fs::create_dir_all(path.with_file_name(""))?;
        let mut file = File::create_new(path)?;
        file.write_all(bytes)?;
        file.sync_all()
    };
    write().map_err(|cause| Error::file(path, cause))
}
