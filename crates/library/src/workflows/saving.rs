//! The one way that a workflow changes. It is the owner's alone, since a workflow's gates bind agents.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use skilltree_bundle::Bundle;
use skilltree_bundle::package::{Package, PackageFile};
use skilltree_model::workflow::{FILE_NAME, Node, PackageText, Save, Whereabouts, Workflow};
use skilltree_model::{
    Base, BundlePath, Error, Filing, Published, Result, RevisionId, SkillId, SkillState, limits, shorten,
};

use crate::activity::change;
use crate::import::project_folder;
use crate::revisions::{Arrival, Sender, checked_message};
use crate::store::{SkillKey, SkillRecord, Touch, Write, now};
use crate::{Caller, Library, blocking};

/// Begins the history's message for a revision that came from a file or an export.
const IMPORTED: &str = "Imported";

impl Library {
    /// Creates or updates a workflow, valid or not. Of several saves from one base, exactly one succeeds.
    pub async fn save_workflow(&self, caller: &Caller, save: Save) -> Result<Published> {
        caller.require_owner("change a workflow")?;
        let workflow = save.workflow.clone();
        let bundle = blocking(move || Self::workflow_bundle(&workflow)).await?;
        // Checked again in the write. This time it keeps refused files out of the database.
        let (_, old) = self.workflow_to_save(&save).await?;
        let (write, findings) = self.stage(&bundle, old.as_ref()).await?;
        self.commit_workflow(write, caller, save, (bundle.revision, Arrival { sender: Sender::Owner, findings })).await
    }

    /// The files that a workflow is kept as.
    pub(crate) fn workflow_bundle(workflow: &Workflow) -> Result<Bundle> {
        let PackageText { instructions, json } = workflow.package()?;
        let file = |path, text: String| PackageFile { path, bytes: text.into_bytes(), executable: false };
        let files = vec![file(BundlePath::instructions(), instructions), file(FILE_NAME.parse()?, json)];
        Ok(Package::from_files(&workflow.name, files)?.bundle)
    }

    /// Notes which skills these workflows name, each at the revision that an import has given it.
    pub(crate) async fn link_workflows(&self, write: &mut Write, workflows: Vec<(SkillKey, RevisionId)>) -> Result<()> {
        for (key, revision) in workflows {
            let skills = named_skills(&self.workflow_document(&revision).await?);
            write.put_workflow_skills(key, skills.into_iter().collect()).await?;
        }
        Ok(())
    }

    /// Saves a file of this machine, or of a folder its `workflow.json`.
    ///
    /// Without a `base`, it follows an earlier import, but never replaces an edit that was made in Skilltree.
    pub async fn import_workflow(
        &self,
        caller: &Caller,
        path: &Path,
        whereabouts: Whereabouts,
        base: Option<Base>,
    ) -> Result<Published> {
        caller.require_owner("import a workflow")?;
        let path = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        let file_name = shorten(&path.file_name().unwrap_or_default().to_string_lossy(), 200);
        let workflow = blocking(move || Self::read_workflow(&path)).await?;
        let base = match base {
            Some(base) => base,
            None => self.base_of_import(&workflow, &whereabouts).await?,
        };
        let message = format!("{IMPORTED} from {file_name}");
        self.save_workflow(caller, Save { workflow, base, whereabouts, layout: None, message }).await
    }

    /// `revision` is from the workflow's own history.
    pub(crate) async fn restore_workflow(
        &self,
        write: Write,
        caller: &Caller,
        current: &RevisionId,
        (revision, arrival): (RevisionId, Arrival),
        message: String,
    ) -> Result<Published> {
        caller.require_owner("change a workflow")?;
        let save = Save {
            workflow: self.workflow_document(&revision).await?,
            base: current.into(),
            message,
            ..Save::default()
        };
        self.commit_workflow(write, caller, save, (revision, arrival)).await
    }

    async fn base_of_import(&self, workflow: &Workflow, whereabouts: &Whereabouts) -> Result<Base> {
        let name = workflow.check_form()?;
        let Some(old) = self.store().skill(&name).await?.filter(|old| old.summary.is_workflow) else {
            return Ok(Base::New);
        };
        let current = &old.summary.revision;
        let refuse = |cause: String| {
            let hint = format!("choose another name, or replace it with `--expect {}`", current.short());
            Err(Error::invalid(cause, hint))
        };
        if let (Some(own), Whereabouts::Project(folder)) = (&old.summary.project, whereabouts)
            && *own != project_folder(Path::new(folder))?
        {
            return refuse(format!("a workflow `{name}` belongs to the project {own}"));
        }
        let was_imported =
            self.store().history(old.key).await?.first().is_some_and(|it| it.message.starts_with(IMPORTED));
        if !was_imported && self.workflow_document(current).await? != *workflow {
            return refuse(format!("`{name}` was last changed in Skilltree, and the file differs from it"));
        }
        Ok(current.into())
    }

    /// The workflow that a save updates, unless it creates one.
    async fn workflow_to_save(&self, save: &Save) -> Result<(SkillId, Option<SkillRecord>)> {
        let name = save.workflow.check_form()?;
        let old = match self.store().skill(&name).await? {
            Some(skill) if !skill.summary.is_workflow => {
                let hint = "skills and workflows share their names, so give the workflow another";
                return Err(Error::invalid(format!("a skill is called `{name}` already"), hint));
            }
            None if save.base == Base::New => return Ok((name, None)),
            None => return Err(Error::not_found(format!("workflow `{name}`"), "to create it, expect `new`")),
            Some(old) => old,
        };
        save.base.check(&name, &old.summary.revision)?;
        Ok((name, Some(old)))
    }

    async fn commit_workflow(
        &self,
        mut write: Write,
        caller: &Caller,
        save: Save,
        (revision, arrival): (RevisionId, Arrival),
    ) -> Result<Published> {
        let (name, old) = self.workflow_to_save(&save).await?;
        let mut notes = Vec::new();
        let mut record = match &old {
            Some(old) => old.clone(),
            None => self.new_skill(&mut write, caller, &name, &revision, &mut notes).await?,
        };
        (record.summary.is_workflow, record.summary.title) = (true, name.to_string());
        match &save.whereabouts {
            Whereabouts::AsBefore => {}
            Whereabouts::Global => record.summary.project = None,
            Whereabouts::Project(folder) => record.summary.project = Some(project_folder(Path::new(folder))?),
        }
        let skills = named_skills(&save.workflow);

        let changed = old.as_ref().is_none_or(|old| old.summary.revision != revision);
        if changed {
            self.file_beside(&mut record, skills.first()).await?;
            (record.summary.revision, record.updated_at) = (revision.clone(), now());
            record.revision_number += 1;
            let verb = if old.is_some() { "Updated" } else { "Created" };
            let message = Some(checked_message(&save.message)?).filter(|message| !message.is_empty());
            let author = caller.signature();
            let entry = (&*author, message.as_deref().unwrap_or(verb));
            notes.extend(self.admit(&mut write, old.as_ref(), &mut record, arrival, entry).await?);
            write.put_workflow_skills(record.key, skills.into_iter().collect()).await?;
            write.record(caller, Some(record.key), change(verb, format!("@ {}", revision.short()))).await?;
        } else if old.as_ref() != Some(&record) {
            let project = record.summary.project.as_deref().unwrap_or("every project");
            notes.push(format!("it now belongs to {project}"));
            write.put_skills(&[(record.clone(), Touch::Record)]).await?;
            write.record(caller, Some(record.key), change("Moved", format!("to {project}"))).await?;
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
    async fn file_beside(&self, workflow: &mut SkillRecord, first: Option<&SkillId>) -> Result<()> {
        // The place of a skill that the workflow's agents cannot see must not show through it.
        let is_seen = |SkillRecord { summary, .. }: &SkillRecord| {
            summary.state == SkillState::Active
                && (summary.project.is_none() || summary.project == workflow.summary.project)
        };
        if let Some(first) = first.filter(|_| workflow.summary.filing == Filing::Unfiled)
            && let Some(skill) = self.store().skill(first).await?.filter(|it| it.summary.filing != Filing::Unfiled)
            && is_seen(&skill)
        {
            workflow.summary.place(skill.summary.placement(), Filing::Automatic);
        }
        Ok(())
    }

    pub(crate) fn read_workflow(path: &Path) -> Result<Workflow> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(limits::WORKFLOW_BYTES + 1).read_to_end(&mut bytes));
        if read.map_err(|cause| Error::file(path, cause))? as u64 > limits::WORKFLOW_BYTES {
            return Err(Error::too_large(path.display().to_string(), "4 MiB"));
        }
        let not_text = |_| Error::invalid(format!("{} is not UTF-8 text", path.display()), "save it as UTF-8");
        Workflow::parse(&skilltree_bundle::decode(&bytes).map_err(not_text)?)
    }
}

fn named_skills(workflow: &Workflow) -> Vec<SkillId> {
    workflow.nodes.iter().filter_map(Node::resource).filter_map(|id| id.parse().ok()).collect()
}
