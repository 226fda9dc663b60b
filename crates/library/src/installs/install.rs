//! Moves skills between installed and on demand.
//!
//! A skill that an agent had before Skilltree is shown or hidden by a setting. Any other gets a copy, as in a sync.

use std::collections::BTreeSet;

use skilltree_agents::{Kind, Ledger, Lock, Place, Service, Shown, Switch};
use skilltree_model::{
    Agent, Availability, InstallReport, InstallRequest, MovedOriginal, Result, SkillId, SyncRequest,
};

use super::Installs;
use super::choice::visibility_in;
use super::sync::report;
use crate::threads::on_own_thread;

impl Installs {
    /// Other locked skills are left as they are, even if they are out of sync.
    pub async fn move_skills(
        &self,
        place: &Place,
        request: &InstallRequest,
        to: Availability,
    ) -> Result<InstallReport> {
        let (installs, place, request) = (self.clone(), place.clone(), request.clone());
        on_own_thread(async move || installs.make_available(&place, &request, to).await).await
    }

    async fn make_available(&self, place: &Place, request: &InstallRequest, to: Availability) -> Result<InstallReport> {
        let (dry_run, visibility) = (request.dry_run, visibility_in(place)?);
        let before = Lock::read(place)?.unwrap_or_default();
        if let Some(team) = self.teams.chosen.as_ref().filter(|_| to == Availability::Installed) {
            self.ask(team, request.skills.clone()).await;
        }
        // Only a copy can be of a chosen revision, or of a team's skill.
        let mut unpinned = Vec::new();
        for wanted in &request.skills {
            let is_known = before.skills.contains_key(&wanted.id) || self.store.skill(&wanted.id).await?.is_some();
            let is_own = (to == Availability::OnDemand && is_known)
                || self.find_wanted(&visibility, wanted).await?.server.is_none();
            unpinned.extend((is_own && wanted.revision.is_none()).then(|| wanted.id.clone()));
        }
        let mut agents: BTreeSet<Agent> = request.agents.iter().copied().collect();
        if agents.is_empty() {
            agents.extend(before.skills.values().flat_map(|locked| &locked.agents));
            agents.extend(if agents.is_empty() || place.project.is_none() { place.usual_agents() } else { Vec::new() });
        }
        let agents: Vec<Agent> = agents.into_iter().collect();
        let originals = self.move_originals(place, &unpinned, &agents, to, true).await?;

        let ledger = Ledger::open(&place.machine, dry_run)?;
        let before = Lock::read(place)?.unwrap_or_default();
        let mut lock = before.clone();
        for &agent in &agents {
            let mut change = SyncRequest { agents: vec![agent], ..SyncRequest::default() };
            for wanted in &request.skills {
                let is_locked = lock.skills.get(&wanted.id).is_some_and(|locked| locked.agents.contains(&agent));
                let has_original = originals.iter().any(|it| it.id == wanted.id && it.agent == agent);
                match to {
                    Availability::Installed if !has_original => change.skills.push(wanted.clone()),
                    Availability::OnDemand if is_locked && !change.remove.contains(&wanted.id) => {
                        change.remove.push(wanted.id.clone())
                    }
                    _ => {}
                }
            }
            if !change.skills.is_empty() || !change.remove.is_empty() {
                lock = self.choose(place, &change, lock).await?;
            }
        }
        let mut touched: BTreeSet<SkillId> = request.skills.iter().map(|wanted| wanted.id.clone()).collect();
        let locked = lock.skills.keys().chain(before.skills.keys());
        touched.extend(locked.filter(|id| lock.skills.get(*id) != before.skills.get(*id)).cloned());
        let plan = self.plan_for(place, &lock, ledger, &touched).await?;
        if dry_run {
            return Ok(InstallReport { dry_run, originals, copies: report(place, false, plan).copies });
        }
        // A clash among the copies is refused before any setting is changed.
        let copies = self.carry_out(place, (lock != before).then_some(&lock), plan).await?.copies;
        let originals = self.move_originals(place, &unpinned, &agents, to, false).await?;
        Ok(InstallReport { dry_run, originals, copies })
    }

    /// A sync that names a skill means the same for an original that `setup` has hidden, or could hide.
    pub(super) async fn move_synced_originals(&self, place: &Place, request: &SyncRequest, lock: &Lock) -> Result<()> {
        if request.skills.is_empty() && request.remove.is_empty() {
            return Ok(());
        }
        let set_up = Ledger::read(&place.machine)?.agents_set_up();
        for agent in set_up.into_iter().filter(|agent| request.agents.is_empty() || request.agents.contains(agent)) {
            let is_locked = |id: &&SkillId| lock.skills.get(*id).is_some_and(|locked| locked.agents.contains(&agent));
            let chosen: Vec<SkillId> =
                request.skills.iter().map(|wanted| &wanted.id).filter(is_locked).cloned().collect();
            self.move_originals(place, &chosen, &[agent], Availability::Installed, false).await?;
            self.move_originals(place, &request.remove, &[agent], Availability::OnDemand, false).await?;
        }
        Ok(())
    }

    async fn move_originals(
        &self,
        place: &Place,
        ids: &[SkillId],
        agents: &[Agent],
        to: Availability,
        dry_run: bool,
    ) -> Result<Vec<MovedOriginal>> {
        if place.project.is_some() || ids.is_empty() {
            return Ok(Vec::new());
        }
        let (ids, machine): (BTreeSet<&SkillId>, _) = (ids.iter().collect(), &place.machine);
        let (mut ledger, mut moved) = (Ledger::open(machine, dry_run)?, Vec::new());
        for view in self.agent_views(machine, &ledger, agents, |own| own).await? {
            let (list, agent, mut shown) = (&view.list, view.list.agent, view.list.shown());
            let (name, has_setting) = (agent.label(), list.context(&shown, true).is_some());
            for (number, skill) in list.skills.iter().enumerate().filter(|(_, it)| !matches!(it.kind, Kind::Copy(_))) {
                let record = view.keys[number].and_then(|key| view.catalog.by_key(key));
                let Some(id) = record.map(|record| &record.summary.id).filter(|id| ids.contains(id)) else { continue };
                let is_there = (skill.shown == Shown::Whole) == (to == Availability::Installed);
                let advice = match &skill.kind {
                    _ if is_there => None,
                    _ if skill.switch == Switch::Users => {
                        Some(format!("you set that in {name}'s own settings, so change it there"))
                    }
                    _ if to == Availability::Installed => None,
                    Kind::Plugin => Some(format!("it is part of a plugin, which {name} switches only as a whole")),
                    Kind::BuiltInName => {
                        Some(format!("hiding it would also hide {name}'s built-in skill of that name"))
                    }
                    _ if !has_setting => {
                        Some(format!("{name} has no setting that hides a skill, so move its folder away"))
                    }
                    _ if !view.connection.state.is_connected() || view.facts[number].service == Service::NotServed => {
                        Some(format!("{name} could not get it from Skilltree; see `skilltree status`"))
                    }
                    _ => None,
                };
                let changed = !is_there && advice.is_none();
                if advice.is_none() {
                    ledger.choices.entry(agent).or_default().insert(skill.origin.clone(), to);
                }
                if changed {
                    shown[number] = if to == Availability::Installed { Shown::Whole } else { Shown::Name };
                }
                let state =
                    if shown[number] == Shown::Whole { Availability::Installed } else { Availability::OnDemand };
                let path = skill.origin.display().to_string();
                moved.push(MovedOriginal { id: id.clone(), agent, path, state, changed, advice });
            }
            if shown != list.shown() {
                ledger.show(machine, list, &shown)?;
            }
        }
        ledger.save().map(|()| moved)
    }
}
