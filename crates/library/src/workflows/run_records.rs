//! Finding, listing and reading runs. Whoever may run a workflow shares its runs, which is how they cross tools.

use std::collections::HashMap;
use std::path::Path;

use skilltree_model::workflow::{Entry, InactiveSkill, Run, RunDetail, RunId, RunList, RunQuery, RunSummary, Tool};
use skilltree_model::{Error, Permission, Result, SkillState, SkillSummary};

use super::saving::Designer;
use super::{Workflows, find_workflow, workflow_at};
use crate::core::Caller;
use crate::core::store::workflows::StoredRun;
use crate::core::store::{SkillKey, SkillRecord, change};

impl Workflows {
    /// An agent that works in a folder is not told of the runs that were started in other projects.
    pub async fn runs(&self, caller: &Caller, query: &RunQuery) -> Result<RunList> {
        caller.require(Permission::Run)?;
        let workflows = match &query.workflow {
            Some(name) => vec![find_workflow(&self.store, &caller.visibility, name).await?],
            None => self.store.workflows().await?,
        };
        let visible = workflows.into_iter().filter(|record| caller.visibility.allows(record));
        let workflows: HashMap<_, _> = visible.map(|record| (record.key, record.summary)).collect();
        let is_wanted = |workflow, folder: Option<&str>| {
            let folders = caller.visibility.folder().zip(folder.map(Path::new));
            workflows.contains_key(&workflow)
                && folders.is_none_or(|(own, run)| own.starts_with(run) || run.starts_with(own))
        };
        let (mut found, limit) = (Vec::new(), query.limit.unwrap_or(usize::MAX));
        let each = |run: StoredRun| {
            let summary = RunSummary::new(run.id, workflows[&run.workflow].id.clone(), &run.state, run.updated_at);
            // An agent is not told what became of a skill that it cannot see.
            let is_explained = caller.is_owner() && !summary.status.is_over();
            found.push((summary, is_explained.then_some((run.workflow, run.state))));
        };
        self.store.runs(query.only_open, limit.saturating_add(1), is_wanted, each).await?;
        let (has_more, mut runs) = (found.len() > limit, Vec::new());
        for (summary, state) in found.into_iter().take(limit) {
            runs.push(match state {
                Some((workflow, run)) => self.with_inactive(summary, &workflows[&workflow], &run).await?,
                None => summary,
            });
        }
        Ok(RunList { runs, has_more })
    }

    /// A run with its steps and its latest `events`, or all of them.
    pub async fn run_detail(&self, caller: &Caller, id: &RunId, events: Option<i64>) -> Result<RunDetail> {
        let (record, run) = self.find_run(caller, id).await?;
        let pinned = match workflow_at(&self.store, &record, Some(run.revision.as_str())).await {
            Err(Error::NotFound { .. }) => None,
            result => Some(result?),
        };
        let events = self.store.run_events(&run, events.unwrap_or(run.last_event)).await?;
        let summary = RunSummary::new(run.id, record.summary.id.clone(), &run.state, run.updated_at);
        let summary = self.with_inactive(summary, &record.summary, &run.state).await?;
        Ok(RunDetail { summary, revision: run.revision, folder: run.folder, steps: run.state.steps, events, pinned })
    }

    /// Adds what an agent would be refused for: the workflow, or an open step's skill, is archived or held.
    async fn with_inactive(&self, summary: RunSummary, workflow: &SkillSummary, run: &Run) -> Result<RunSummary> {
        let if_inactive = |SkillSummary { id, state, .. }: &SkillSummary, step| {
            (*state != SkillState::Active).then(|| InactiveSkill { id: id.clone(), state: *state, step })
        };
        let mut inactive = Vec::from_iter(if_inactive(workflow, None).filter(|_| !summary.status.is_over()));
        let open: Vec<_> = run.open_steps().collect();
        for step in open {
            if let Some(pin) = step.skill.as_ref().filter(|_| step.tool != Tool::Manual) {
                let skill = self.store.skill_by_key(SkillKey(pin.key)).await?;
                inactive.extend(if_inactive(&skill.summary, Some(step.id.clone())));
            }
        }
        Ok(summary.with_inactive(run, inactive))
    }

    /// The whole of a step's latest report, which a handoff may have cut short.
    pub async fn step_report(&self, caller: &Caller, id: &RunId, step: &str) -> Result<Entry> {
        let (_, run) = self.find_run(caller, id).await?;
        run.state.place_of(step)?;
        let missing = || Error::not_found(format!("report of step `{step}`"), "a step has one once it has ended");
        self.store.step_report(id, step).await?.ok_or_else(missing)
    }

    /// A run of a workflow that the caller may not see looks exactly like one that does not exist.
    pub(super) async fn find_run(&self, caller: &Caller, id: &RunId) -> Result<(SkillRecord, StoredRun)> {
        caller.require(Permission::Run)?;
        let run = self.store.run(id).await?.ok_or_else(|| RunId::unknown(id.as_str()))?;
        let record = self.store.skill_by_key(run.workflow).await?;
        if caller.visibility.allows(&record) { Ok((record, run)) } else { Err(RunId::unknown(id.as_str())) }
    }
}

impl Designer {
    /// Deletes a run that is over, with all that was reported in it.
    pub async fn delete_run(&self, id: &RunId) -> Result<()> {
        let (_, run) = self.workflows.find_run(&self.owner, id).await?;
        if !run.state.status().is_over() {
            return Err(Error::invalid(format!("run {id} is not over"), "cancel it first"));
        }
        Ok(self.store.delete_run(&run, &self.owner, change("Deleted", format!("run {id}"))).await?)
    }
}
