//! Makes agents' folders match a lock file.

use std::collections::HashSet;

use skilltree_agents::{FolderContents, Ledger, Lock, Place};
use skilltree_bundle::package::{Batch, Staged};
use skilltree_model::{CopyState, Error, FileInfo, Result, SkillRef, SyncReport, SyncRequest};

use super::Installs;
use super::plan::{Folder, Plan};
use crate::threads::blocking;

impl Installs {
    /// Applies a request to the lock file, then installs what that lists. A clash is refused before anything is written.
    pub async fn sync(&self, place: &Place, request: &SyncRequest) -> Result<SyncReport> {
        if request.check {
            return self.check_sync(place, request).await;
        }
        let restored = self.restore_locked(place).await?;
        let machine = place.machine.clone();
        let mut ledger = blocking(move || Ledger::hold(&machine)).await?;
        // A skill that is chosen by name stays when a workflow no longer needs it.
        if let Some(generated) = ledger.generated.get_mut(&place.lock_file()) {
            generated.retain(|(id, _)| request.skills.iter().all(|chosen| chosen.id != *id));
        }
        let (lock, lock_changed) = self.next_lock(place, request).await?;
        let plan = self.plan(place, &lock, ledger).await?;
        let report = self.carry_out(place, lock_changed.then_some(&lock), plan).await?;
        self.move_synced_originals(place, request, &lock).await.map(|()| SyncReport { restored, ..report })
    }

    /// Writes the lock file, if it has changed, and then the folders.
    pub(super) async fn carry_out(&self, place: &Place, changed: Option<&Lock>, mut plan: Plan) -> Result<SyncReport> {
        if let Some(Folder { path, copy, .. }) =
            plan.folders.iter().find(|folder| folder.contents == FolderContents::Foreign)
        {
            let cause = format!("`{}` needs the folder {}, which Skilltree did not write", copy.id, path.display());
            return Err(Error::invalid(cause, "move that away, or leave the skill out; nothing was changed"));
        }
        if let Some(lock) = changed {
            self.with_sources(place, lock).await?.write(place)?;
        }
        for Folder { path, wanted, contents, .. } in &plan.folders {
            if let Some(wanted) = wanted {
                plan.ledger.expect(path, contents, wanted);
            }
        }
        plan.ledger.save()?;
        let applied = self.apply_plan(&mut plan).await;
        plan.ledger.save().and(applied)?;
        Ok(report(place, changed.is_some(), plan))
    }

    pub(super) async fn check_sync(&self, place: &Place, request: &SyncRequest) -> Result<SyncReport> {
        let (lock, lock_changed) = self.next_lock(place, request).await?;
        Ok(report(place, lock_changed, self.plan(place, &lock, Ledger::read(&place.machine)?).await?))
    }

    /// The lock as the request leaves it, and whether that differs from the file.
    async fn next_lock(&self, place: &Place, request: &SyncRequest) -> Result<(Lock, bool)> {
        let before = Lock::read(place)?;
        if before.is_none() && request.skills.is_empty() && request.profile.is_none() {
            let hint = "choose skills with `--skill ID` or `--profile NAME`, or name a project with `--project DIR`";
            return Err(Error::not_found(format!("lock file at {}", place.lock_file().display()), hint));
        }
        let lock = self.choose(place, request, before.clone().unwrap_or_default()).await?;
        let changed = before.as_ref() != Some(&lock);
        Ok((lock, changed))
    }

    async fn apply_plan(&self, Plan { ledger, folders, .. }: &mut Plan) -> Result<()> {
        let parents: HashSet<_> = folders.iter().filter_map(|folder| folder.path.parent()).collect();
        parents.into_iter().for_each(skilltree_bundle::package::clear_leftovers);
        let is_due = |it: &&mut Folder| matches!(it.contents, FolderContents::Empty | FolderContents::Disposable(_));
        let due: Vec<_> = folders.iter_mut().filter(is_due).collect();
        let (mut batch, mut staged) = (Batch::of(due.len()), Vec::new());
        let staging = async {
            for folder in due {
                match self.stage(&mut batch, folder).await? {
                    Some(copy) => staged.push((copy, folder)),
                    None => {
                        ledger.uninstall(&folder.path, &folder.contents)?;
                        folder.copy.state = CopyState::Removed;
                    }
                }
            }
            Ok(())
        };
        // The skills before one that fails are still installed.
        let outcome = staging.await;
        for (staged, Folder { path, wanted, contents, copy, .. }) in staged {
            ledger.install(&mut batch, staged, path, wanted.as_ref().expect("it was staged"))?;
            copy.state = if *contents == FolderContents::Empty { CopyState::Installed } else { CopyState::Updated };
        }
        outcome
    }

    /// None for a folder that is no longer wanted.
    async fn stage(&self, batch: &mut Batch, folder: &Folder) -> Result<Option<Staged>> {
        let Folder { path, wanted: Some(wanted), files, team, changed, instructions, contents, copy } = folder else {
            return Ok(None);
        };
        let skill = SkillRef { id: copy.id.clone(), revision: Some(copy.revision.to_string()) };
        let read = async |file: &FileInfo, offset| match (changed.get(&file.path), team) {
            (Some(text), _) => Ok(text.as_bytes().to_vec()),
            (None, Some(team)) => team.read(&skill, file, offset).await,
            (None, None) => Ok(self.store.read_piece_given(instructions, file, offset).await?),
        };
        wanted.stage(batch, path, contents, files, read).await.map(Some)
    }
}

pub(super) fn report(place: &Place, lock_changed: bool, plan: Plan) -> SyncReport {
    let folders =
        plan.folders.into_iter().filter(|folder| folder.wanted.is_some() || folder.contents != FolderContents::Empty);
    let copies = folders.map(|folder| folder.copy).chain(plan.unavailable).collect();
    SyncReport { lock_file: place.lock_file().display().to_string(), lock_changed, copies, restored: None }
}
