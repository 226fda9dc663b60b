//! Handoffs and native uses together, for the library and for one skill.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use jiff::SignedDuration;
use skilltree_model::{
    Agent, AgentUse, Availability, EventDetail, EventType, MissedPrompts, Outcome, Result, RevisionId, RevisionReports,
    SkillId, SkillState, SkillUsage, Usage, UseOfSkill,
};

use super::advice::{Evidence, RECENT};
use super::native::NativeUse;
use crate::activity::ActivityLog;
use crate::core::store::events::Handoffs;
use crate::core::store::{EventFilter, SkillKey, SkillRecord, Store, now};
use crate::core::{Core, LiveCatalog, Permit, Visibility};
use crate::installs::AgentSkills;

/// A skill's revisions are compared by this many of its newest reports.
const REPORTS_READ: usize = 2_000;

/// Says which skills each agent used, how often and when.
#[derive(Clone)]
pub struct UseFigures {
    store: Arc<Store>,
    catalog: LiveCatalog,
    activity_log: ActivityLog,
}

impl UseFigures {
    pub(crate) fn new(core: &Core, _: &Permit, activity_log: ActivityLog) -> Self {
        Self { store: core.store.clone(), catalog: core.catalog.clone(), activity_log }
    }

    pub async fn of_library(
        &self,
        native: &NativeUse,
        agents: &[AgentSkills],
        missed: Option<MissedPrompts>,
    ) -> Result<Usage> {
        let (catalog, now) = (self.catalog.current().await?, now());
        let mut handoffs: HashMap<SkillKey, Vec<Handoffs>> = HashMap::new();
        for row in self.store.handoffs_by_actor(None, now - RECENT).await? {
            handoffs.entry(row.skill).or_default().push(row);
        }
        let (mut skills, mut advice) = (Vec::new(), Vec::new());
        for skill in catalog.all().filter(|skill| !skill.summary.is_workflow) {
            let handoffs = handoffs.get(&skill.key).map_or(&[][..], Vec::as_slice);
            let (usage, is_active) = (usage_of(skill, native, handoffs), skill.summary.state == SkillState::Active);
            skills.extend((is_active || usage.uses > 0).then_some(usage));
            if is_active && skill.summary.project.is_none() {
                let evidence = Evidence { skill, native, handoffs, missed: missed.as_ref(), now };
                advice.extend(agents.iter().filter_map(|agent| evidence.advice(agent)));
            }
        }
        skills.sort_by_key(|skill| Reverse((skill.uses, skill.last_used)));
        advice.sort_by_key(|it| (it.make != Availability::Installed, it.agent));
        let (not_in_library, transcripts) = (native.tally.unknown.clone(), native.tally.transcripts.clone());
        Ok(Usage { skills, not_in_library, advice, transcripts, missed })
    }

    pub async fn of_skill(&self, id: &SkillId, native: &NativeUse) -> Result<UseOfSkill> {
        let skill = self.store.find(&Visibility::All, id).await?;
        let handoffs = self.store.handoffs_by_actor(Some(skill.key), now()).await?;
        let mut days = self.activity_log.usage(id).await?;
        for day in &mut days {
            let span = day.start..day.start + SignedDuration::from_hours(24);
            day.native =
                native.by_agent(skill.key).flat_map(|(_, it)| &it.times).filter(|at| span.contains(at)).count();
        }
        Ok(UseOfSkill { usage: usage_of(&skill, native, &handoffs), days, revisions: self.revisions(&skill).await? })
    }

    async fn revisions(&self, skill: &SkillRecord) -> Result<Vec<RevisionReports>> {
        let filter =
            EventFilter { skill: Some(skill.key), kind: Some(EventType::AgentReport), ..EventFilter::default() };
        let mut outcomes: HashMap<RevisionId, Vec<Outcome>> = HashMap::new();
        for event in self.store.events(&filter, REPORTS_READ).await? {
            match event.detail {
                EventDetail::AgentReport { outcome, revision: Some(revision), .. } if outcome != Outcome::Started => {
                    outcomes.entry(revision).or_default().push(outcome);
                }
                _ => {}
            }
        }
        let mut seen = HashSet::new();
        let entries = self.store.history(skill.key).await?.into_iter().filter(|it| seen.insert(it.revision.clone()));
        let reported = entries.filter_map(|entry| {
            let outcomes = outcomes.get(&entry.revision)?;
            let failed = outcomes.iter().filter(|outcome| **outcome == Outcome::Failed).count();
            Some(RevisionReports {
                is_current: entry.revision == skill.summary.revision,
                revision: entry.revision,
                number: entry.number,
                completed: outcomes.len() - failed,
                failed,
            })
        });
        Ok(reported.collect())
    }
}

fn usage_of(skill: &SkillRecord, native: &NativeUse, handoffs: &[Handoffs]) -> SkillUsage {
    let mut by_agent: BTreeMap<String, AgentUse> = BTreeMap::new();
    let mut add = |name: String, native, handoffs, last_used| {
        let unused = AgentUse { agent: name.clone(), native: 0, handoffs: 0, last_used: None };
        let sum = by_agent.entry(name).or_insert(unused);
        (sum.native, sum.handoffs) = (sum.native + native, sum.handoffs + handoffs);
        sum.last_used = sum.last_used.max(last_used);
    };
    for (agent, uses) in native.by_agent(skill.key) {
        add(agent.to_string(), uses.count, 0, uses.times.last().copied());
    }
    for Handoffs { actor, count, last, .. } in handoffs {
        add(Agent::named(actor).map_or_else(|_| actor.clone(), |agent| agent.to_string()), 0, *count, Some(*last));
    }
    let mut agents: Vec<AgentUse> = by_agent.into_values().collect();
    agents.sort_by_key(|agent| Reverse(agent.uses()));
    SkillUsage {
        id: skill.summary.id.clone(),
        uses: agents.iter().map(AgentUse::uses).sum(),
        last_used: agents.iter().filter_map(|agent| agent.last_used).max(),
        agents,
    }
}
