//! Keeps the library current with the folders of the agents that were set up.

use skilltree_bundle::Network;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use skilltree_agents::{BUILT_IN, Ledger, Machine, Watching, real_path};
use skilltree_model::{Agent, ImportProgress, ImportReport, Result, ScannedSkill};

use super::Installs;
use crate::import::{ImportOptions, ImportRequest};
use crate::polling::{Look, poll};

const PICK_UP_PAUSE: Duration = Duration::from_secs(2);

impl Installs {
    /// Stops watching the folders that `setup` began to watch, unless an agent is still set up. Their skills stay.
    pub async fn stop_watching_agents(&self, machine: &Machine) -> Result<Vec<String>> {
        let watching = Watching::read(&self.data_dir)?;
        if !Ledger::read(machine)?.agents_set_up().is_empty() || watching == Watching::default() {
            return Ok(Vec::new());
        }
        let sources = self.store.sources().await?.into_iter();
        let ours: Vec<String> = sources.map(|it| it.address).filter(|it| watching.watched.contains(it)).collect();
        for address in &ours {
            self.imports.watch_source(address, false).await?;
        }
        Watching::default().write(&self.data_dir).map(|()| ours)
    }

    /// Runs for as long as an agent's process does. It imports each awaited folder once a skill appears in it.
    pub(crate) async fn keep_picking_up(&self, machine: &Machine) {
        // What was there at the last look, so that a broken skill is not read again and again.
        let mut tried = None;
        loop {
            let (data_dir, seen_from) = (self.data_dir.clone(), machine.clone());
            let look = move || match Awaited::look(&data_dir, &seen_from) {
                awaited if tried.as_ref() == Some(&awaited) => Look::Unchanged,
                awaited => Look::Changed(awaited),
            };
            let awaited = match poll(PICK_UP_PAUSE, look).await {
                Ok(awaited) => awaited,
                Err(error) => return tracing::warn!("cannot look for new skills: {}", error.with_hint()),
            };
            if let Err(error) = self.pick_up(machine, awaited.clone()).await {
                tracing::warn!("cannot look for new skills: {}", error.with_hint());
            }
            tried = Some(awaited);
        }
    }

    async fn pick_up(&self, machine: &Machine, awaited: Result<Awaited>) -> Result<()> {
        let Awaited { roots, origins } = awaited?;
        if origins.is_empty() {
            return Ok(());
        }
        let ledger = Ledger::read(machine)?;
        if origins.iter().all(|origin| ledger.wrote(Path::new(origin)) || is_built_in(origin)) {
            return Ok(());
        }
        let mut skills = self.imports.scan(machine, None).await?.skills;
        skills.retain(|skill| roots.contains(Path::new(&skill.folder)));
        self.import_and_watch(machine, &skills, &|_| {}).await.map(drop)
    }

    pub(super) async fn import_and_watch(
        &self,
        machine: &Machine,
        skills: &[ScannedSkill],
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<Option<ImportReport>> {
        if skills.is_empty() {
            return Ok(None);
        }
        let watched_before = self.watched_addresses().await?;
        let keys = skills.iter().map(|skill| skill.key.clone()).collect();
        let request = ImportRequest::Scanned { machine: machine.clone(), project: None, keys };
        let report =
            self.imports.run_import(&request, &ImportOptions { watch: true, ..Default::default() }, progress).await?;
        let (watched, mut watching) = (self.watched_addresses().await?, Watching::read(&self.data_dir)?);
        watching.awaited.retain(|folder| !watched.contains(&*real_path(folder).to_string_lossy()));
        watching.watched.extend(watched.difference(&watched_before).cloned());
        watching.write(&self.data_dir).map(|()| Some(report))
    }

    /// Notes the agents' folders that have no skill yet, and so are no source.
    pub(super) async fn await_folders(&self, machine: &Machine, agents: &[Agent]) -> Result<()> {
        let (watched, mut watching) = (self.watched_addresses().await?, Watching::read(&self.data_dir)?);
        let plugins = agents.contains(&Agent::ClaudeCode).then(|| machine.claude_plugins().join("cache"));
        let folders = agents.iter().flat_map(|&agent| machine.skill_folders(agent)).chain(plugins);
        watching.awaited.extend(folders.filter(|folder| !watched.contains(&*real_path(folder).to_string_lossy())));
        watching.write(&self.data_dir)
    }

    async fn watched_addresses(&self) -> Result<BTreeSet<String>> {
        Ok(self.store.sources().await?.into_iter().filter(|it| it.is_watched).map(|it| it.address).collect())
    }
}

/// The folders that had no skill at `setup`, and the skills that are in them now.
#[derive(Clone, PartialEq)]
struct Awaited {
    roots: HashSet<PathBuf>,
    origins: BTreeSet<String>,
}

impl Awaited {
    fn look(data_dir: &Path, machine: &Machine) -> Result<Self> {
        let Watching { awaited, .. } = Watching::read(data_dir)?;
        let mut folders = if awaited.is_empty() { Vec::new() } else { machine.folders(None) };
        folders.retain(|folder| awaited.contains(&folder.path));
        let skills = folders.iter().flat_map(|it| it.source().discover(&Network::default())).flat_map(|it| it.skills);
        let roots = folders.iter().map(|folder| real_path(&folder.path)).collect();
        Ok(Self { roots, origins: skills.map(|skill| skill.origin()).collect() })
    }
}

/// Codex keeps its own skills among the user's.
fn is_built_in(origin: &str) -> bool {
    Path::new(origin).parent().is_some_and(|folder| folder.ends_with(BUILT_IN))
}
