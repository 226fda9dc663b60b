//! Keeping what was revoked, purged, held or cleared since a backup out of the library that is restored from it.
//!
//! The backup is loaded into a scratch library, changed there by the usual operations, and backed up again. So the
//! restore itself is still one transaction, and a purged secret never reaches the real database.

use std::path::{Path, PathBuf};

use serde::Serialize;
use skilltree_bundle::Bundle;
use skilltree_bundle::package::{Package, PackageFile};
use skilltree_model::workflow::Node;
use skilltree_model::{BundlePath, Error, Result, Retention, RevisionId, SkillId, SkillState};

use super::Scratch;
use crate::activity::Cleared;
use crate::backup::file::{BackupReader, Item};
use crate::config::Config;
use crate::core::store::backup::{Cell, Session, Withdrawals};
use crate::core::store::{
    ChangeKind, HistoryNote, ProposalFilter, SkillKey, SkillRecord, Staging, Store, change, library_id, now,
};
use crate::core::{Caller, Visibility};
use crate::handles::{Library, Owner};
use crate::workflows::workflow_document;

/// What the backup had, and the library that it replaced had since taken back.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CarriedOver {
    /// False if there was no library to read, or part of it was unreadable.
    pub is_complete: bool,
    /// By id.
    pub revoked_keys: Vec<String>,
    /// As `ID@REVISION`.
    pub purged: Vec<String>,
    /// Skills whose revision in the backup was purged, and which got the one that followed it.
    pub advanced: Vec<SkillId>,
    /// The same, where that one could not be read. They hold a placeholder.
    pub archived: Vec<SkillId>,
    pub held: Vec<SkillId>,
    pub cleared: Cleared,
    pub expired_events: usize,
}

/// Returns the backup to load in place of `file`, which lies in `scratch` unless nothing had to change.
pub(super) async fn carry_over(old: &mut Session, file: &Path, scratch: &Scratch) -> Result<(PathBuf, CarriedOver)> {
    let withdrawals = relate(old.withdrawals().await, file)?;
    let mut carried = CarriedOver { is_complete: withdrawals.is_complete, ..CarriedOver::default() };
    if withdrawals.is_empty() {
        return Ok((file.to_owned(), carried));
    }
    scratch.load(file).await?;
    let library = Library::open_on_any_disk(&Config::in_folder(&scratch.folder)).await?;
    let changed = scratch.folder.join("carried-over.backup");
    let made = async {
        let owner = &library.owner(&Caller::owner())?;
        ScratchLibrary { store: &library.core().store, owner }.withdraw(&withdrawals, old, &mut carried).await?;
        owner.host()?.backups.create_backup(&changed).await
    };
    let made = made.await;
    library.close().await;
    made.map(|_| (changed, carried))
}

/// Adds what holds only if the backup is of this very library, and drops what does not hold otherwise.
fn relate(mut withdrawals: Withdrawals, file: &Path) -> Result<Withdrawals> {
    let Some((id, kept_keys)) = withdrawals.library.take() else {
        return Ok(Withdrawals { retention: Retention::default(), ..withdrawals });
    };
    let (mut reader, mut is_same_library, mut gone) = (BackupReader::open(file)?, false, Vec::new());
    while let Some(item) = reader.next_item()? {
        let Item::Row(table, row) = item else { continue };
        match (table.name.as_str(), row.as_slice()) {
            ("library", [Cell::Text(Some(stored)), ..]) => is_same_library = library_id(stored) == id,
            ("keys", [_, Cell::Text(Some(hash)), ..]) if !kept_keys.contains(hash) => gone.push(hash.clone()),
            _ => {}
        }
    }
    match is_same_library {
        // Before format 3, a key that was revoked left no trace but its absence.
        true => withdrawals.revoked_keys.extend(gone),
        false => withdrawals.retention = Retention::default(),
    }
    Ok(withdrawals)
}

/// The backup, opened as a scratch library.
struct ScratchLibrary<'a> {
    store: &'a Store,
    owner: &'a Owner,
}

impl ScratchLibrary<'_> {
    async fn withdraw(&self, withdrawals: &Withdrawals, old: &mut Session, carried: &mut CarriedOver) -> Result<()> {
        for revision in &withdrawals.purged {
            self.purge_again(revision, old, carried).await?;
        }
        for (skill, revision) in &withdrawals.withheld {
            carried.held.extend(self.withhold_again(*skill, revision).await?);
        }
        if !withdrawals.cleared.is_empty() {
            let was_cleared = |id, at: jiff::Timestamp| withdrawals.cleared.contains(&(id, at.as_millisecond()));
            carried.cleared = self.owner.activity_log.clear_where(|event| was_cleared(event.id, event.at)).await?;
        }
        let kept_days = self.store.retention().await?.days;
        if withdrawals.retention.days.is_some_and(|days| kept_days.is_none_or(|kept| days < kept)) {
            carried.expired_events = self.owner.activity_log.set_retention(withdrawals.retention).await?;
        }

        let write = self.store.write(&self.owner.permit).await?;
        write.copy_purge_marks(withdrawals).await?;
        carried.revoked_keys = write.revoke_keys(withdrawals.revoked_keys.clone()).await?;
        for id in &carried.revoked_keys {
            write.record(None, change("Revoked", format!("key {id}"))).await?;
        }
        Ok(write.commit().await?)
    }

    async fn purge_again(&self, revision: &RevisionId, old: &mut Session, carried: &mut CarriedOver) -> Result<()> {
        let mut holder = None;
        for (id, current) in self.store.skills_using(revision.as_str()).await? {
            let id: SkillId = id.parse()?;
            if current == revision.as_str() {
                self.leave_purged_revision(self.store.find(&Visibility::All, &id).await?, old, carried).await?;
            }
            carried.purged.push(format!("{id}@{}", revision.short()));
            holder = Some(id);
        }
        if holder.is_none() {
            // It may be that of a new skill which was only proposed.
            holder =
                self.store.proposals(ProposalFilter::Revision(revision)).await?.pop().map(|it| it.proposal.skill_id);
            carried.purged.extend(holder.iter().map(|id| format!("{id}@{}", revision.short())));
        }
        if let Some(id) = holder {
            self.owner.purging.purge(&id, revision.as_str()).await?;
        }
        Ok(())
    }

    /// A current revision cannot be purged, so the skill first gets the one that it has in the old library.
    async fn leave_purged_revision(
        &self,
        mut skill: SkillRecord,
        old: &mut Session,
        carried: &mut CarriedOver,
    ) -> Result<()> {
        let successor = old.successor(&skill).await.ok().and_then(|(revision, files)| {
            Some(Package::from_files(skill.name.as_str(), files).ok()?.bundle)
                .filter(|it| it.revision.as_str() == revision)
        });
        let (is_placeholder, id) = (successor.is_none(), skill.summary.id.clone());
        let bundle = successor.map_or_else(|| placeholder(&skill.name), Ok)?;
        let mut staging = Staging::new(self.store);
        staging.add(&bundle).await?.map_err(Error::database)?;
        staging.flush().await?;

        let write = self.store.write(&self.owner.permit).await?;
        if write.is_withheld(skill.key, &skill.summary.revision).await? {
            write.withhold(vec![(skill.key, bundle.revision.clone())]).await?;
        }
        if is_placeholder {
            skill.summary.state = SkillState::Archived;
        } else if skill.summary.is_workflow {
            let nodes = workflow_document(&write, &bundle.revision).await?.nodes;
            let steps = nodes.iter().filter_map(Node::resource).filter_map(|id| id.parse().ok());
            write.put_workflow_skills(skill.key, steps.collect()).await?;
        }
        (skill.summary.revision, skill.updated_at) = (bundle.revision, now());
        skill.revision_number += 1;
        write
            .add_history(
                vec![&skill],
                HistoryNote::edit(&write.caller.signature(), "Replaced a purged revision in a restore"),
            )
            .await?;
        write.put_skills(&[(skill, ChangeKind::Text)]).await?;
        write.commit().await?;
        if is_placeholder { &mut carried.archived } else { &mut carried.advanced }.push(id);
        Ok(())
    }

    /// Returns the skill, if agents would otherwise have had it.
    async fn withhold_again(&self, key: SkillKey, revision: &RevisionId) -> Result<Option<SkillId>> {
        if self.store.last_entry_with(key, revision).await?.is_none() {
            return Ok(None);
        }
        let write = self.store.write(&self.owner.permit).await?;
        let mut skill = write.skill_by_key(key).await?;
        write.withhold(vec![(key, revision.clone())]).await?;
        let is_exposed = skill.summary.revision == *revision && skill.summary.state == SkillState::Active;
        let id = is_exposed.then(|| skill.summary.id.clone());
        if is_exposed {
            skill.summary.state = SkillState::Held;
            write.put_skills(&[(skill, ChangeKind::Text)]).await?;
        }
        write.commit().await?;
        Ok(id)
    }
}

fn placeholder(name: &SkillId) -> Result<Bundle> {
    let text = format!("---\nname: \"{name}\"\ndescription: This skill's text was purged.\n---\n\nPublish it again.\n");
    let file = PackageFile { path: BundlePath::instructions(), bytes: text.into_bytes(), executable: false };
    Ok(Package::from_files(name.as_str(), vec![file])?.bundle)
}
