//! The one skill that tells an agent about the library.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use skilltree_bundle::hash_bytes;
use skilltree_bundle::package::Batch;
use skilltree_model::{Agent, FileInfo, Result, SetupChange, SetupPart, SetupStep};

use crate::copies::{FolderContents, Installed};
use crate::edits::read_setting;
use crate::ledger::Ledger;
use crate::machine::Machine;
use crate::place::Place;
use crate::server;

pub(crate) const BOOTSTRAP_NAME: &str = "skilltree";
const BOOTSTRAP: &[u8] = include_bytes!("bootstrap.md");

impl Ledger {
    /// Gives the connected agents one bootstrap skill each, now that this one has joined or left them.
    pub(crate) async fn place_bootstrap(
        &mut self,
        machine: &Machine,
        agent: Agent,
        joins: bool,
    ) -> Result<Vec<SetupStep>> {
        self.joined.insert(agent, joins);
        let has_entry =
            |other: Agent| read_setting(&server::setting(machine, other)).is_ok_and(|it| !it[server::NAME].is_null());
        let is_connected = |other: &Agent| self.joined.get(other).copied().unwrap_or_else(|| has_entry(*other));
        let without: BTreeSet<Agent> =
            Agent::ALL.iter().copied().filter(|it| *it != agent && is_connected(it)).collect();
        let with: BTreeSet<Agent> = without.iter().copied().chain([agent]).collect();
        let (before, after) = if joins { (&without, &with) } else { (&with, &without) };
        // People link one agent's folder of skills to another's, so these are real paths.
        let folders = |agents: &BTreeSet<Agent>| -> BTreeSet<PathBuf> {
            agents.iter().filter_map(|&agent| folder(machine, agent, agents)).collect()
        };
        let (before, after) = (folders(before), folders(after));
        let own = folder(machine, agent, &with).filter(|_| joins);
        let alone = folder(machine, agent, &BTreeSet::new());

        let mut steps = Vec::new();
        for path in after.iter().filter(|path| !before.contains(*path) || own.as_ref() == Some(path)) {
            steps.push(step(self.add_bootstrap(path).await?, path));
        }
        for path in before.iter().chain(&alone).filter(|path| !after.contains(*path)).collect::<BTreeSet<_>>() {
            steps.extend(self.remove_bootstrap(path)?.map(|change| step(change, path)));
        }
        self.remove_empty_folders();
        self.save().map(|()| steps)
    }

    async fn add_bootstrap(&mut self, path: &Path) -> Result<SetupChange> {
        let (bytes, sha256) = (BOOTSTRAP.len() as u64, hash_bytes(BOOTSTRAP));
        let files = [FileInfo { path: "SKILL.md".parse()?, bytes, sha256, executable: false }];
        let wanted = Installed::new(None, &files, None);
        let contents = self.contents(path, Some(&wanted))?;
        let change = match contents {
            FolderContents::Empty => SetupChange::Added,
            FolderContents::Disposable(_) => SetupChange::Updated,
            FolderContents::AsWanted => return Ok(SetupChange::Unchanged),
            _ => return Ok(SetupChange::Kept),
        };
        if self.is_locked() {
            self.record_new_folders(path);
            let (mut batch, read) = (Batch::of(1), async |_: &FileInfo, _| Ok(BOOTSTRAP.to_vec()));
            let staged = wanted.stage(&mut batch, path, &contents, &files, read).await?;
            self.install(&mut batch, staged, path, &wanted)?;
        }
        Ok(change)
    }

    fn remove_bootstrap(&mut self, path: &Path) -> Result<Option<SetupChange>> {
        if self.copies.get(path).is_none_or(|ours| ours.skill.is_some()) {
            return Ok(None);
        }
        let contents = self.contents(path, None)?;
        let change = match contents {
            FolderContents::Empty => None,
            FolderContents::Disposable(_) => Some(SetupChange::Removed),
            _ => return Ok(Some(SetupChange::Kept)),
        };
        if self.is_locked() {
            self.uninstall(path, &contents)?;
        }
        Ok(change)
    }
}

fn folder(machine: &Machine, agent: Agent, connected: &BTreeSet<Agent>) -> Option<PathBuf> {
    let place = Place::global(machine);
    place.skills_folder(place.host_among(agent, connected)).ok().map(|folder| folder.join(BOOTSTRAP_NAME))
}

fn step(change: SetupChange, path: &Path) -> SetupStep {
    SetupStep { part: SetupPart::Skill, change, path: path.display().to_string() }
}
