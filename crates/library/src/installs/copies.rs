//! A skill's installed copies, wherever they are: bringing them up to date, taking their edits in, and removing them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use skilltree_agents::{Installed, Ledger, Lock, Locked, Machine, Place};
use skilltree_bundle::hash_bytes;
use skilltree_bundle::package::Package;
use skilltree_model::{
    Adopted, CopyState, Error, Intent, MergeOutcome, Removal, Result, RevisionId, SkillId, SyncRequest, SyncedCopy,
};

use super::Installs;
use super::choice::visibility_in;
use super::sync::report;
use crate::core::Visibility;
use crate::revisions::Edit;
use crate::threads::on_own_thread;

const ADOPTED: &str = "Edited in an installed copy";

impl Installs {
    /// Moves the copies that are locked at the skill's previous revision, or at one of these, to its current one.
    /// Edited copies stay.
    pub async fn refresh_copies(
        &self,
        machine: &Machine,
        id: &SkillId,
        from: &[RevisionId],
    ) -> Result<Vec<SyncedCopy>> {
        let (installs, machine, id, from) = (self.clone(), machine.clone(), id.clone(), from.to_vec());
        on_own_thread(async move || installs.follow_skill(&machine, &id, &from).await).await
    }

    /// Publishes the edits that were made in installed copies: of these skills, or of all if none is named.
    pub async fn adopt(&self, machine: &Machine, ids: &[SkillId]) -> Result<Vec<Adopted>> {
        let (installs, machine, ids) = (self.clone(), machine.clone(), ids.to_vec());
        on_own_thread(async move || installs.adopt_edited(&machine, &ids).await).await
    }

    /// Removes skills from the library for good, and their unedited copies from the agents' folders.
    pub async fn remove(&self, machine: &Machine, ids: &[SkillId], dry_run: bool) -> Result<Vec<Removal>> {
        let (installs, machine, ids) = (self.clone(), machine.clone(), ids.to_vec());
        on_own_thread(async move || {
            // An unknown id stops all of it before any copy is touched.
            let mut removals = installs.organizer.remove_skills(&ids, true).await?;
            let (named, mut copies) = (BTreeSet::from_iter(ids.iter().cloned()), Vec::new());
            for place in places_with_locks(&machine)? {
                let unlock = |lock: &mut Lock| {
                    lock.skills.retain(|id, locked| !named.contains(id) || installs.team_named_by(locked).is_some())
                };
                copies.extend(installs.change_lock(&place, &named, dry_run, unlock).await?);
            }
            if !dry_run {
                removals = installs.organizer.remove_skills(&ids, false).await?;
            }
            for removal in &mut removals {
                removal.copies = copies.extract_if(.., |copy| copy.id == removal.id).collect();
            }
            Ok(removals)
        })
        .await
    }

    async fn follow_skill(&self, machine: &Machine, id: &SkillId, from: &[RevisionId]) -> Result<Vec<SyncedCopy>> {
        let (skill, mut copies) = (self.store.find(&Visibility::All, id).await?, Vec::new());
        let previous = self.store.history(skill.key).await?.into_iter().nth(1).map(|entry| entry.revision);
        let from: Vec<RevisionId> = from.iter().cloned().chain(previous).collect();
        for place in places_with_locks(machine)? {
            let Some(lock) = Lock::read(&place)? else { continue };
            let is_behind = lock
                .skills
                .get(id)
                .is_some_and(|locked| from.contains(&locked.revision) && self.team_named_by(locked).is_none());
            // A generated workflow relies on the very revision that it pins, and agents do not get a held one.
            if !is_behind
                || !visibility_in(&place)?.allows(&skill)
                || self.locked_pins(&lock).await?.iter().any(|pin| pin.skill == *id)
            {
                continue;
            }
            let follow = |lock: &mut Lock| {
                lock.skills.entry(id.clone()).and_modify(|locked| locked.revision = skill.summary.revision.clone());
            };
            copies.extend(self.change_lock(&place, &BTreeSet::from([id.clone()]), false, follow).await?);
        }
        Ok(copies)
    }

    /// Changes a lock file, and then the folders of the `touched` skills alone.
    async fn change_lock(
        &self,
        place: &Place,
        touched: &BTreeSet<SkillId>,
        dry_run: bool,
        change: impl FnOnce(&mut Lock),
    ) -> Result<Vec<SyncedCopy>> {
        let ledger = Ledger::open(&place.machine, dry_run)?;
        let before = Lock::read(place)?.unwrap_or_default();
        if !before.skills.keys().any(|id| touched.contains(id)) {
            return Ok(Vec::new());
        }
        let mut lock = before.clone();
        change(&mut lock);
        let plan = self.plan_for(place, &lock, ledger, touched).await?;
        match dry_run {
            true => Ok(report(place, false, plan).copies),
            false => Ok(self.carry_out(place, (lock != before).then_some(&lock), plan).await?.copies),
        }
    }

    async fn adopt_edited(&self, machine: &Machine, ids: &[SkillId]) -> Result<Vec<Adopted>> {
        let mut edited = Vec::new();
        for place in places_with_locks(machine)? {
            for copy in self.check_sync(&place, &SyncRequest::default()).await?.copies {
                let is_wanted = copy.state == CopyState::Edited && (ids.is_empty() || ids.contains(&copy.id));
                if is_wanted && self.store.skill(&copy.id).await?.is_none_or(|skill| !skill.summary.is_workflow) {
                    edited.push((place.clone(), copy));
                }
            }
        }
        if let Some(id) = ids.iter().find(|id| edited.iter().all(|(_, copy)| copy.id != **id)) {
            let hint = "`skilltree sync --check` lists the copies; nothing was changed";
            return Err(Error::not_found(format!("edited copy of `{id}`"), hint));
        }
        let mut adopted = Vec::new();
        for (place, copy) in edited {
            adopted.push(self.adopt_copy(&place, copy).await?);
        }
        Ok(adopted)
    }

    async fn adopt_copy(&self, place: &Place, copy: SyncedCopy) -> Result<Adopted> {
        let SyncedCopy { id, agents, path, revision: locked, .. } = copy;
        let path = PathBuf::from(path.unwrap_or_default());
        let written = Ledger::read(&place.machine)?.copies.remove(&path).map_or(locked.clone(), |it| it.revision);
        let server = Lock::read(place)?.and_then(|mut lock| lock.skills.remove(&id)?.server);

        // What Skilltree adapted when it wrote the copy is no part of the edit.
        let as_locked = Locked { server, ..Locked::new(written.clone(), agents.iter().copied().collect()) };
        let supply = self.supply(&visibility_in(place)?, &id, &as_locked).await?;
        let (installed, adapted) = supply.for_folder(place, &agents)?;
        let before = installed.adapted.unwrap_or(supply.installable.files);
        let package = Package::from_folder(&path)?;
        let mut edit = Edit { start: written.clone(), ..Edit::leading_to(&package, before)? };
        if let Some(team) = supply.team {
            let intent = Intent { id: Some(id.clone()), base: (&written).into(), message: ADOPTED.to_owned() };
            let outcome = team.save_edit(package.changes_since(&edit.before, intent)?).await?;
            // A proposed edit stays in the copy, since it may yet be rejected.
            if matches!(outcome, MergeOutcome::Published(_)) {
                accept_contents(&place.machine, &path, &package)?;
            }
            return Ok(Adopted { id, path: path.display().to_string(), outcome, copies: Vec::new() });
        }
        edit.unsaved.extend(adapted.into_values().map(|text| (hash_bytes(text.as_bytes()), text.into_bytes())));

        let current = supply.installable.skill.revision;
        let outcome = self.revisions.save_merged(&self.owner, &id, &edit, ADOPTED).await?;
        let mut copies = Vec::new();
        if matches!(outcome, MergeOutcome::Published(_)) {
            accept_contents(&place.machine, &path, &package)?;
            copies = self.follow_skill(&place.machine, &id, &[written, locked, current]).await?;
        }
        Ok(Adopted { id, path: path.display().to_string(), outcome, copies })
    }
}

/// The edit is in the library now, so the folder may be replaced for as long as it holds exactly these files.
fn accept_contents(machine: &Machine, path: &Path, package: &Package) -> Result<()> {
    let mut ledger = Ledger::hold(machine)?;
    if let Some(Installed { adapted, .. }) = ledger.copies.get_mut(path) {
        *adapted = Some(package.bundle.files.clone());
    }
    ledger.save()
}

/// The global place, and each project that has copies.
pub(super) fn places_with_locks(machine: &Machine) -> Result<Vec<Place>> {
    let projects = Ledger::read(machine)?.projects();
    let mut places = vec![Place::global(machine)];
    places.extend(projects.iter().filter_map(|project| Place::project(machine, project).ok()));
    places.retain(|place| place.lock_file().exists());
    Ok(places)
}
