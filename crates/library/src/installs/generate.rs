//! Generating a workflow: a sync of its package, and of the skills that each tool's steps need.

use std::collections::{BTreeMap, BTreeSet};

use skilltree_agents::{Ledger, Lock, Locked, Place};
use skilltree_model::workflow::{Generation, Tool, Workflow};
use skilltree_model::{Agent, Base, Error, Result, RevisionId, SkillId};

use super::Installs;
use super::choice::visibility_in;
use super::sync::report;
use crate::core::Visibility;
use crate::core::store::SkillRecord;
use crate::threads::on_own_thread;
use crate::workflows::{find_workflow, package_text, pin_workflow, workflow_document};

#[derive(Clone)]
pub struct GenerateRequest {
    pub name: SkillId,
    /// Every tool that has a step, if empty.
    pub tools: Vec<Tool>,
    /// The revision that a preview showed.
    pub base: Option<Base>,
    pub dry_run: bool,
}

type Needs = BTreeMap<SkillId, (RevisionId, BTreeSet<Agent>)>;
/// Which skills go to which agents.
type Copies = BTreeSet<(SkillId, Agent)>;

/// A revision that a generated workflow relies on finding beside it.
pub(super) struct LockedPin {
    workflow: SkillId,
    pub skill: SkillId,
    digits: String,
}

impl Installs {
    /// Adds a workflow and its skills to a place's lock file, and installs those alone.
    ///
    /// What an earlier generation added, and no step needs any more, is taken out.
    pub async fn generate_workflow(&self, place: &Place, request: &GenerateRequest) -> Result<Generation> {
        let (installs, place, request) = (self.clone(), place.clone(), request.clone());
        on_own_thread(async move || installs.install_workflow(&place, &request).await).await
    }

    async fn install_workflow(&self, place: &Place, request: &GenerateRequest) -> Result<Generation> {
        let record = find_workflow(&self.store, &Visibility::All, &request.name).await?;
        let (name, revision) = (record.summary.id.clone(), record.summary.revision.clone());
        request.base.as_ref().map_or(Ok(()), |base| base.check(&name, &revision))?;
        let needs = self.needs(&record, &request.tools).await?;
        if let Some(project) = record.summary.project.as_ref()
            && !visibility_in(place)?.allows(&record)
        {
            let cause = format!("`{name}` belongs to the project {project}");
            return Err(Error::invalid(cause, "generate it there, or make it global first"));
        }

        let dry_run = request.dry_run;
        let mut ledger = Ledger::open(&place.machine, dry_run)?;
        let before = Lock::read(place)?.unwrap_or_default();
        let pins = self.locked_pins(&before).await?;
        let is_broken = |pin: &&LockedPin| {
            pin.workflow != name && needs.get(&pin.skill).is_some_and(|(needed, _)| !needed.starts_with(&pin.digits))
        };
        if let Some(LockedPin { workflow, skill, digits }) = pins.iter().find(is_broken) {
            return Err(Error::invalid(
                format!("`{workflow}` is generated here and pins `{skill}` to {digits}, but `{name}` needs another"),
                format!(
                    "pin them alike, or take it out with `skilltree sync --remove {workflow}`; nothing was changed"
                ),
            ));
        }
        let mut lock = before.clone();
        for (id, (revision, agents)) in &needs {
            let mut agents = agents.clone();
            agents.extend(lock.skills.get(id).into_iter().flat_map(|locked| &locked.agents));
            lock.skills.insert(id.clone(), Locked::new(revision.clone(), agents));
        }
        let mut touched: BTreeSet<SkillId> = needs.keys().cloned().collect();
        touched.extend(
            self.lock_needed(place, &visibility_in(place)?, &mut lock, touched.iter().cloned().collect()).await?,
        );
        let generated = ledger.generated.entry(place.lock_file()).or_default();
        generated.extend(copies_in(&lock).difference(&copies_in(&before)).cloned());
        let dropped = self.dropped_copies(place, request, [&before, &lock], generated).await?;
        generated.retain(|copy| !dropped.contains(copy));
        let lock = without(lock, &dropped);
        touched.extend(dropped.into_iter().map(|(id, _)| id));
        let plan = self.plan_for(place, &lock, ledger, &touched).await?;
        let report = match dry_run {
            true => report(place, lock != before, plan),
            false => self.carry_out(place, (lock != before).then_some(&lock), plan).await?,
        };
        Ok(Generation { files: package_text(&self.store, &revision).await?, name, revision, dry_run, report })
    }

    /// The copies that the workflow needed `before`, and that nothing in the lock file needs `after`.
    ///
    /// A skill goes only if it is among those that were `generated`, since the owner may have chosen any other.
    async fn dropped_copies(
        &self,
        place: &Place,
        GenerateRequest { name, tools, .. }: &GenerateRequest,
        [before, after]: [&Lock; 2],
        generated: &Copies,
    ) -> Result<Copies> {
        let Some(earlier) = self.locked_workflows(before).await?.remove(name) else { return Ok(Copies::new()) };
        // The lock file may still list a tool that an earlier revision had, if it was last generated for others alone.
        let mut dropped = copies_for(name, &earlier);
        for &agent in before.skills[name].agents.iter().filter(|&&agent| !has_step_for(&earlier, agent)) {
            dropped.insert((name.clone(), agent));
            dropped.extend(generated.iter().filter(|(_, reader)| *reader == agent).cloned());
        }
        dropped.retain(|copy @ (id, agent)| {
            let is_asked_for = tools.is_empty() || tools.iter().any(|tool| tool.agent() == Some(*agent));
            is_asked_for && (id == name || generated.contains(copy))
        });
        for (name, workflow) in self.locked_workflows(after).await? {
            dropped = &dropped - &copies_for(&name, &workflow);
        }
        if dropped.is_empty() {
            return Ok(dropped);
        }
        // A skill that stays may refer to one of them.
        let mut rest = without(after.clone(), &dropped);
        let staying = rest.skills.keys().cloned().collect();
        self.lock_needed(place, &visibility_in(place)?, &mut rest, staying).await?;
        Ok(&dropped - &copies_in(&rest))
    }

    pub(super) async fn locked_pins(&self, lock: &Lock) -> Result<Vec<LockedPin>> {
        let mut pins = Vec::new();
        for (name, workflow) in self.locked_workflows(lock).await? {
            for node in workflow.nodes {
                let is_pinned = !node.revision.is_empty() && node.tool != Tool::Manual;
                if let Some(skill) = node.resource().filter(|_| is_pinned).and_then(|id| id.parse().ok()) {
                    pins.push(LockedPin { workflow: name.clone(), skill, digits: node.revision });
                }
            }
        }
        Ok(pins)
    }

    /// The workflows in a lock file, at the revisions that it names.
    async fn locked_workflows(&self, lock: &Lock) -> Result<BTreeMap<SkillId, Workflow>> {
        let mut workflows = BTreeMap::new();
        for SkillRecord { key, summary, .. } in self.store.workflows().await? {
            let Some(Locked { revision, .. }) = lock.skills.get(&summary.id) else { continue };
            // A lock file may name any revision, even another skill's or a purged one.
            if self.store.last_entry_with(key, revision).await?.is_some_and(|entry| !entry.purged) {
                workflows.insert(summary.id, workflow_document(&self.store, revision).await?);
            }
        }
        Ok(workflows)
    }

    async fn needs(&self, record: &SkillRecord, tools: &[Tool]) -> Result<Needs> {
        let (workflow, pins) = pin_workflow(&self.store, &Visibility::All, record).await?;
        let (mut needs, mut targets) = (Needs::new(), BTreeSet::new());
        for (node, pin) in workflow.nodes.iter().zip(pins) {
            let agent = node.tool.agent().filter(|_| tools.is_empty() || tools.contains(&node.tool));
            let Some((agent, pin)) = agent.zip(pin) else { continue };
            let (revision, agents) = needs.entry(pin.id.clone()).or_insert((pin.revision.clone(), BTreeSet::new()));
            if *revision != pin.revision {
                return Err(Error::invalid(
                    format!("the steps need two revisions of `{}`, and a folder holds one", pin.id),
                    "pin them alike, or run the workflow over MCP, which needs no generated files",
                ));
            }
            agents.insert(agent);
            targets.insert(agent);
        }
        let name = &record.summary.id;
        if targets.is_empty() {
            let cause = format!("`{name}` has no step for {}", if tools.is_empty() { "an agent" } else { "that tool" });
            return Err(Error::invalid(cause, "a workflow is generated for the tools that run its steps"));
        }
        needs.insert(name.clone(), (record.summary.revision.clone(), targets));
        Ok(needs)
    }
}

/// The agent of each step needs the workflow, and that step's skill.
fn copies_for(name: &SkillId, workflow: &Workflow) -> Copies {
    let mut copies = Copies::new();
    for node in &workflow.nodes {
        let Some(agent) = node.tool.agent() else { continue };
        copies.insert((name.clone(), agent));
        copies.extend(node.resource().and_then(|id| id.parse().ok()).map(|skill| (skill, agent)));
    }
    copies
}

fn has_step_for(workflow: &Workflow, agent: Agent) -> bool {
    workflow.nodes.iter().any(|node| node.tool.agent() == Some(agent))
}

fn copies_in(lock: &Lock) -> Copies {
    lock.skills.iter().flat_map(|(id, locked)| locked.agents.iter().map(|agent| (id.clone(), *agent))).collect()
}

fn without(mut lock: Lock, copies: &Copies) -> Lock {
    for (id, agent) in copies {
        lock.skills.get_mut(id).map(|locked| locked.agents.remove(agent));
    }
    lock.skills.retain(|_, locked| !locked.agents.is_empty());
    lock
}
