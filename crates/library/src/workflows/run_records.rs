//! Finding, listing and reading runs. Whoever may run a workflow shares its runs, which is how they cross tools.

use std::collections::HashMap;
use std::path::Path;

use skilltree_model::workflow::{Entry, RunDetail, RunId, RunList, RunQuery, RunSummary};
use skilltree_model::{Error, Permission, Result};

use super::saving::Designer;
use super::{Workflows, find_workflow, workflow_at};
use crate::core::Caller;
use crate::core::store::workflows::StoredRun;
use crate::core::store::{SkillRecord, change};

impl Workflows {
    /// An agent that works in a folder is not told of the runs that were started in other projects.
    pub async fn runs(&self, caller: &Caller, query: &RunQuery) -> Result<RunList> {
        caller.require(Permission::Run)?;
        let workflows = match &query.workflow {
            Some(name) => vec![find_workflow(&self.store, &caller.visibility, name).await?],
            None => self.store.workflows().await?,
        };
        let visible = workflows.into_iter().filter(|record| caller.visibility.allows(record));
        let names: HashMap<_, _> = visible.map(|record| (record.key, record.summary.id)).collect();
        let is_wanted = |workflow, folder: Option<&str>| {
            let folders = caller.visibility.folder().zip(folder.map(Path::new));
            names.contains_key(&workflow)
                && folders.is_none_or(|(own, run)| own.starts_with(run) || run.starts_with(own))
        };
        let (mut runs, limit) = (Vec::new(), query.limit.unwrap_or(usize::MAX));
        let each = |run: StoredRun| {
            runs.push(RunSummary::new(run.id, names[&run.workflow].clone(), &run.state, run.updated_at));
        };
        self.store.runs(query.only_open, limit.saturating_add(1), is_wanted, each).await?;
        let has_more = runs.len() > limit;
        runs.truncate(limit);
        Ok(RunList { runs, has_more })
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
    /// A run with its steps and its latest `events`, or all of them.
    pub async fn run(&self, id: &RunId, events: Option<i64>) -> Result<RunDetail> {
        let (record, run) = self.workflows.find_run(&self.owner, id).await?;
        let pinned = match workflow_at(&self.store, &record, Some(run.revision.as_str())).await {
            Err(Error::NotFound { .. }) => None,
            result => Some(result?),
        };
        let events = self.store.run_events(&run, events.unwrap_or(run.last_event)).await?;
        let summary = RunSummary::new(run.id, record.summary.id, &run.state, run.updated_at);
        Ok(RunDetail { summary, revision: run.revision, folder: run.folder, steps: run.state.steps, events, pinned })
    }

    /// Deletes a run that is over, with all that was reported in it.
    pub async fn delete_run(&self, id: &RunId) -> Result<()> {
        let (_, run) = self.workflows.find_run(&self.owner, id).await?;
        if !run.state.status().is_over() {
            return Err(Error::invalid(format!("run {id} is not over"), "cancel it first"));
        }
        Ok(self.store.delete_run(&run, &self.owner, change("Deleted", format!("run {id}"))).await?)
    }
}
