//! Gives a loaded skill what a native one has: a folder, with everything that its instructions refer to.

mod archive_link;
mod installable;
mod naming;
mod siblings;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use skilltree_bundle::SharedFiles;
use skilltree_bundle::package::LoadedFolders;
use skilltree_model::{
    BundlePath, ContentHash, Error, FileInfo, Layout, PlacedSkill, Result, Skill, SkillId, SkillRef,
};

pub use self::archive_link::ArchiveLink;
use self::siblings::Sibling;
use crate::core::store::{SkillRecord, Store, no_skill};
use crate::core::{Caller, Catalog, Core, LiveCatalog, Permit, Watcher};
use crate::skills::Skills;
use crate::threads::blocking;

/// Where plugins keep their skills, and so the name that references expect of the folder above one.
const SKILLS_FOLDER: &str = "skills";
/// Collections link nearly every skill to the next, so only the nearest come along. `get_skill` has the others.
const MOST_SIBLINGS: usize = 24;
const SIBLING_BYTES: u64 = 64 << 20;
/// A folder up to this size is checked in less time than it takes to wake another thread for it.
const SMALL_FILES: usize = 32;
const SMALL_BYTES: u64 = 256 << 10;
const CLEARING_INTERVAL: Duration = Duration::from_secs(3600);

/// Gives an agent a skill together with its folder, siblings and shared files.
#[derive(Clone)]
pub struct Loading {
    store: Arc<Store>,
    catalog: LiveCatalog,
    watcher: Watcher,
    data_dir: PathBuf,
    mirrored: Option<PathBuf>,
    token_hash: Option<ContentHash>,
    skills: Skills,
}

impl Loading {
    pub(crate) fn new(core: &Core, skills: Skills) -> Self {
        Self {
            store: core.store.clone(),
            catalog: core.catalog.clone(),
            watcher: core.watcher.clone(),
            data_dir: core.config.data_dir.clone(),
            mirrored: core.config.mirrored.clone(),
            token_hash: core.config.token_hash(),
            skills,
        }
    }

    /// Where a skill that the caller was given belongs, with the siblings that it refers to and the caller may have.
    pub async fn layout(&self, caller: &Caller, skill: &Skill) -> Result<Layout> {
        let (summary, record) = (&skill.summary, self.record_of(caller, skill).await?);
        self.store.resolve_revision(&caller.visibility, &record, Some(summary.revision.as_str())).await?;
        let nearest = self.siblings_of(&caller.visibility, &record, &summary.revision, Some(skill)).await?;
        let parent = match SharedFiles::of(&skill.files) {
            Some(shared) => shared.skill_parent(&skill.instructions),
            None => vec![SKILLS_FOLDER; nearest.iter().filter_map(|it| it.ups).max().unwrap_or(0).max(2) - 1].join("/"),
        };
        let folder = format!("{parent}/{}", record.name).trim_start_matches('/').parse()?;
        let placed = PlacedSkill {
            id: summary.id.clone(),
            revision: summary.revision.clone(),
            folder,
            files: skill.files.clone(),
        };
        let mut layout = Layout { skill: placed, siblings: Vec::new() };
        let own = layout.skill.folder.clone();
        let direct: Vec<_> = nearest.into_iter().filter_map(|sibling| add(&mut layout, &own, sibling)).collect();
        for (folder, record) in direct {
            for sibling in self.siblings_of(&caller.visibility, &record, &record.summary.revision, None).await? {
                add(&mut layout, &folder, sibling);
            }
        }
        Ok(layout)
    }

    async fn record_of(&self, caller: &Caller, skill: &Skill) -> Result<SkillRecord> {
        let (id, revision) = (&skill.summary.id, &skill.summary.revision);
        self.catalog.look_for(&caller.visibility, id, revision).await?.ok_or_else(|| no_skill(id))
    }

    /// Writes a skill's layout on this machine for an agent that runs here, and returns it with its top folder.
    pub async fn write_folder(&self, caller: &Caller, skill: &Skill) -> Result<(Layout, PathBuf)> {
        if !caller.is_on_stdio() {
            return Err(Error::invalid("only an agent on this machine gets a folder", "use the skill's `archive`"));
        }
        let (layout, folders) = (self.layout(caller, skill).await?, self.loaded_folders(caller));
        let files = || layout.skills().flat_map(|skill| &skill.files);
        let is_small = files().count() <= SMALL_FILES && files().map(|file| file.bytes).sum::<u64>() <= SMALL_BYTES;
        if is_small && let Some(top) = folders.find(&layout)? {
            return Ok((layout, top));
        }
        let instructions = skill.instructions.clone();
        // The writer blocks on files, and its future cannot move between a server's threads.
        let (store, runtime) = (self.store.clone(), tokio::runtime::Handle::current());
        blocking(move || {
            let read = async |_: &PlacedSkill, file: &FileInfo, offset| {
                Ok(store.read_piece_given(&instructions, file, offset).await?)
            };
            runtime.block_on(folders.lay_out(&layout, read)).map(|top| (layout, top))
        })
        .await
    }

    /// Runs for as long as an agent's process does. It erases the folders that are old, or that its grant has lost.
    pub(crate) async fn keep_tidying_folders(&self, caller: &Caller) {
        let (folders, mut changes) = (self.loaded_folders(caller), self.watcher.changes());
        let mut clearing = tokio::time::interval(CLEARING_INTERVAL);
        loop {
            tokio::select! {
                _ = clearing.tick() => {
                    let folders = folders.clone();
                    blocking(move || folders.clear_old()).await;
                }
                () = changes.next() => {}
            }
            if let Err(error) = self.erase_unserved(caller, &folders).await {
                tracing::warn!("cannot tidy the folders of loaded skills: {}", error.with_hint());
            }
        }
    }

    /// Those of these revisions that the caller can no longer load, whatever the reason.
    pub async fn unserved(&self, caller: &Caller, skills: Vec<SkillRef>) -> Result<Vec<SkillRef>> {
        let (catalog, mut unserved) = (self.catalog.current().await?, Vec::new());
        for skill in skills {
            if !self.is_still_served(caller, &catalog, &skill).await? {
                unserved.push(skill);
            }
        }
        Ok(unserved)
    }

    /// Other folders stay, since agents may be working in them.
    pub(crate) async fn erase_purged_folders(&self, owner: &Permit) -> Result<()> {
        for folders in LoadedFolders::of_library(&self.data_dir) {
            self.erase_unserved(owner, &folders).await?;
        }
        Ok(())
    }

    async fn erase_unserved(&self, caller: &Caller, folders: &LoadedFolders) -> Result<()> {
        let (listed, folders) = (folders.clone(), folders.clone());
        let skills = blocking(move || listed.skills()).await;
        let unserved = self.unserved(&self.store.renew(caller).await?, skills).await?;
        blocking(move || folders.erase(&unserved)).await
    }

    async fn is_still_served(&self, caller: &Caller, catalog: &Catalog, wanted: &SkillRef) -> Result<bool> {
        let Some(mut record) = catalog.by_id(&wanted.id).cloned() else { return Ok(false) };
        // This machine's agents share their folders among all projects.
        record.summary.project.take_if(|_| caller.is_on_stdio());
        match self.store.resolve_revision(&caller.visibility, &record, wanted.revision.as_deref()).await {
            Ok(_) => Ok(caller.visibility.allows(&record)),
            Err(Error::NotFound { .. } | Error::Invalid { .. }) => Ok(false),
            Err(error) => Err(error),
        }
    }

    fn loaded_folders(&self, caller: &Caller) -> LoadedFolders {
        LoadedFolders::for_profile(&self.data_dir, caller.profile.as_ref())
    }

    /// Where a mirrored skill lies. Only an agent on this machine is told, and a skill in an archive has no folder.
    pub async fn mirrored_folder(&self, caller: &Caller, id: &SkillId) -> Result<Option<PathBuf>> {
        let folder = PathBuf::from(&self.catalog.current().await?.find(&caller.visibility, id)?.origin);
        Ok((self.mirrored.is_some() && caller.is_on_stdio() && folder.is_dir()).then_some(folder))
    }
}

/// Places a sibling where a reference from the folder `from` expects it, if that place is free and there is room.
fn add(layout: &mut Layout, from: &BundlePath, sibling: Sibling) -> Option<(BundlePath, SkillRecord)> {
    let names: Vec<&str> = from.as_str().split('/').collect();
    let start = &names[..sibling.ups.map_or(Some(0), |ups| names.len().checked_sub(ups))?];
    let folder: BundlePath = [start, &[&sibling.folder]].concat().join("/").parse().ok()?;
    let overlaps = |other: &PlacedSkill| {
        folder.as_str().split('/').zip(other.folder.as_str().split('/')).all(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    let files = layout.siblings.iter().flat_map(|it| &it.files).chain(&sibling.files);
    let has_room = layout.siblings.len() < MOST_SIBLINGS && files.map(|file| file.bytes).sum::<u64>() <= SIBLING_BYTES;
    if !has_room || layout.skills().any(overlaps) {
        return None;
    }
    let Sibling { record, files, .. } = sibling;
    let (id, revision) = (record.summary.id.clone(), record.summary.revision.clone());
    layout.siblings.push(PlacedSkill { id, revision, folder: folder.clone(), files });
    Some((folder, record))
}
