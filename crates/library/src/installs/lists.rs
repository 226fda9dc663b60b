//! Agents' own lists of skills, beside what the library holds.

use std::collections::HashSet;
use std::sync::Arc;

use skilltree_agents::{AgentList, Connection, Facts, Kind, Ledger, ListedSkill, Machine, Service, Shown, connection};
use skilltree_model::{Agent, Name, Result, ScopeFilter, SkillCounts, SkillState};

use super::Installs;
use crate::core::store::{SkillKey, SkillRecord};
use crate::core::{Catalog, Purpose, View, Visibility};
use crate::import::keys_by_origin;
use crate::threads::run_in_place;

/// One agent, with one entry in `keys` and `facts` for each skill of its list.
pub(super) struct AgentView {
    pub list: AgentList,
    pub connection: Connection,
    pub keys: Vec<Option<SkillKey>>,
    pub facts: Vec<Facts>,
    /// The skills that Skilltree would hand it. None if its profile is gone.
    pub served: Option<Arc<View>>,
    pub catalog: Arc<Catalog>,
}

impl Installs {
    /// `profile` turns the profile that an agent has into the one to judge it by.
    pub(super) async fn agent_views(
        &self,
        machine: &Machine,
        ledger: &Ledger,
        agents: &[Agent],
        profile: impl Fn(Option<Name>) -> Option<Name>,
    ) -> Result<Vec<AgentView>> {
        let (launch, catalog) = (self.launch()?, self.catalog.current().await?);
        let lists: Vec<_> = run_in_place(|| {
            agents
                .iter()
                .filter(|it| it.can_be_set_up())
                .map(|&agent| AgentList::read(machine, ledger, agent))
                .collect()
        });
        let (mut origins, mut handoffs) = Default::default();
        if lists.iter().any(|list| !list.skills.is_empty()) {
            (origins, handoffs) = (keys_by_origin(&self.store, &catalog).await?, self.store.handoffs_by_skill().await?);
        }
        let mut views = Vec::new();
        for list in lists {
            let connection = connection(machine, &launch, list.agent);
            let served = self.visibility_under(profile(connection.profile.clone()).as_ref()).await?;
            let served = served.map(|visibility| catalog.view(&visibility, ScopeFilter::All, Purpose::Listing));
            let (mut keys, mut facts) = (Vec::new(), Vec::new());
            for skill in &list.skills {
                let key = match (&skill.kind, origins.get(&*skill.origin.to_string_lossy())) {
                    (Kind::Copy(id), _) => catalog.by_id(id).map(|record| record.key),
                    (_, Some(key)) => Some(*key),
                    (_, None) => self.identical_namesake(&catalog, skill).await?,
                };
                let service = match key.and_then(|key| catalog.by_key(key)) {
                    Some(record) if served.as_ref().is_some_and(|it| it.contains(record.key.0 as u64)) => {
                        Service::Served
                    }
                    Some(record) if record.summary.state == SkillState::Archived => Service::Archived,
                    _ => Service::NotServed,
                };
                let chosen = ledger.choices.get(&list.agent).and_then(|choices| choices.get(&skill.origin)).copied();
                let handoffs = key.and_then(|key| handoffs.get(&key)).copied().unwrap_or(0);
                keys.push(key);
                facts.push(Facts { service, handoffs, chosen });
            }
            views.push(AgentView { list, connection, keys, facts, served, catalog: catalog.clone() });
        }
        Ok(views)
    }

    /// An agent outside any project. None if there is no such profile.
    async fn visibility_under(&self, profile: Option<&Name>) -> Result<Option<Visibility>> {
        let visibility = Visibility::GLOBAL;
        let Some(profile) = profile else { return Ok(Some(visibility)) };
        match self.store.visibility_under(&visibility, profile).await {
            Err(skilltree_model::Error::NotFound { .. }) => Ok(None),
            found => found.map(Some),
        }
    }

    /// An import that finds a copy of a skill which it has does not note where that copy lies.
    async fn identical_namesake(&self, catalog: &Catalog, listed: &ListedSkill) -> Result<Option<SkillKey>> {
        let Some(record) = catalog.by_id(&listed.id).filter(|record| !record.is_example()) else { return Ok(None) };
        let files = self.store.manifest(&record.summary.revision).await?;
        Ok(files.iter().any(|file| file.path.is_instructions() && file.sha256 == listed.sha256).then_some(record.key))
    }
}

impl AgentView {
    pub fn counts(&self, shown: &[Shown], is_connected: bool) -> SkillCounts {
        let whole = self.keys.iter().zip(shown).filter(|(_, shown)| **shown == Shown::Whole);
        let installed: HashSet<SkillKey> = whole.clone().filter_map(|(key, _)| *key).collect();
        let served = self.served.iter().filter(|_| is_connected).flat_map(|view| view.skills());
        let is_archived = |it: &&Arc<SkillRecord>| it.summary.state == SkillState::Archived && !it.is_example();
        SkillCounts {
            installed: whole.count(),
            on_demand: served.filter(|skill| !installed.contains(&skill.key)).count(),
            archived: self.catalog.all().filter(is_archived).count(),
        }
    }

    /// The listed skills for which `test` holds.
    pub fn count(&self, test: impl Fn(&ListedSkill, &Facts) -> bool) -> usize {
        self.list.skills.iter().zip(&self.facts).filter(|(skill, facts)| test(skill, facts)).count()
    }
}
