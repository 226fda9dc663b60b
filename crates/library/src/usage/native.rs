//! The uses that agents made of skills by themselves, matched to the library's skills.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use skilltree_agents::transcripts::{Counter, Coverage, UseLog};
use skilltree_model::{Agent, ImportProgress, TranscriptsRead, UnknownSkill};

use super::names::Names;
use crate::core::store::SkillKey;

const READ_AGENTS: [Agent; 3] = [Agent::ClaudeCode, Agent::Codex, Agent::Gemini];
/// Claude Code's counter and its transcript note one use at slightly different times.
const SAME_USE: SignedDuration = SignedDuration::from_mins(1);

/// The default knows of no use, as in the demo.
#[derive(Clone, Default)]
pub struct NativeUse {
    pub(super) tally: Arc<Tally>,
    /// Present while this process is still reading transcripts, so that the counts will grow.
    pub progress: Option<ImportProgress>,
}

#[derive(Default)]
pub(super) struct Tally {
    skills: HashMap<SkillKey, BTreeMap<Agent, Uses>>,
    pub unknown: Vec<UnknownSkill>,
    pub transcripts: Option<Vec<TranscriptsRead>>,
    pub coverage: BTreeMap<Agent, Coverage>,
}

#[derive(Default)]
pub(super) struct Uses {
    pub count: usize,
    /// Oldest first. A counter tells only the time of the last use, so there may be fewer times than uses.
    pub times: Vec<Timestamp>,
}

impl NativeUse {
    pub fn reads_transcripts(&self) -> bool {
        self.tally.transcripts.is_some()
    }

    pub(crate) fn count(&self, skill: SkillKey) -> usize {
        self.by_agent(skill).map(|(_, uses)| uses.count).sum()
    }

    pub(super) fn by_agent(&self, skill: SkillKey) -> impl Iterator<Item = (Agent, &Uses)> {
        self.tally.skills.get(&skill).into_iter().flatten().map(|(agent, uses)| (*agent, uses))
    }

    pub(super) fn times(&self, skill: SkillKey, agent: Agent) -> &[Timestamp] {
        self.by_agent(skill).find(|(user, _)| *user == agent).map_or(&[], |(_, uses)| &uses.times)
    }
}

impl Tally {
    /// `log` is absent without the owner's consent.
    pub fn new(log: Option<&UseLog>, counters: &[Counter], names: &Names) -> Self {
        let (mut tally, mut unknown) = (Self::default(), BTreeMap::<&str, usize>::new());
        for (agent, skill, times) in log.into_iter().flat_map(UseLog::uses) {
            match names.find(skill) {
                Some(key) => tally.uses(key, agent).add(times),
                None if skill.may_be_command => {}
                None => *unknown.entry(&skill.name).or_default() += times.len(),
            }
        }
        let mut counted: HashMap<SkillKey, (usize, Option<Timestamp>)> = HashMap::new();
        for (key, counter) in counters.iter().filter_map(|it| Some((names.find(&it.skill)?, it))) {
            let (count, last) = counted.entry(key).or_default();
            (*count, *last) = (*count + counter.uses, counter.last_used.max(*last));
        }
        for (key, (count, last)) in counted.into_iter().filter(|(_, (count, _))| *count > 0) {
            tally.uses(key, Agent::ClaudeCode).reconcile(count, last);
        }
        tally.unknown = unknown.into_iter().map(|(name, uses)| UnknownSkill { name: name.to_owned(), uses }).collect();
        tally.unknown.sort_by_key(|skill| Reverse(skill.uses));
        tally.coverage = log.map(|log| log.coverage.clone()).unwrap_or_default();
        tally.transcripts = log.map(|log| READ_AGENTS.into_iter().map(|agent| describe(log, agent)).collect());
        tally
    }

    fn uses(&mut self, skill: SkillKey, agent: Agent) -> &mut Uses {
        self.skills.entry(skill).or_default().entry(agent).or_default()
    }
}

fn describe(log: &UseLog, agent: Agent) -> TranscriptsRead {
    let (files, unreadable) = log.count_files(agent);
    TranscriptsRead { agent, files, unreadable, since: log.coverage.get(&agent).map(|it| it.first) }
}

impl Uses {
    fn add(&mut self, times: Vec<Timestamp>) {
        self.count += times.len();
        self.times.extend(times);
        self.times.sort_unstable();
    }

    /// A counter counts the same uses as the transcripts, and also those of transcripts that were deleted.
    fn reconcile(&mut self, count: usize, last: Option<Timestamp>) {
        self.count = self.count.max(count);
        let known = self.times.last().copied();
        self.times.extend(last.filter(|last| known.is_none_or(|known| last.duration_since(known) > SAME_USE)));
    }
}
