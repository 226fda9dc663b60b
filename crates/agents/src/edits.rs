//! Edits agents' configuration files together with the record of what we wrote in them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use skilltree_model::{Agent, Error, Result, SetupChange, SetupPart, SetupStep};

use crate::config::{Document, Entry, container, entries};
use crate::files::{self, real_path};
use crate::ledger::{Ledger, WrittenFile, WrittenPart};

/// A running agent rewrites its own configuration, so an edit may have to start again.
const ATTEMPTS: usize = 5;

/// A file, and the keys that lead to a table or list in it.
pub(crate) type Setting = (PathBuf, &'static [&'static str]);

/// The changes to one agent's files. Nothing is written until all of them are known to be possible.
pub(crate) struct Edits<'a> {
    pub ledger: &'a Ledger,
    pub agent: Agent,
    by_setup: bool,
    files: Vec<OpenFile>,
    steps: Vec<SetupStep>,
}

struct OpenFile {
    path: PathBuf,
    /// None where there is no file.
    before: Option<String>,
    document: Document,
    record: WrittenFile,
}

impl Ledger {
    /// Works the edits out and, unless this ledger is only read, writes them.
    pub(crate) fn edit(
        &mut self,
        agent: Agent,
        by_setup: bool,
        plan: impl Fn(&mut Edits<'_>) -> Result<()>,
    ) -> Result<Vec<SetupStep>> {
        let mut done: Vec<SetupStep> = Vec::new();
        let mut contested = PathBuf::new();
        'attempts: for _ in 0..ATTEMPTS {
            let mut edits = Edits { ledger: self, agent, by_setup, files: Vec::new(), steps: Vec::new() };
            plan(&mut edits)?;
            let Edits { files, mut steps, .. } = edits;
            files
                .iter()
                .filter(|file| file.after() != file.before)
                .try_for_each(|it| files::refuse_read_only(&it.path))?;
            for file in files {
                if self.is_locked() && !self.write(&file)? {
                    contested = file.path;
                    continue 'attempts;
                }
                done.extend(
                    steps.extract_if(.., |step| Path::new(&step.path) == file.path && step.changes_something()),
                );
            }
            steps.retain(|step| !done.iter().any(|earlier| earlier.part == step.part && earlier.path == step.path));
            done.extend(steps);
            done.sort_by_key(|step| SetupPart::ALL.iter().position(|part| *part == step.part));
            return Ok(done);
        }
        Err(Error::invalid(format!("{} keeps changing", contested.display()), "close the agent, and try again"))
    }

    /// False if another program has changed the file since it was read.
    fn write(&mut self, file: &OpenFile) -> Result<bool> {
        let (real, after) = (real_path(&file.path), file.after());
        let old = self.files.get(&real).cloned().unwrap_or_default();
        let mut outcome = Ok(true);
        if after != file.before {
            // Saved before the writing, this keeps what is new ours even if we are killed.
            self.note(&real, file.record.clone().joined_with(&old));
            self.record_new_folders(&real);
            self.save()?;
            outcome = files::replace_if_unchanged(&file.path, file.before.as_deref(), after.as_deref());
        }
        self.note(&real, if outcome == Ok(true) { file.record.clone() } else { old });
        self.save().and(outcome)
    }

    fn note(&mut self, file: &Path, record: WrittenFile) {
        match record.parts.is_empty() {
            true => self.files.remove(file),
            false => self.files.insert(file.to_owned(), record),
        };
    }
}

impl Edits<'_> {
    /// What is there now. Null if nothing is.
    pub fn get(&mut self, (file, path): &Setting) -> Result<Value> {
        self.open(file)?.document.get(path).map_err(|reason| uneditable(file, &reason))
    }

    /// What we wrote there before. Null if nothing.
    pub fn ours(&mut self, (file, _): &Setting, part: SetupPart) -> Result<Value> {
        let agent = self.agent;
        Ok(self.open(file)?.record.part(agent, part).map(|written| written.entries.clone()).unwrap_or_default())
    }

    /// Makes our entries in a table or list exactly the wanted ones. What the user wrote or edited stays.
    pub fn set(&mut self, setting: &Setting, part: SetupPart, wanted: &Value) -> Result<()> {
        let (there, ours) = (self.get(setting)?, self.ours(setting, part)?);
        let present: HashSet<Entry<'_>> = entries(&there).into_iter().collect();
        let intact: HashSet<Entry<'_>> = entries(&ours).into_iter().filter(|entry| present.contains(entry)).collect();
        let is_taken = |(key, _): &Entry<'_>| {
            key.and_then(|key| there.get(key)).is_some_and(|value| !intact.contains(&(*key, value)))
        };
        let wanted = entries(wanted);
        let still_wanted: HashSet<&Entry<'_>> = wanted.iter().collect();
        let unwanted: HashSet<&Entry<'_>> = intact.iter().filter(|entry| !still_wanted.contains(entry)).collect();
        let is_new = |entry: &Entry<'_>| !present.contains(entry) && !is_taken(entry);
        let new = container(wanted.iter().copied().filter(is_new));
        let change = match (unwanted.is_empty(), new.is_null()) {
            (true, true) if wanted.is_empty() => entries(&ours).iter().any(is_taken).then_some(SetupChange::Kept),
            (true, true) => Some(SetupChange::Unchanged),
            (false, _) if wanted.is_empty() => Some(SetupChange::Removed),
            (true, false) if intact.is_empty() => Some(SetupChange::Added),
            _ => Some(SetupChange::Updated),
        };
        let (file, path) = setting;
        let written = container(wanted.iter().copied().filter(|entry| intact.contains(entry) || is_new(entry)));
        self.record(setting, part, written, change)?;
        let open = self.open(file)?;
        let mut edit = || {
            if !unwanted.is_empty() {
                open.document.remove(path, &|entry| unwanted.contains(&entry))?;
            }
            if !new.is_null() {
                open.note_empty(path)?;
                open.document.add(path, &new)?;
            }
            open.restore_empty()
        };
        edit().map_err(|reason| uneditable(file, &reason))
    }

    /// Changes members of a table that is partly ours and partly the user's. `ours` is our share afterwards.
    pub fn update(&mut self, setting: &Setting, part: SetupPart, new: &Value, ours: Value) -> Result<()> {
        let (file, path) = setting;
        let before = self.get(setting)?;
        self.open(file)?.document.update(path, new).map_err(|reason| uneditable(file, &reason))?;
        let change = if self.get(setting)? == before { SetupChange::Unchanged } else { SetupChange::Updated };
        self.record(setting, part, ours, Some(change))
    }

    /// Says that a part stays as someone else left it.
    pub fn report(&mut self, (file, _): &Setting, part: SetupPart, change: SetupChange) {
        self.steps.push(SetupStep { part, change, path: file.display().to_string() });
    }

    fn record(
        &mut self,
        setting: &Setting,
        part: SetupPart,
        entries: Value,
        change: Option<SetupChange>,
    ) -> Result<()> {
        let (agent, by_setup) = (self.agent, self.by_setup);
        let parts = &mut self.open(&setting.0)?.record.parts;
        match parts.iter().position(|written| written.agent == agent && written.part == part) {
            Some(position) if entries.is_null() => drop(parts.remove(position)),
            Some(position) => parts[position].entries = entries,
            None if entries.is_null() => {}
            None => parts.push(WrittenPart { agent, part, by_setup, entries }),
        }
        change.into_iter().for_each(|change| self.report(setting, part, change));
        Ok(())
    }

    fn open(&mut self, path: &Path) -> Result<&mut OpenFile> {
        if let Some(position) = self.files.iter().position(|file| file.path == path) {
            return Ok(&mut self.files[position]);
        }
        let before = files::read(path)?;
        let record = match before {
            Some(_) => self.ledger.files.get(&real_path(path)).cloned().unwrap_or_default(),
            None => WrittenFile { is_new: true, ..WrittenFile::default() },
        };
        let document = Document::new(path, before.as_deref().unwrap_or_default());
        let position = self.files.len();
        self.files.push(OpenFile { path: path.to_owned(), before, document, record });
        Ok(&mut self.files[position])
    }
}

impl OpenFile {
    /// None if there is to be no file.
    fn after(&self) -> Option<String> {
        let text = self.document.text();
        let is_needless = text.trim().is_empty() && self.record.is_new && !self.path.is_symlink();
        Some(text).filter(|text| !is_needless && (self.before.is_some() || !text.is_empty()))
    }

    fn note_empty(&mut self, path: &[&str]) -> Result<(), String> {
        for length in 0..=path.len() {
            let keys: Vec<String> = path[..length].iter().map(ToString::to_string).collect();
            if !self.record.were_empty.iter().any(|(known, _)| *known == keys) {
                self.record.were_empty.extend(self.document.empty_form(&path[..length])?.map(|was| (keys, was)));
            }
        }
        Ok(())
    }

    /// Gives back the tables and lists that are empty again, from the inside out. The file's top comes last of all.
    fn restore_empty(&mut self) -> Result<(), String> {
        self.record.were_empty.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        for (path, was) in &self.record.were_empty {
            if !path.is_empty() || self.record.parts.is_empty() {
                self.document.restore_empty(&path.iter().map(String::as_str).collect::<Vec<_>>(), was)?;
            }
        }
        Ok(())
    }
}

impl WrittenFile {
    /// Also claims what an earlier record claimed, where that does not contradict this one.
    fn joined_with(mut self, earlier: &Self) -> Self {
        for old in &earlier.parts {
            match self.parts.iter_mut().find(|new| new.agent == old.agent && new.part == old.part) {
                Some(new) => new.entries = container(entries(&old.entries).into_iter().chain(entries(&new.entries))),
                None => self.parts.push(old.clone()),
            }
        }
        self
    }
}

/// The value of a setting, without editing its file. Null if it has none.
pub(crate) fn read_setting((file, path): &Setting) -> Result<Value> {
    let document = Document::new(file, &files::read(file)?.unwrap_or_default());
    document.get(path).map_err(|reason| uneditable(file, &reason))
}

fn uneditable(file: &Path, reason: &str) -> Error {
    Error::invalid(format!("cannot edit {}: {reason}", file.display()), "fix it and try again; nothing was changed")
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use serde_json::json;

    use super::*;
    use crate::Machine;

    #[test]
    fn a_write_by_another_program_during_an_edit_is_kept() {
        let home = tempfile::tempdir().unwrap();
        let (setting, writes): (Setting, _) = ((home.path().join("settings.json"), &["servers"]), Cell::new(0));
        let mut ledger = Ledger::hold(&Machine::at(home.path())).unwrap();
        let mut edit_during = |most_writes| {
            ledger.edit(Agent::Cursor, false, |edits| {
                edits.set(&setting, SetupPart::Server, &json!({ "ours": most_writes }))?;
                if writes.get() < most_writes {
                    writes.set(writes.get() + 1);
                    std::fs::write(&setting.0, json!({ "count": writes.get() }).to_string()).unwrap();
                }
                Ok(())
            })
        };
        edit_during(2).unwrap();
        assert_eq!(read_setting(&(setting.0.clone(), &[])), Ok(json!({ "count": 2, "servers": { "ours": 2 } })));
        assert!(edit_during(100).unwrap_err().to_string().contains("keeps changing"));
        assert_eq!(read_setting(&(setting.0.clone(), &[])), Ok(json!({ "count": writes.get() })));
    }
}
