//! What Skilltree wrote on this machine. Only what is recorded here, and still unedited, is ever replaced or removed.
//!
//! A lock file cannot serve for that, since it may come from anyone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skilltree_model::{Agent, Availability, Error, Result, SetupPart, SkillId};

use crate::config::EmptyForm;
use crate::copies::Installed;
use crate::files::{self, Readers, real_path};
use crate::machine::Machine;
use crate::{hook, server};

const VERSION: u64 = 2;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ledger {
    /// By real path.
    pub copies: BTreeMap<PathBuf, Installed>,
    /// By the real path of the configuration file.
    pub(crate) files: BTreeMap<PathBuf, WrittenFile>,
    /// The folders that were made for those files, and go again when they are empty.
    pub(crate) folders: BTreeSet<PathBuf>,
    /// What `install` and `uninstall` made of agents' own skills, by real path. `setup` does not overrule it.
    pub choices: BTreeMap<Agent, BTreeMap<PathBuf, Availability>>,
    /// By lock file, the skills that it lists for an agent only because a workflow was generated there.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub generated: BTreeMap<PathBuf, BTreeSet<(SkillId, Agent)>>,
    /// Version 1 knew one entry in each file. Each moves to `files` once its agent's folder is known.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    entries: BTreeMap<PathBuf, SingleEntry>,
    /// The agents that this process has connected or disconnected, which the files do not show in a dry run.
    #[serde(skip)]
    pub(crate) joined: BTreeMap<Agent, bool>,
    /// The lock that lets this process save, and the file to save to.
    #[serde(skip)]
    lock: Option<(File, PathBuf)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct WrittenFile {
    /// Whether the file was not there before.
    pub is_new: bool,
    pub parts: Vec<WrittenPart>,
    /// The tables and lists that were absent or empty before, by their paths.
    #[serde(rename = "vacancies")]
    pub were_empty: Vec<(Vec<String>, EmptyForm)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct WrittenPart {
    pub agent: Agent,
    pub part: SetupPart,
    /// Whether `setup` added it, and so takes it back. What `connect` added before stays.
    pub by_setup: bool,
    /// An object with the members that we added to a table, or an array with the elements that we added to a list.
    pub entries: Value,
}

#[derive(Debug, Serialize, Deserialize)]
struct SingleEntry {
    entry: Value,
    /// How many of the containers around it were there before. None if the file was not.
    depth: Option<usize>,
}

impl Ledger {
    /// Writes nothing, now or when it is saved.
    pub fn read(machine: &Machine) -> Result<Self> {
        let remedy = "delete it; Skilltree will then leave alone all that it installed before";
        let mut ledger: Self = files::read_versioned(&machine.ledger_file(), VERSION, remedy)?.unwrap_or_default();
        ledger.upgrade(machine);
        Ok(ledger)
    }

    /// It moves whenever Skilltree changes an agent's files.
    pub fn written_at(machine: &Machine) -> Option<std::time::SystemTime> {
        machine.ledger_file().metadata().ok()?.modified().ok()
    }

    /// Waits until no other process is changing agents' files.
    pub fn hold(machine: &Machine) -> Result<Self> {
        let path = machine.ledger_file();
        let lock = fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| File::create(path.with_extension("lock")))
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|cause| Error::file(&path, cause))?;
        Ok(Self { lock: Some((lock, path)), ..Self::read(machine)? })
    }

    /// For a dry run, one that writes nothing; otherwise one that is locked.
    pub fn open(machine: &Machine, dry_run: bool) -> Result<Self> {
        if dry_run { Self::read(machine) } else { Self::hold(machine) }
    }

    pub(crate) fn is_locked(&self) -> bool {
        self.lock.is_some()
    }

    pub fn save(&self) -> Result<()> {
        self.lock.as_ref().map_or(Ok(()), |(_, path)| files::write_versioned(path, VERSION, self, Readers::Owner))
    }

    /// Whether a real path is one of our copies, or inside one.
    pub fn wrote(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.copies.contains_key(folder))
    }

    /// The projects that hold copies.
    pub fn projects(&self) -> BTreeSet<PathBuf> {
        self.copies.values().filter_map(|copy| copy.project.clone()).collect()
    }

    /// The agents whose settings hold something that `setup` wrote.
    pub fn agents_set_up(&self) -> BTreeSet<Agent> {
        self.files.values().flat_map(|file| &file.parts).filter(|part| part.by_setup).map(|part| part.agent).collect()
    }

    pub(crate) fn written(&self, file: &Path, agent: Agent, part: SetupPart) -> Option<&WrittenPart> {
        self.files.get(&real_path(file))?.part(agent, part)
    }

    /// Notes the folders that writing this path will make.
    pub(crate) fn record_new_folders(&mut self, path: &Path) {
        self.folders.extend(path.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Path::to_owned));
    }

    pub(crate) fn remove_empty_folders(&mut self) {
        if self.is_locked() {
            let mut deepest_first = std::mem::take(&mut self.folders).into_iter().rev();
            self.folders
                .extend(deepest_first.by_ref().filter(|folder| fs::remove_dir(folder).is_err() && folder.exists()));
        }
    }

    fn upgrade(&mut self, machine: &Machine) {
        let servers = Agent::ALL.iter().map(|&agent| (agent, SetupPart::Server, server::setting(machine, agent)));
        let hook =
            hook::setting(machine, Agent::ClaudeCode).map(|setting| (Agent::ClaudeCode, SetupPart::Hook, setting));
        for (agent, part, (file, path)) in servers.chain(hook) {
            let file = real_path(&file);
            let Some(SingleEntry { entry, depth }) = self.entries.remove(&file) else { continue };
            let entries = if part == SetupPart::Hook { json!([entry]) } else { json!({ server::NAME: entry }) };
            let absent = depth.map_or(0, |depth| depth + 1)..=path.len();
            let empty_form =
                |length| (path[..length].iter().map(|key: &&str| key.to_string()).collect(), EmptyForm::Absent);
            let is_toml = agent == Agent::Codex;
            let were_empty = absent.filter(|length| *length > 0 || !is_toml).map(empty_form).collect();
            let parts = vec![WrittenPart { agent, part, by_setup: false, entries }];
            self.files.insert(file, WrittenFile { is_new: depth.is_none(), parts, were_empty });
        }
    }
}

impl WrittenFile {
    pub fn part(&self, agent: Agent, part: SetupPart) -> Option<&WrittenPart> {
        self.parts.iter().find(|written| written.agent == agent && written.part == part)
    }
}
