//! Sets an agent up, and undoes that.

use std::path::{Path, PathBuf};

use serde_json::Value;
use skilltree_bundle::hash_bytes;
use skilltree_model::{
    Agent, ConnectReport, ConnectRequest, Error, FileInfo, Result, SetupChange, SetupPart, SetupState, SetupStep,
};

use crate::config::{self, Found, Slot};
use crate::copies::Standing;
use crate::files::{self, Readers, real_path};
use crate::folders::Machine;
use crate::launch::{HOOK_COMMAND, Launch};
use crate::ledger::{Installed, Ledger, WrittenEntry};
use crate::place::Place;
use crate::recipes::{hook_entry, hook_slot, server_slot, stdio_entry};

pub(crate) const BOOTSTRAP_NAME: &str = "skilltree";
const BOOTSTRAP: &[u8] = include_bytes!("bootstrap.md");

/// Every file is read, and may be refused, before any is written.
pub async fn connect(machine: &Machine, launch: &Launch, request: &ConnectRequest) -> Result<ConnectReport> {
    let &ConnectRequest { agent, hook, undo, dry_run, .. } = request;
    if hook && agent != Agent::ClaudeCode {
        return Err(Error::invalid("only Claude Code takes the prompt hook", "leave out `--hook`"));
    }
    let mut ledger = if dry_run { Ledger::read(machine)? } else { Ledger::hold(machine)? };
    let command = |mode| (!undo).then(|| launch.for_agent(mode, request.profile.as_ref()));
    let only_hook = undo && hook;

    let mut edits = Vec::new();
    if !only_hook {
        let entry = command("--stdio").map(|command| stdio_entry(agent, &command));
        edits.extend(Edit::plan(&ledger, SetupPart::Server, machine.servers_file(agent), &server_slot(agent), entry)?);
    }
    // A hook from before must follow the server to a new program, library or profile.
    if hook || (agent == Agent::ClaudeCode && has_earlier_hook(machine, &ledger, undo)?) {
        let entry = command(HOOK_COMMAND).map(|command| hook_entry(&command));
        edits.extend(Edit::plan(&ledger, SetupPart::Hook, machine.hooks_file(), &hook_slot(), entry)?);
    }
    let mut steps = Vec::new();
    for edit in edits {
        steps.push(edit.step.clone());
        if !dry_run {
            edit.apply(&mut ledger)?;
        }
    }
    if let Some(path) = bootstrap_folder(machine, agent).filter(|_| !only_hook) {
        let change = match undo {
            false => Some(add_bootstrap(&mut ledger, &path, dry_run).await?),
            true if is_shared(machine, &ledger, agent, &path) => None,
            true => remove_bootstrap(&mut ledger, &path, dry_run)?,
        };
        steps.extend(change.map(|change| step(SetupPart::Skill, change, &path)));
        ledger.save()?;
    }
    Ok(ConnectReport { agent, dry_run, steps })
}

/// Whether an agent's configuration starts this library, whoever wrote it.
pub fn setup_state(machine: &Machine, launch: &Launch, agent: Agent) -> SetupState {
    let names_library = |entry: &Value| {
        let arguments = entry["args"].as_array().map(Vec::as_slice).unwrap_or_default();
        match arguments.iter().position(|argument| argument == "--data-dir") {
            Some(place) => arguments.get(place + 1).is_some_and(|folder| *folder == *launch.data_dir),
            None => {
                *arguments == ["--stdio"]
                    && crate::default_data_dir().is_ok_and(|default| default == Path::new(&launch.data_dir))
            }
        }
    };
    match look(&machine.servers_file(agent), &server_slot(agent)).map(|(_, found)| found.entry) {
        Err(error) => SetupState::Unreadable { reason: error.to_string() },
        Ok(None) => SetupState::NotSetUp,
        Ok(Some(entry)) if names_library(&entry) => {
            let has_hook = || look(&machine.hooks_file(), &hook_slot()).is_ok_and(|(_, found)| found.entry.is_some());
            SetupState::SetUp { hook: agent == Agent::ClaudeCode && has_hook() }
        }
        Ok(Some(_)) => SetupState::Elsewhere,
    }
}

/// One that was edited counts only for an undo, which says that it stays.
fn has_earlier_hook(machine: &Machine, ledger: &Ledger, undo: bool) -> Result<bool> {
    let file = machine.hooks_file();
    let Some(written) = ledger.entries.get(&real_path(&file)) else { return Ok(false) };
    Ok(undo || look(&file, &hook_slot())?.1.entry.as_ref() == Some(&written.entry))
}

/// One change to one configuration file.
struct Edit {
    step: SetupStep,
    file: PathBuf,
    /// None where there is no file.
    before: Option<String>,
    after: Option<String>,
    record: Option<WrittenEntry>,
}

impl Edit {
    /// Without a `wanted` entry, ours is removed.
    fn plan(
        ledger: &Ledger,
        part: SetupPart,
        file: PathBuf,
        slot: &Slot,
        wanted: Option<Value>,
    ) -> Result<Option<Self>> {
        let (before, found) = look(&file, slot)?;
        let text = before.as_deref().unwrap_or_default();
        let written = ledger.entries.get(&real_path(&file));
        let ours = written.filter(|written| found.entry.as_ref() == Some(&written.entry));
        let put = |entry: Value, depth| {
            let after = config::put(text, slot, &entry).map_err(|reason| uneditable(&file, &reason))?;
            Ok::<_, Error>((Some(after), Some(WrittenEntry { entry, depth })))
        };
        let (change, (after, record)) = match (wanted, &found.entry, ours) {
            (None, None, _) => return Ok(None),
            (None, Some(_), None) => (SetupChange::Kept, (before.clone(), written.cloned())),
            (None, Some(_), Some(ours)) => {
                let after = config::remove(text, slot, ours.depth.unwrap_or(0));
                let after = after.map_err(|reason| uneditable(&file, &reason))?;
                let is_needless = ours.depth.is_none() && config::is_blank(&after) && !file.is_symlink();
                (SetupChange::Removed, ((!is_needless).then_some(after), None))
            }
            (Some(entry), None, _) => (SetupChange::Added, put(entry, before.as_ref().map(|_| found.depth))?),
            (Some(entry), Some(there), _) if entry == *there => {
                let record = written.map(|written| WrittenEntry { entry, depth: written.depth });
                (SetupChange::Unchanged, (before.clone(), record))
            }
            (Some(entry), Some(_), Some(ours)) => (SetupChange::Updated, put(entry, ours.depth)?),
            (Some(_), Some(_), None) => {
                let how =
                    if written.is_some() { "was edited since `connect` wrote it" } else { "`connect` did not write" };
                let cause = format!("{} has a `skilltree` {part} that {how}", file.display());
                return Err(Error::invalid(cause, "keep it, or remove it and connect again; nothing was changed"));
            }
        };
        Ok(Some(Self { step: step(part, change, &file), file, before, after, record }))
    }

    fn apply(self, ledger: &mut Ledger) -> Result<()> {
        let Self { file, before, after, record, .. } = self;
        let real = real_path(&file);
        if after != before {
            // A running agent rewrites its own configuration.
            if files::read(&file)? != before {
                return Err(Error::invalid(format!("{} changed meanwhile", file.display()), "run the command again"));
            }
            match after {
                Some(text) => files::write(&file, &text, Readers::Owner)?,
                None => std::fs::remove_file(&file).map_err(|cause| Error::file(&file, cause))?,
            }
        }
        match record {
            Some(record) => ledger.entries.insert(real, record),
            None => ledger.entries.remove(&real),
        };
        ledger.save()
    }
}

/// The program that an agent's `skilltree` entry starts.
pub fn configured_program(machine: &Machine, agent: Agent) -> Option<String> {
    let (_, found) = look(&machine.servers_file(agent), &server_slot(agent)).ok()?;
    found.entry?["command"].as_str().map(str::to_owned)
}

fn look(file: &Path, slot: &Slot) -> Result<(Option<String>, Found)> {
    let text = files::read(file)?;
    let found = config::find(text.as_deref().unwrap_or_default(), slot).map_err(|reason| uneditable(file, &reason))?;
    Ok((text, found))
}

fn uneditable(file: &Path, reason: &str) -> Error {
    Error::invalid(format!("cannot edit {}: {reason}", file.display()), "mend it and try again; nothing was changed")
}

fn step(part: SetupPart, change: SetupChange, path: &Path) -> SetupStep {
    SetupStep { part, change, path: path.display().to_string() }
}

fn bootstrap_folder(machine: &Machine, agent: Agent) -> Option<PathBuf> {
    Place::global(machine).skills_folder(agent).ok().map(|folder| folder.join(BOOTSTRAP_NAME))
}

/// People link one agent's folder of skills to another's.
fn is_shared(machine: &Machine, ledger: &Ledger, leaving: Agent, path: &Path) -> bool {
    Agent::ALL.iter().any(|&agent| {
        agent != leaving
            && ledger.entries.contains_key(&real_path(&machine.servers_file(agent)))
            && bootstrap_folder(machine, agent).as_deref() == Some(path)
    })
}

async fn add_bootstrap(ledger: &mut Ledger, path: &Path, dry_run: bool) -> Result<SetupChange> {
    let (bytes, sha256) = (BOOTSTRAP.len() as u64, hash_bytes(BOOTSTRAP));
    let files = [FileInfo { path: "SKILL.md".parse()?, bytes, sha256, executable: false }];
    let wanted = Installed::new(None, &files, None);
    let change = match ledger.standing(path, Some(&wanted))? {
        Standing::Empty => SetupChange::Added,
        Standing::Disposable => SetupChange::Updated,
        Standing::AsWanted => return Ok(SetupChange::Unchanged),
        _ => return Ok(SetupChange::Kept),
    };
    if !dry_run {
        ledger.install(path, &wanted, &files, async |_: &FileInfo, _| Ok(BOOTSTRAP.to_vec())).await?;
    }
    Ok(change)
}

fn remove_bootstrap(ledger: &mut Ledger, path: &Path, dry_run: bool) -> Result<Option<SetupChange>> {
    if ledger.copies.get(path).is_none_or(|ours| ours.skill.is_some()) {
        return Ok(None);
    }
    let standing = ledger.standing(path, None)?;
    let change = match standing {
        Standing::Empty => None,
        Standing::Disposable => Some(SetupChange::Removed),
        _ => return Ok(Some(SetupChange::Kept)),
    };
    if !dry_run {
        ledger.uninstall(path, &standing)?;
    }
    Ok(change)
}
