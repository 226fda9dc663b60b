//! Generating a workflow: a sync of its package, and of the skills that each tool's steps need.

use std::collections::{BTreeMap, BTreeSet};

use skilltree_agents::{Ledger, Lock, Locked, Place};
use skilltree_model::workflow::{Generation, PackageText, Tool};
use skilltree_model::{Agent, Base, Error, Result, RevisionId, SkillId};

use super::choice::reader_in;
use super::sync::report;
use crate::store::SkillRecord;
use crate::{Caller, Library, blocking};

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

impl Library {
    /// The files that generating a valid workflow writes. Nothing of this machine is read.
    pub async fn workflow_package(&self, caller: &Caller, name: &SkillId) -> Result<PackageText> {
        let record = self.find_workflow(caller, name).await?;
        self.pin_workflow(caller, &record).await?;
        self.package_text(&record.summary.revision).await
    }

    /// Adds a workflow and its skills to a place's lock file, and installs those alone.
    pub async fn generate_workflow(
        &self,
        caller: &Caller,
        place: &Place,
        request: &GenerateRequest,
    ) -> Result<Generation> {
        caller.require_owner("install skills on this machine")?;
        // The writer blocks on files, and its future cannot move between a server's threads.
        let (library, caller, place, request) = (self.clone(), caller.clone(), place.clone(), request.clone());
        let runtime = tokio::runtime::Handle::current();
        blocking(move || runtime.block_on(library.install_workflow(&caller, &place, &request))).await
    }

    async fn install_workflow(&self, caller: &Caller, place: &Place, request: &GenerateRequest) -> Result<Generation> {
        let record = self.find_workflow(caller, &request.name).await?;
        let (name, revision) = (record.summary.id.clone(), record.summary.revision.clone());
        request.base.as_ref().map_or(Ok(()), |base| base.check(&name, &revision))?;
        let needs = self.needs(caller, &record, &request.tools).await?;
        if let Some(project) = record.summary.project.as_ref()
            && !reader_in(place)?.sight.includes(&record)
        {
            let cause = format!("`{name}` belongs to the project {project}");
            return Err(Error::invalid(cause, "generate it there, or make it global first"));
        }

        let dry_run = request.dry_run;
        let ledger = if dry_run { Ledger::read(&place.machine) } else { Ledger::hold(&place.machine) }?;
        let before = Lock::read(place)?.unwrap_or_default();
        let mut lock = before.clone();
        for (id, (revision, agents)) in &needs {
            let mut agents = agents.clone();
            agents.extend(lock.skills.get(id).into_iter().flat_map(|locked| &locked.agents));
            lock.skills.insert(id.clone(), Locked { revision: revision.clone(), agents, profile: None });
        }
        let mut plan = self.plan(place, &lock, ledger).await?;
        plan.folders.retain(|folder| folder.wanted.is_some() && needs.contains_key(&folder.copy.id));
        plan.unavailable.retain(|copy| needs.contains_key(&copy.id));
        let report = match dry_run {
            true => report(place, lock != before, plan),
            false => self.carry_out(place, (lock != before).then_some(&lock), plan).await?,
        };
        Ok(Generation { files: self.package_text(&revision).await?, name, revision, dry_run, report })
    }

    async fn needs(&self, caller: &Caller, record: &SkillRecord, tools: &[Tool]) -> Result<Needs> {
        let (workflow, pins) = self.pin_workflow(caller, record).await?;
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
