//! Which skills each agent has installed, and which it gets on demand.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use skilltree_agents::{Ledger, Lock, Machine, Place, Shown};
use skilltree_model::{Agent, AgentFolders, Availability, Result};
use tokio::sync::Mutex;

use super::Installs;
use crate::core::View;
use crate::core::store::SkillKey;

/// A table asks at every keystroke, and the answer takes reading every skill in the agents' folders. Skilltree's own
/// changes show at once, and those that were made by hand after this long.
const LIFETIME: Duration = Duration::from_secs(10);

pub struct AgentSkills {
    pub agent: Agent,
    installed: HashSet<SkillKey>,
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
                served: view.served.filter(|_| view.connection.state.is_connected()),
            }
        });
        let others = machine.other_agents().into_iter().map(|AgentFolders { agent, .. }| {
            let locked = lock.iter().flat_map(|lock| &lock.skills).filter(|(_, it)| it.agents.contains(&agent));
            AgentSkills {
                agent,
                installed: locked.filter_map(|(id, _)| Some(catalog.by_id(id)?.key)).collect(),
                served: None,
            }
        });
        Ok(cache
            .insert(LastRead { version, at: Instant::now(), agents: agents.chain(others).collect() })
            .agents
            .clone())
    }
}
