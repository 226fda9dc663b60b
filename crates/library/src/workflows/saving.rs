//! The one way that a workflow changes. It is the owner's alone, since a workflow's gates bind agents.

use std::path::Path;
use std::sync::Arc;

use skilltree_model::workflow::{Arrangement, Save, Whereabouts};
use skilltree_model::{Base, Error, Filing, Published, Result, RevisionId, SkillId, SkillState};

use super::Workflows;
use super::documents::{named_skills, workflow_bundle, workflow_document};
use crate::core::store::{ChangeKind, HistoryNote, Reader, SkillRecord, Store, Write, change, now};
use crate::core::{Core, HostFiles, LiveCatalog, Permit};
use crate::gate::{Screened, Sender, admit, new_skill, stage};
use crate::skills::Skills;
use crate::text::checked_message;
use crate::threads::blocking;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SavedFrom {
    Edit,
    /// The next import of a file may replace it.
    File,
}

/// Validates and saves workflows, and shows the owner whole runs.
#[derive(Clone)]
pub struct Designer {
    pub(super) owner: Permit,
    /// In the demo, the refusal.
    pub(super) host: Result<HostFiles>,
    pub(super) store: Arc<Store>,
    pub(super) catalog: LiveCatalog,
    pub(super) skills: Skills,
    pub(super) workflows: Workflows,
}

impl Designer {
    pub(crate) fn new(core: &Core, owner: &Permit, skills: Skills, workflows: Workflows) -> Self {
        Self {
            owner: owner.clone(),
            host: HostFiles::of(&core.config),
            store: core.store.clone(),
            catalog: core.catalog.clone(),
            skills,
            workflows,
        }
    }

    /// Creates or updates a workflow, valid or not. Of several different saves from one base, exactly one succeeds.
    pub async fn save_workflow(&self, save: Save) -> Result<Published> {
        self.save_from(SavedFrom::Edit, save).await
    }

    pub(crate) async fn save_from(&self, from: SavedFrom, mut save: Save) -> Result<Published> {
        if let Whereabouts::Project(folder) = &mut save.whereabouts {
            *folder = self.host.clone()?.project_folder(Path::new(folder))?;
        }
        let workflow = save.workflow.clone();
        let bundle = blocking(move || workflow_bundle(&workflow)).await?;
        // Checked again in the write. This time it keeps refused files out of the database.
        let (_, old) = workflow_to_save(&self.store, &save, &bundle.revision).await?;
        let (write, findings) = stage(&self.store, &self.owner, &bundle, old.as_ref()).await?;
        commit_workflow(write, from, save, (bundle.revision, Screened { sender: Sender::Owner, findings })).await
    }
}

/// `revision` is from the workflow's own history.
pub(crate) async fn restore_workflow(
    write: Write,
    current: &RevisionId,
    (revision, screened): (RevisionId, Screened),
    message: String,
) -> Result<Published> {
    write.caller.owner_permit("change a workflow")?;
    let save = Save {
        workflow: workflow_document(&write, &revision).await?,
        base: current.into(),
        message,
        ..Save::default()
    };
    commit_workflow(write, SavedFrom::Edit, save, (revision, screened)).await
}

/// The workflow that a save of `revision` updates, unless it creates one.
async fn workflow_to_save(
    reader: &Reader,
    save: &Save,
    revision: &RevisionId,
) -> Result<(SkillId, Option<SkillRecord>)> {
    let name = save.workflow.check_form()?;
    let old = match reader.skill(&name).await? {
        Some(skill) if !skill.summary.is_workflow => {
            let hint = "skills and workflows share their names, so give the workflow another";
            return Err(Error::invalid(format!("a skill is called `{name}` already"), hint));
        }
        None if save.base == Base::New => return Ok((name, None)),
        None => return Err(Error::not_found(format!("workflow `{name}`"), "to create it, expect `new`")),
        Some(old) => old,
    };
    let current = &old.summary.revision;
    let arrangement =
        Arrangement { layout: reader.workflow_layout(old.key).await?, project: old.summary.project.clone() };
    let is_in_place = match &save.whereabouts {
        Whereabouts::AsBefore => true,
        Whereabouts::Global => arrangement.project.is_none(),
        Whereabouts::Project(folder) => arrangement.project.as_ref() == Some(folder),
    };
    // A save whose answer was lost is sent again, and must not conflict with itself.
    if current == revision && is_in_place && save.layout.as_ref() == Some(&arrangement.layout) {
        return Ok((name, Some(old)));
    }
    save.base.check(&name, current)?;
    if save.base_arrangement.as_ref().is_some_and(|base| *base != arrangement) {
        return Err(Error::Stale { skill: name, base: current.short().to_owned(), current: current.clone() });
    }
    Ok((name, Some(old)))
}

async fn commit_workflow(
    write: Write,
    from: SavedFrom,
    save: Save,
    (revision, screened): (RevisionId, Screened),
) -> Result<Published> {
    let (name, old) = workflow_to_save(&write, &save, &revision).await?;
    let mut notes = Vec::new();
    let mut record = match &old {
        Some(old) => old.clone(),
        None => new_skill(&write, &name, &revision, &mut notes).await?,
    };
    (record.summary.is_workflow, record.summary.title) = (true, name.to_string());
    match &save.whereabouts {
        Whereabouts::AsBefore => {}
        Whereabouts::Global => record.summary.project = None,
        Whereabouts::Project(folder) => record.summary.project = Some(folder.clone()),
    }
    let skills = named_skills(&save.workflow);

    let changed = old.as_ref().is_none_or(|old| old.summary.revision != revision);
    if changed {
        file_beside(&write, &mut record, skills.first()).await?;
        (record.summary.revision, record.updated_at) = (revision.clone(), now());
        record.revision_number += 1;
        let verb = if old.is_some() { "Updated" } else { "Created" };
        let message = Some(checked_message(&save.message)?).filter(|message| !message.is_empty());
        let author = write.caller.signature();
        let entry = HistoryNote {
            author: &author,
            message: message.as_deref().unwrap_or(verb),
            is_import: from == SavedFrom::File,
        };
        notes.extend(admit(&write, old.as_ref(), &mut record, screened, entry).await?);
        write.put_workflow_skills(record.key, skills.into_iter().collect()).await?;
        write.record(Some(record.key), change(verb, format!("@ {}", revision.short()))).await?;
    } else if old.as_ref() != Some(&record) {
        let project = record.summary.project.as_deref().unwrap_or("every project");
        notes.push(format!("it now belongs to {project}"));
        write.put_skills(&[(record.clone(), ChangeKind::Record)]).await?;
        write.record(Some(record.key), change("Moved", format!("to {project}"))).await?;
    }
    if let Some(layout) = &save.layout {
        write.put_workflow_layout(record.key, layout).await?;
    }
    write.commit().await?;
    if record.summary.state != SkillState::Active {
        notes.push(format!("the workflow is {}, so agents do not get it", record.summary.state));
    }
    Ok(Published { id: name, revision, changed, notes })
}

/// Generated text says little of a workflow's subject, so it is filed where its first skill is.
async fn file_beside(reader: &Reader, workflow: &mut SkillRecord, first: Option<&SkillId>) -> Result<()> {
    // The place of a skill that the workflow's agents cannot see must not show through it.
    let is_seen = |SkillRecord { summary, .. }: &SkillRecord| {
        summary.state == SkillState::Active
            && (summary.project.is_none() || summary.project == workflow.summary.project)
    };
    if let Some(first) = first.filter(|_| workflow.summary.filing == Filing::Unfiled)
        && let Some(skill) = reader.skill(first).await?.filter(|it| it.summary.filing != Filing::Unfiled)
        && is_seen(&skill)
    {
        workflow.summary.place(skill.summary.placement(), Filing::Automatic);
    }
    Ok(())
}
