//! Which skills each agent has installed, and which it gets on demand.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;
use skilltree_agents::{Kind, Ledger, Lock, Machine, Place, Shown};
use skilltree_model::{Agent, AgentFolders, Availability, Result};
use tokio::sync::Mutex;

use super::Installs;
use super::lists::AgentView;
use crate::core::View;
use crate::core::store::SkillKey;

/// A table asks at every keystroke, and the answer takes reading every skill in the agents' folders. Skilltree's own
/// changes show at once, and those that were made by hand after this long.
const LIFETIME: Duration = Duration::from_secs(10);

pub struct AgentSkills {
    pub agent: Agent,
    installed: HashSet<SkillKey>,
    movable: HashMap<SkillKey, Timestamp>,
    /// None unless the agent is connected.
    served: Option<Arc<View>>,
}

pub(crate) type AgentSkillsCache = Arc<Mutex<Option<LastRead>>>;

pub(crate) struct LastRead {
    /// The library's last change, when the record of installs was last written, and the other agents.
    version: (i64, Option<SystemTime>, Vec<AgentFolders>),
    at: Instant,
    agents: Arc<[AgentSkills]>,
}

impl AgentSkills {
    /// None if the agent does not get the skill at all.
    pub(crate) fn availability(&self, skill: SkillKey) -> Option<Availability> {
        if self.installed.contains(&skill) {
            return Some(Availability::Installed);
        }
        self.served.as_ref()?.contains(skill.0 as u64).then_some(Availability::OnDemand)
    }

    /// When a skill's installed file was last written. None if it would lose anything on demand.
    pub(crate) fn movable_since(&self, skill: SkillKey) -> Option<Timestamp> {
        self.movable.get(&skill).copied().filter(|_| self.served.as_ref().is_some_and(|it| it.contains(skill.0 as u64)))
    }
}

impl Installs {
    /// Of the agents that have been used on this machine.
    pub async fn agent_skills(&self, machine: &Machine) -> Result<Arc<[AgentSkills]>> {
        let mut cache = self.agent_skills.lock().await;
        let version = (self.catalog.current().await?.change, Ledger::written_at(machine), machine.other_agents());
        if let Some(last) = cache.as_ref().filter(|last| last.version == version && last.at.elapsed() < LIFETIME) {
            return Ok(last.agents.clone());
        }
        let (lock, catalog) = (Lock::read(&Place::global(machine)).ok().flatten(), self.catalog.current().await?);
        let ledger = Ledger::read(machine).unwrap_or_default();
        let views = self.agent_views(machine, &ledger, &machine.agents(), |own| own).await?;
        let agents = views.into_iter().map(|view| {
            let listed = view.keys.iter().zip(view.list.shown()).filter(|(_, shown)| *shown == Shown::Whole);
            AgentSkills {
                agent: view.list.agent,
                installed: listed.filter_map(|(key, _)| *key).collect(),
                movable: movable(&view),
                served: view.served.filter(|_| view.connection.state.is_connected()),
            }
        });
        let others = machine.other_agents().into_iter().map(|AgentFolders { agent, .. }| {
            let locked = lock.iter().flat_map(|lock| &lock.skills).filter(|(_, it)| it.agents.contains(&agent));
            AgentSkills {
                agent,
                installed: locked.filter_map(|(id, _)| Some(catalog.by_id(id)?.key)).collect(),
                movable: HashMap::new(),
                served: None,
            }
        });
        Ok(cache
            .insert(LastRead { version, at: Instant::now(), agents: agents.chain(others).collect() })
            .agents
            .clone())
    }
}

/// An original that the owner chose to install is not among them, since nothing tells when that was.
fn movable(view: &AgentView) -> HashMap<SkillKey, Timestamp> {
    let skills = view.list.skills.iter().zip(&view.facts).zip(&view.keys);
    let movable = skills.filter_map(|((skill, facts), key)| {
        let can_move = matches!(skill.kind, Kind::Copy(_)) || (skill.can_hide() && facts.chosen.is_none());
        let key = key.filter(|_| can_move && skill.need.is_none())?;
        Some((key, skill.file.metadata().ok()?.modified().ok()?.try_into().ok()?))
    });
    movable.collect()
}
