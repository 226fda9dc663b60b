//! Jev as this installation has it set up, what it is offered, and its answer as a route.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};
use skilltree_model::{Candidate, JevReport, JevStatus, Provider, Result, Route, count_of, grouped, shorten};
use skilltree_router::jev::{Ask, Jev, JevRoute, JevSettings, JevSkill, Receipt, Unavailable};
use skilltree_router::{Ranking, round};
use tokio::sync::Mutex;

use super::DESCRIPTION_CHARS;
use super::local::RoutingTask;
use super::provider_keys::Vault;
use crate::core::store::{SavedProvider, SkillRecord, Store, now};
use crate::core::{Caller, Core};

/// The client, or why there is none.
pub type JevState = Result<Arc<Jev>, String>;

pub(crate) struct JevSlot {
    store: Arc<Store>,
    /// None where Jev may not be used at all.
    pub(super) variables: Option<HashMap<String, SecretString>>,
    pub(super) vault: Vault,
    current: Mutex<Option<Current>>,
    pub(super) last_test: Mutex<LastTest>,
}

/// What the owner's latest test found. New settings count as a test that passed.
#[derive(Clone)]
pub(super) struct LastTest {
    pub at: Timestamp,
    pub failure: Option<String>,
}

impl LastTest {
    pub fn new(failure: Option<String>) -> Self {
        Self { at: now(), failure }
    }
}

struct Current {
    change: i64,
    saved: Option<SavedProvider>,
    state: JevState,
}

impl JevSlot {
    pub fn new(Core { store, config, .. }: &Core) -> Self {
        Self {
            store: store.clone(),
            variables: config.jev.clone(),
            vault: Vault::new(config),
            current: Mutex::default(),
            last_test: Mutex::new(LastTest::new(None)),
        }
    }

    /// The environment outranks what was saved in Settings.
    fn connect(&self, variables: &HashMap<String, SecretString>, saved: Option<&SavedProvider>) -> JevState {
        let saved = saved.map(|saved| self.vault.variables(saved)).transpose()?.unwrap_or_default();
        let get = |name: &str| variables.get(name).or(saved.get(name)).map(|value| value.expose_secret().to_owned());
        let settings = JevSettings::from_lookup(&get).and_then(|settings| settings.ok_or(Unavailable::NoKey));
        settings.map(|settings| Arc::new(Jev::new(settings))).map_err(|reason| reason.to_string())
    }

    /// Jev as of `change` or later. The client, with its cache and quotas, lasts until the settings change.
    pub(super) async fn client(&self, change: i64) -> Result<JevState> {
        let Some(variables) = &self.variables else { return Ok(Err(JevReport::NOT_SET_UP.to_owned())) };
        let mut current = self.current.lock().await;
        if let Some(current) = current.as_ref().filter(|current| current.change >= change) {
            return Ok(current.state.clone());
        }
        let saved = self.store.saved_provider().await?;
        if current.as_ref().is_some_and(|current| current.saved != saved) {
            *self.last_test.lock().await = LastTest::new(None);
        }
        let kept = current.take().filter(|current| current.saved == saved).map(|current| current.state);
        let state = kept.unwrap_or_else(|| self.connect(variables, saved.as_ref()));
        *current = Some(Current { change, saved, state: state.clone() });
        Ok(state)
    }
}

/// Every skill that the caller may use, and no other: those that the local router ranked, then the rest by id.
pub struct JevChoices<'a> {
    routing_task: &'a RoutingTask<'a>,
    records: Vec<&'a SkillRecord>,
    ranked: usize,
    /// The names of each category and branch, by their ids.
    names: HashMap<(&'a str, &'a str), (String, String)>,
}

impl RoutingTask<'_> {
    pub(super) fn offer(&self, ranking: &Ranking) -> JevChoices<'_> {
        let mut keys: Vec<u64> = ranking.skills.iter().map(|(key, _)| *key).collect();
        // Jev tells copies apart for itself.
        for (copy, _) in &ranking.copies {
            if !keys.contains(copy) {
                keys.push(*copy);
            }
        }
        let mut records: Vec<&SkillRecord> = keys.into_iter().filter_map(|key| self.skill(key)).collect();
        let ranked: HashSet<_> = records.iter().map(|skill| skill.key).collect();
        records.extend(self.view.skills().iter().map(|skill| &**skill).filter(|skill| !ranked.contains(&skill.key)));
        let name = |id: &str| self.catalog.subject_name(id);
        let names = self.view.branches().keys().map(|place| {
            ((place.category.as_str(), place.branch.as_str()), (name(&place.category), name(&place.branch_id())))
        });
        JevChoices { routing_task: self, records, ranked: ranked.len(), names: names.collect() }
    }
}

impl JevChoices<'_> {
    pub fn skills(&self) -> Vec<JevSkill<'_>> {
        let skills = self.records.iter().map(|record| {
            let skill = &record.summary;
            let (category_name, branch_name) = &self.names[&(skill.category.as_str(), skill.branch.as_str())];
            JevSkill {
                id: &skill.id,
                description: &skill.description,
                notes: &record.routing_notes,
                category: &skill.category,
                category_name,
                branch: &skill.branch,
                branch_name,
            }
        });
        skills.collect()
    }

    pub fn ask<'a>(&'a self, caller: &'a Caller, skills: &'a [JevSkill<'a>]) -> Ask<'a> {
        let RoutingTask { text, catalog, .. } = self.routing_task;
        Ask { caller: &caller.audience, epoch: catalog.change as u64, task: text, skills, ranked: self.ranked }
    }
}

/// Every number and word of the result is Jev's.
pub fn route_of(answer: JevRoute, local: Route) -> Route {
    let JevRoute { decision, candidates, fit, shortlists, receipt, .. } = answer;
    let shortlisted = shortlists.iter().map(|list| {
        let within = if list.within.is_empty() { String::new() } else { format!(" in {}", list.within) };
        let options = count_of(list.total, list.level.as_str());
        format!("Jev chose among {} of {options}{within}, shortlisted by the local router.", grouped(list.shown))
    });
    let brief = |candidate: Candidate| Candidate {
        description: shorten(&candidate.description, DESCRIPTION_CHARS),
        ..candidate
    };
    Route {
        status: decision.status,
        provider: Provider::Jev,
        selected_skill: decision.selected_skill,
        confidence: decision.confidence,
        trace: decision.trace,
        candidates: candidates.into_iter().map(brief).collect(),
        none_fits: round(1.0 - fit),
        words: Vec::new(),
        words_alone: None,
        followed_example: false,
        ask_in: None,
        jev: JevReport {
            status: JevStatus::Ok,
            reason: None,
            cached: receipt.cached,
            notes: shortlisted.chain(shortening_note(&receipt)).collect(),
            model: Some(receipt.model),
        },
        message: decision.message,
        ..local
    }
}

pub fn shortening_note(receipt: &Receipt) -> Option<String> {
    receipt.task_shortened.then(|| "The task was too long for Jev, which read only its start and end.".to_owned())
}
