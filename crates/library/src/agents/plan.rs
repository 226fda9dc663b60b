//! Compares agents' folders with a lock file. Nothing here writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use skilltree_agents::{Installed, Ledger, Lock, Locked, Place, Standing};
use skilltree_bundle::package::read_header;
use skilltree_model::{Agent, CopyState, Error, Result, RevisionId, SkillId, SyncedCopy};

use super::choice::reader_in;
use super::sync_command;
use crate::{Caller, Library, blocking};

pub(super) struct Plan {
    pub ledger: Ledger,
    pub folders: Vec<Folder>,
    pub unavailable: Vec<SyncedCopy>,
}

pub(super) struct Folder {
    pub path: PathBuf,
    /// None for a copy that the lock file no longer lists.
    pub wanted: Option<Installed>,
    pub standing: Standing,
    pub copy: SyncedCopy,
}

impl Library {
    pub(super) async fn plan(&self, place: &Place, lock: &Lock, ledger: Ledger) -> Result<Plan> {
        let reader = reader_in(place)?;
        let roots: BTreeMap<Agent, Result<PathBuf>> =
            Agent::ALL.iter().map(|&agent| (agent, place.skills_folder(agent))).collect();
        let mut targets: BTreeMap<PathBuf, (Option<Installed>, SyncedCopy)> = BTreeMap::new();
        let mut unavailable = Vec::new();
        for (id, locked) in &lock.skills {
            let (name, wanted, copy) = match self.supply(place, &reader, id, locked).await {
                Ok(supplied) => supplied,
                Err(error @ (Error::NotFound { .. } | Error::Invalid { .. })) => {
                    let (agents, advice) = (locked.agents.iter().copied().collect(), Some(error.with_hint()));
                    unavailable.push(SyncedCopy { agents, advice, ..row(id, &locked.revision) });
                    continue;
                }
                Err(error) => return Err(error),
            };
            for agent in &locked.agents {
                let path = roots[agent].clone()?.join(name.as_str());
                let (_, there) = targets.entry(path).or_insert_with(|| (Some(wanted.clone()), copy.clone()));
                if there.id != *id {
                    let cause =
                        format!("`{}` and `{id}` are both named `{name}`, so they need the same folder", there.id);
                    return Err(Error::invalid(cause, "sync only one of them, or rename one; nothing was changed"));
                }
                there.agents.push(*agent);
            }
        }

        // A copy that the library cannot supply again stays while the lock file lists it.
        let (kept_ids, kept_revisions): (BTreeSet<_>, BTreeSet<_>) =
            unavailable.iter().map(|copy| (&copy.id, &copy.revision)).unzip();
        for (path, ours) in &ledger.copies {
            let Some(id) = ours.skill.as_ref().filter(|id| !kept_ids.contains(id)) else { continue };
            let readers = roots.iter().filter(|(_, root)| root.as_deref().ok() == path.parent());
            let agents: Vec<Agent> = readers.map(|(agent, _)| *agent).collect();
            if ours.project == place.project && !agents.is_empty() && !kept_revisions.contains(&ours.revision) {
                targets.entry(path.clone()).or_insert_with(|| (None, SyncedCopy { agents, ..row(id, &ours.revision) }));
            }
        }

        let (ledger, folders) = blocking(move || {
            let inspect = |(path, (wanted, copy)): (PathBuf, (Option<Installed>, SyncedCopy))| {
                Ok(Folder { standing: ledger.standing(&path, wanted.as_ref())?, path, wanted, copy })
            };
            let folders: Result<Vec<Folder>> = targets.into_iter().map(inspect).collect();
            (ledger, folders)
        })
        .await;
        let mut folders = folders?;
        for folder in &mut folders {
            self.describe(place, &ledger, folder).await?;
        }
        Ok(Plan { ledger, folders, unavailable })
    }

    /// The name of a locked skill's folder, and what belongs in it.
    async fn supply(
        &self,
        place: &Place,
        reader: &Caller,
        id: &SkillId,
        locked: &Locked,
    ) -> Result<(SkillId, Installed, SyncedCopy)> {
        let Some(skill) = self.holder(reader, id, &locked.revision).await? else {
            if self.store().skill(id).await?.is_some() {
                self.installable(reader, id).await?;
            }
            let what = format!("revision {} of `{id}` in this library", locked.revision.short());
            let hint = format!("import it, choose another with `--skill {id}`, or drop it with `--remove {id}`");
            return Err(Error::not_found(what, hint));
        };
        self.resolve_revision(reader, &skill, Some(locked.revision.as_str())).await?;
        let revision = self.store().revision(&locked.revision).await?;
        let (name, _) = read_header(revision.instructions.as_bytes(), id.as_str())?;
        let wanted = Installed::new(Some(skill.summary.id), &revision.files, place.project.clone());
        let newer =
            Some(skill.summary.revision).filter(|current| *current != locked.revision && !skill.summary.is_workflow);
        Ok((name, wanted, SyncedCopy { newer, ..row(id, &locked.revision) }))
    }

    async fn describe(&self, place: &Place, ledger: &Ledger, folder: &mut Folder) -> Result<()> {
        let path = folder.path.display().to_string();
        let (state, advice) = match (&folder.standing, folder.wanted.is_some()) {
            (Standing::AsWanted, _) => (CopyState::Current, None),
            (Standing::Empty, true) => (CopyState::Missing, None),
            (Standing::Empty, false) => (CopyState::Removed, None),
            (Standing::Disposable, true) => (CopyState::Outdated, None),
            (Standing::Disposable, false) => (CopyState::Unwanted, None),
            (Standing::Edited(_), _) => (CopyState::Edited, None),
            (Standing::Cluttered, _) => (
                CopyState::Blocked,
                Some("another program added files such as `.git` or `__pycache__`; remove those, then sync again"),
            ),
            (Standing::Foreign, _) => {
                (CopyState::Blocked, Some("Skilltree did not write what is there; move it away, then sync again"))
            }
        };
        (folder.copy.state, folder.copy.advice) = (state, advice.map(str::to_owned));
        if let Some(ours) = ledger.copies.get(&folder.path).filter(|_| state == CopyState::Edited) {
            let (advice, command) = self.way_back(place, folder, ours, &path).await?;
            (folder.copy.advice, folder.copy.command) = (Some(advice), command);
        }
        folder.copy.path = Some(path);
        Ok(())
    }

    /// What to do about an edited copy.
    async fn way_back(
        &self,
        place: &Place,
        folder: &Folder,
        ours: &Installed,
        path: &str,
    ) -> Result<(String, Option<String>)> {
        let launch = self.launch()?;
        let id = ours.skill.as_ref().unwrap_or(&folder.copy.id);
        let skill = self.store().skill(id).await?.map(|skill| skill.summary);
        if skill.as_ref().is_some_and(|skill| skill.is_workflow) {
            let advice = "it was edited in place; delete the folder, but to keep an edit of workflow.json, first run";
            return Ok((advice.to_owned(), Some(launch.typed(&["workflow", "import", path]))));
        }
        let current = skill.map(|skill| skill.revision);
        if current.is_some() && folder.standing == Standing::Edited(current.clone()) {
            return Ok(match folder.wanted {
                Some(_) => {
                    let command = sync_command(&launch, place, &["--skill", id.as_str()]);
                    ("the edit is published; to lock it, run".to_owned(), Some(command))
                }
                None => ("the edit is published, so you can delete the folder".to_owned(), None),
            });
        }
        let advice = match &current {
            Some(current) if *current != ours.revision => format!(
                "it was edited in place, and the library has changed too, as `{}` shows; \
                 bring those changes into the folder, since it replaces them when you run",
                launch.typed(&["diff", id.as_str(), ours.revision.short(), current.short()]),
            ),
            _ => "it was edited in place; delete the folder to drop the edit, or publish it with".to_owned(),
        };
        let base = current.as_ref().map_or("new", |current| current.short());
        Ok((advice, Some(launch.typed(&["publish", path, "--id", id.as_str(), "--expect", base]))))
    }
}

fn row(id: &SkillId, revision: &RevisionId) -> SyncedCopy {
    let (agents, path, newer, advice, command) = Default::default();
    let (id, revision) = (id.clone(), revision.clone());
    SyncedCopy { id, revision, state: CopyState::Unavailable, agents, path, newer, advice, command }
}
