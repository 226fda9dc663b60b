//! All that is kept of the transcripts: which skill was used when, and how far each file has been read.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::ErrorKind;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skilltree_model::Agent;

use super::entry::{Entry, Session, Use, UsedSkill};
use super::files::{Transcript, transcripts};
use super::reader::{Position, Wanted, read};
use crate::bootstrap::BOOTSTRAP_NAME;
use crate::machine::Machine;

/// It outlasts the transcripts, which agents delete after some weeks.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UseLog {
    pub coverage: BTreeMap<Agent, Coverage>,
    files: BTreeMap<PathBuf, Bookmark>,
    skills: Vec<(Agent, UsedSkill)>,
    /// By id: the place of its skill in `skills`, and its time in milliseconds.
    uses: BTreeMap<u64, (usize, i64)>,
}

/// The time that an agent's transcripts tell of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub first: Timestamp,
    pub last: Timestamp,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Bookmark {
    agent: Agent,
    bytes: u64,
    modified: Timestamp,
    /// None if the file could not be read.
    position: Option<Position>,
}

type Places = HashMap<(Agent, UsedSkill), usize>;

impl UseLog {
    /// Reads what is new, and says whether anything was. `progress` is given the bytes done and the bytes in all.
    pub fn catch_up(&mut self, machine: &Machine, progress: &dyn Fn(u64, u64)) -> bool {
        let mut found = transcripts(machine);
        let (known, present) = (self.files.len(), found.iter().map(|it| &it.path).collect::<HashSet<_>>());
        // Another process may have other variables, and so look in other folders.
        self.files.retain(|path, _| present.contains(path) || path.exists());
        let has_forgotten = self.files.len() < known;
        found.retain(|it| self.files.get(&it.path).is_none_or(|mark| !mark.is_current(it)));

        let start = |it: &Transcript| self.files.get(&it.path).and_then(|mark| mark.start_in(it));
        let starts: Vec<Option<Position>> = found.iter().map(start).collect();
        let offset = |start: &Option<Position>| start.as_ref().map_or(0, |it| it.offset);
        let total = found.iter().zip(&starts).map(|(it, start)| it.bytes.saturating_sub(offset(start))).sum();
        let (mut done, mut has_read) = (0, false);
        let mut places: Places = self.skills.iter().cloned().zip(0..).collect();
        for (transcript, start) in found.iter().zip(starts) {
            let first = offset(&start);
            let advance = |at: u64| progress((done + at.saturating_sub(first)).min(total), total);
            has_read |= self.read_file(transcript, start, &mut places, &advance);
            done += transcript.bytes.saturating_sub(first);
            progress(done, total);
        }
        has_forgotten || has_read
    }

    /// Each skill with the times of its uses, oldest first.
    pub fn uses(&self) -> impl Iterator<Item = (Agent, &UsedSkill, Vec<Timestamp>)> {
        let mut times = vec![Vec::new(); self.skills.len()];
        for &(skill, at) in self.uses.values() {
            times.get_mut(skill).into_iter().for_each(|times| times.extend(Timestamp::from_millisecond(at)));
        }
        times.iter_mut().for_each(|times| times.sort_unstable());
        let used = self.skills.iter().zip(times).filter(|(_, times)| !times.is_empty());
        used.map(|((agent, skill), times)| (*agent, skill, times))
    }

    /// How many of an agent's transcripts were read, and how many could not be.
    pub fn count_files(&self, agent: Agent) -> (usize, usize) {
        let own = self.files.values().filter(|mark| mark.agent == agent);
        let unreadable = own.clone().filter(|mark| mark.position.is_none()).count();
        (own.count() - unreadable, unreadable)
    }

    /// Says whether the log has changed.
    fn read_file(
        &mut self,
        transcript: &Transcript,
        start: Option<Position>,
        places: &mut Places,
        advance: &dyn Fn(u64),
    ) -> bool {
        let &Transcript { agent, bytes, modified, .. } = transcript;
        let mut visit = |entry, _: &Session| match entry {
            Entry::Use(used) if used.skill.name != BOOTSTRAP_NAME => self.add(agent, used, modified, places),
            Entry::Failed(id) => _ = self.uses.remove(&id),
            _ => {}
        };
        let position = match read(transcript, start, Wanted::Uses, &mut visit, advance) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return false,
            outcome => outcome.ok(),
        };
        if position.is_some() {
            self.cover(agent, modified);
        }
        let bookmark = Bookmark { agent, bytes, modified, position };
        let has_changed = self.files.get(&transcript.path) != Some(&bookmark);
        self.files.insert(transcript.path.clone(), bookmark);
        has_changed
    }

    fn add(&mut self, agent: Agent, Use { id, skill, at }: Use, modified: Timestamp, places: &mut Places) {
        let (at, has_folder) = (at.unwrap_or(modified), skill.folder.is_some());
        self.cover(agent, at);
        if !has_folder && self.uses.contains_key(&id) {
            return;
        }
        let place = *places.entry((agent, skill)).or_insert_with_key(|skill| {
            self.skills.push(skill.clone());
            self.skills.len() - 1
        });
        self.uses.entry(id).or_insert((place, at.as_millisecond())).0 = place;
    }

    fn cover(&mut self, agent: Agent, at: Timestamp) {
        let coverage = self.coverage.entry(agent).or_insert(Coverage { first: at, last: at });
        *coverage = Coverage { first: coverage.first.min(at), last: coverage.last.max(at) };
    }
}

impl Bookmark {
    /// A file that could not be read is tried again, since a change of its rights leaves no other sign.
    fn is_current(&self, transcript: &Transcript) -> bool {
        (self.bytes, self.modified) == (transcript.bytes, transcript.modified) && self.position.is_some()
    }

    /// A file that has changed without growing was written anew.
    fn start_in(&self, transcript: &Transcript) -> Option<Position> {
        self.position.clone().filter(|_| transcript.bytes > self.bytes)
    }
}
