//! Compares agents' folders with a lock file. Nothing here writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::stream::{self, StreamExt};
use skilltree_agents::{FolderContents, Installed, Ledger, Lock, Place};
use skilltree_model::{Agent, CopyState, Error, FileInfo, Result, RevisionId, SkillId, SyncedCopy};

use super::choice::visibility_in;
use super::supply::ChangedFiles;
use super::{Installs, sync_command};
use crate::team::Team;
use crate::threads::blocking;

/// The database reads the next skills while one is being looked at.
const SKILLS_READ_AT_ONCE: usize = 4;
/// So much of the skills' instructions is kept for writing them. The rest is read a second time.
const KEPT_BYTES: usize = 32 << 20;

pub(super) struct Plan {
    pub ledger: Ledger,
    pub folders: Vec<Folder>,
    pub unavailable: Vec<SyncedCopy>,
}

pub(super) struct Folder {
    pub path: PathBuf,
    /// None for a copy that the lock file no longer lists.
    pub wanted: Option<Installed>,
    /// Those of the wanted revision, and the team that has them unless this library does.
    pub files: Vec<FileInfo>,
    pub team: Option<Arc<dyn Team>>,
    /// The files of the copy that are not as the revision has them.
    pub changed: ChangedFiles,
    /// Those of the wanted revision, or empty if they were not kept.
    pub instructions: String,
    pub contents: FolderContents,
    pub copy: SyncedCopy,
}

impl Folder {
    fn new(path: PathBuf, copy: SyncedCopy) -> Self {
        let (wanted, files, team, changed, instructions) = Default::default();
        Self { path, wanted, files, team, changed, instructions, contents: FolderContents::Empty, copy }
    }
}

impl Installs {
    pub(super) async fn plan(&self, place: &Place, lock: &Lock, ledger: Ledger) -> Result<Plan> {
        self.plan_some(place, lock, ledger, &|_| true).await
    }

    /// Other locked skills are left as they are, even if they are out of sync.
    pub(super) async fn plan_for(
        &self,
        place: &Place,
        lock: &Lock,
        ledger: Ledger,
        touched: &BTreeSet<SkillId>,
    ) -> Result<Plan> {
        self.plan_some(place, lock, ledger, &|id| touched.contains(id)).await
    }

    async fn plan_some(
        &self,
        place: &Place,
        lock: &Lock,
        mut ledger: Ledger,
        is_touched: &(dyn Fn(&SkillId) -> bool + Sync),
    ) -> Result<Plan> {
        let visibility = visibility_in(place)?;
        // A copy that is no longer wanted may lie in the folder of any agent.
        let known = place.machine.directory()?.into_iter().map(|it| it.agent);
        let agents: BTreeSet<Agent> = known.chain(lock.skills.values().flat_map(|it| it.agents.clone())).collect();
        let roots: BTreeMap<_, _> = agents.into_iter().map(|agent| (agent, place.skills_folder(agent))).collect();
        if let Some(project) = &place.project {
            ledger.follow_project(project);
        }
        let mut targets: BTreeMap<PathBuf, Folder> = BTreeMap::new();
        let mut unavailable = Vec::new();
        let touched: Vec<_> = lock.skills.iter().filter(|(id, _)| is_touched(id)).collect();
        self.ask_ahead(&touched, true).await;
        // With the catalog at hand, finding each skill takes no query.
        self.catalog.current().await?;
        let reads: Vec<_> = touched.iter().map(|(id, locked)| Box::pin(self.supply(&visibility, id, locked))).collect();
        let mut supplies = stream::iter(reads).buffered(SKILLS_READ_AT_ONCE).zip(stream::iter(&touched));
        let mut kept_bytes = 0;
        while let Some((supply, &(id, locked))) = supplies.next().await {
            let supply = match supply {
                Ok(supply) => supply,
                Err(
                    error @ (Error::NotFound { .. }
                    | Error::Invalid { .. }
                    | Error::Unreachable { .. }
                    | Error::KeyRefused),
                ) => {
                    let (agents, advice) = (locked.agents.iter().copied().collect(), Some(error.with_hint()));
                    unavailable.push(SyncedCopy { agents, advice, ..row(id, &locked.revision) });
                    continue;
                }
                Err(error) => return Err(error),
            };
            let name = &supply.installable.name;
            let mut readers: BTreeMap<PathBuf, Vec<Agent>> = BTreeMap::new();
            for &agent in &locked.agents {
                let root = roots[&place.host_among(agent, &locked.agents)].clone()?;
                readers.entry(root.join(name.as_str())).or_default().push(agent);
            }
            for (path, agents) in readers {
                if let Some(there) = targets.get(&path) {
                    return Err(same_folder(&there.copy.id, id, &path));
                }
                let (wanted, changed) = supply.for_folder(place, &agents)?;
                let copy = SyncedCopy { newer: supply.newer(), agents, ..row(id, &locked.revision) };
                let (files, team) = (supply.installable.files.clone(), supply.team.clone());
                kept_bytes += supply.installable.instructions.len();
                let instructions = if kept_bytes <= KEPT_BYTES { &supply.installable.instructions } else { "" };
                let instructions = instructions.to_owned();
                targets.insert(
                    path.clone(),
                    Folder { wanted: Some(wanted), files, team, changed, instructions, ..Folder::new(path, copy) },
                );
            }
        }

        // A copy that is not touched, or that nobody can supply again, stays while the lock file lists it.
        let untouched = lock.skills.iter().filter(|(id, _)| !is_touched(id)).map(|(id, it)| (id, &it.revision));
        let (kept_ids, kept_revisions): (BTreeSet<_>, BTreeSet<_>) =
            unavailable.iter().map(|copy| (&copy.id, &copy.revision)).chain(untouched).unzip();
        for (path, ours) in &ledger.copies {
            let Some(id) = &ours.skill else { continue };
            if kept_ids.contains(id)
                && let Some(newcomer) = targets.get(path)
            {
                return Err(same_folder(id, &newcomer.copy.id, path));
            }
            if kept_ids.contains(id) || !is_touched(id) {
                continue;
            }
            let readers = roots.iter().filter(|(_, root)| root.as_deref().ok() == path.parent());
            let mut agents: Vec<Agent> = readers.map(|(agent, _)| *agent).collect();
            agents.truncate(agents.iter().filter(|agent| agent.can_be_set_up()).count().max(1));
            if ours.project == place.project && !agents.is_empty() && !kept_revisions.contains(&ours.revision) {
                let copy = SyncedCopy { agents, ..row(id, &ours.revision) };
                targets.entry(path.clone()).or_insert_with(|| Folder::new(path.clone(), copy));
            }
        }

        let (ledger, folders) = blocking(move || {
            let inspect = |it: Folder| Ok(Folder { contents: ledger.contents(&it.path, it.wanted.as_ref())?, ..it });
            let folders: Result<Vec<Folder>> = targets.into_values().map(inspect).collect();
            (ledger, folders)
        })
        .await;
        let mut folders = folders?;
        for folder in &mut folders {
            self.look_again(&ledger, folder).await?;
            self.describe(place, &ledger, folder).await?;
        }
        Ok(Plan { ledger, folders, unavailable })
    }

    /// Git may have changed the line ends of a copy that was committed, and that is no edit.
    async fn look_again(&self, ledger: &Ledger, folder: &mut Folder) -> Result<()> {
        if !matches!(folder.contents, FolderContents::Edited(Some(_)) | FolderContents::Foreign) {
            return Ok(());
        }
        let revisions = ledger.copies.get(&folder.path).into_iter().map(|copy| &copy.revision);
        let known = self.store.known_revisions(revisions.clone().collect()).await?;
        let mut manifests = vec![folder.files.clone()];
        for revision in revisions.filter(|revision| known.contains(revision.as_str())) {
            manifests.push(self.store.manifest(revision).await?);
        }
        folder.contents = ledger.standing_but_for_line_ends(&folder.path, folder.wanted.as_ref(), &manifests)?;
        Ok(())
    }

    async fn describe(&self, place: &Place, ledger: &Ledger, folder: &mut Folder) -> Result<()> {
        let path = folder.path.display().to_string();
        let (state, advice) = match (&folder.contents, folder.wanted.is_some()) {
            (FolderContents::AsWanted, _) => (CopyState::Current, None),
            (FolderContents::Empty, true) => (CopyState::Missing, None),
            (FolderContents::Empty, false) => (CopyState::Removed, None),
            (FolderContents::Disposable(_), true) => (CopyState::Outdated, None),
            (FolderContents::Disposable(_), false) => (CopyState::Unwanted, None),
            (FolderContents::Edited(_), _) => (CopyState::Edited, None),
            (FolderContents::Cluttered, _) => (
                CopyState::Blocked,
                Some(
                    "another program made it a repository, with a folder such as `.git`; move that away, then sync again",
                ),
            ),
            (FolderContents::Foreign, _) => {
                (CopyState::Blocked, Some("Skilltree did not write what is there; move it away, then sync again"))
            }
        };
        (folder.copy.state, folder.copy.advice) = (state, advice.map(str::to_owned));
        if let Some(ours) = ledger.copies.get(&folder.path).filter(|_| state == CopyState::Edited) {
            let (advice, command) = self.advice_for_edited_copy(place, folder, ours, &path).await?;
            (folder.copy.advice, folder.copy.command) = (Some(advice), command);
        }
        folder.copy.path = Some(path);
        Ok(())
    }

    /// What to do about an edited copy.
    async fn advice_for_edited_copy(
        &self,
        place: &Place,
        folder: &Folder,
        ours: &Installed,
        path: &str,
    ) -> Result<(String, Option<String>)> {
        let launch = self.launch()?;
        let id = ours.skill.as_ref().unwrap_or(&folder.copy.id);
        if folder.team.is_some() {
            let advice = "it was edited in place; delete the folder to drop the edit, or send it to the team with";
            return Ok((advice.to_owned(), Some(launch.typed(&["adopt", id.as_str()]))));
        }
        let skill = self.store.skill(id).await?.map(|skill| skill.summary);
        if let Some(workflow) = skill.as_ref().filter(|skill| skill.is_workflow) {
            let cost = if workflow.revision == ours.revision { "" } else { " in place of the library's newer one" };
            let advice =
                format!("it was edited in place; delete the folder, but to keep its workflow.json{cost}, first run");
            let command = launch.typed(&["workflow", "import", path, "--expect", workflow.revision.short()]);
            return Ok((advice, Some(command)));
        }
        let Some(current) = skill.map(|skill| skill.revision) else {
            let advice = "it was edited in place; delete the folder to drop the edit, or publish it with";
            return Ok((
                advice.to_owned(),
                Some(launch.typed(&["publish", path, "--id", id.as_str(), "--expect", "new"])),
            ));
        };
        if folder.contents == FolderContents::Edited(Some(current)) {
            return Ok(match folder.wanted {
                Some(_) => {
                    let command = sync_command(&launch, place, &["--skill", id.as_str()]);
                    ("the edit is published; to lock it, run".to_owned(), Some(command))
                }
                None => ("the edit is published, so you can delete the folder".to_owned(), None),
            });
        }
        let advice = "it was edited in place; delete the folder to drop the edit, or take it into the library with";
        Ok((advice.to_owned(), Some(launch.typed(&["adopt", id.as_str()]))))
    }
}

fn same_folder(first: &SkillId, second: &SkillId, folder: &Path) -> Error {
    let name = folder.file_name().unwrap_or_default().display();
    let cause = format!("`{first}` and `{second}` are both named `{name}`, so they need the same folder");
    Error::invalid(cause, "sync only one of them, or rename one; nothing was changed")
}

fn row(id: &SkillId, revision: &RevisionId) -> SyncedCopy {
    let (agents, path, newer, advice, command) = Default::default();
    let (id, revision) = (id.clone(), revision.clone());
    SyncedCopy { id, revision, state: CopyState::Unavailable, agents, path, newer, advice, command }
}
