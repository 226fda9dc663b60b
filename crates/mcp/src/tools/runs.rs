//! The tools that run workflows. Each result says what to do next.

use serde_json::json;
use skilltree_library::{Caller, Library};
use skilltree_model::operations::*;
use skilltree_model::workflow::{Brief, Decision, Report, RunList, RunQuery};
use skilltree_model::{Error, Result, shorten};

use super::handler::Handler;
use crate::handoff::{FullSkill, LoadedSkill};
use crate::paging::{page_of, to_json, truncate_to_fit};
use crate::replies::ToolReply;
use crate::session::Session;

const LISTED_RUNS: usize = 20;
const DESCRIPTION_CHARS: usize = 400;

impl Handler for ListWorkflows {
    async fn run(self, library: &Library, caller: &Caller) -> Result<WorkflowList> {
        let query = RunQuery { workflow: self.workflow, only_open: true, limit: Some(LISTED_RUNS) };
        let RunList { runs, has_more } = library.workflows.runs(caller, &query).await?;
        let workflows = (library.workflows.workflows(caller).await?.into_iter())
            .filter(|it| query.workflow.as_ref().is_none_or(|name| *name == it.id))
            .map(|it| ListedWorkflow {
                name: it.id,
                description: it.description,
                revision: it.revision,
                project: it.project,
            });
        Ok(WorkflowList { workflows: workflows.collect(), runs, has_more_runs: has_more })
    }

    async fn reply(self, Session { library, caller, page_bytes, .. }: &Session) -> Result<ToolReply> {
        let (cursor, mut list) = (self.cursor, self.run(library, caller).await?);
        let has_more = truncate_to_fit(&mut list.runs, page_bytes / 2) || list.has_more_runs;
        let brief = |it: &ListedWorkflow| json!({ "name": it.name, "description": shorten(&it.description, DESCRIPTION_CHARS) });
        let mut workflows = list.workflows.iter().map(brief).collect();
        let next = page_of(&mut workflows, cursor, page_bytes / 2);
        Ok(ToolReply::of(
            &json!({ "workflows": workflows, "runs": list.runs, "hasMoreRuns": has_more, "nextCursor": next }),
        ))
    }
}

impl Handler for StartRun {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Brief> {
        library.workflows.start_run(caller, &self.workflow, &self.input.unwrap_or_default(), Some(self.tool)).await
    }

    async fn reply(self, session: &Session) -> Result<ToolReply> {
        with_skill(self.run(&session.library, &session.caller).await?, session).await
    }
}

impl Handler for GetRunStep {
    async fn run(self, library: &Library, caller: &Caller) -> Result<RunStep> {
        Ok(match (self.report, self.tool) {
            (Some(step), _) => RunStep::Report(library.workflows.step_report(caller, &self.run, &step).await?),
            (None, Some(tool)) => {
                RunStep::Next(library.workflows.next_step(caller, &self.run, tool, self.resume).await?.into())
            }
            (None, None) => return Err(Error::missing_argument("tool")),
        })
    }

    async fn reply(self, session: &Session) -> Result<ToolReply> {
        match self.run(&session.library, &session.caller).await? {
            RunStep::Next(brief) => with_skill(*brief, session).await,
            RunStep::Report(report) => Ok(ToolReply::of(&report)),
        }
    }
}

impl Handler for ReportRunStep {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Brief> {
        let Self { run, step, attempt, outcome, summary, artifacts, branch } = self;
        library
            .workflows
            .report_step(caller, &run, &Report { step, attempt, outcome, summary, artifacts, branch })
            .await
    }

    async fn reply(self, session: &Session) -> Result<ToolReply> {
        with_skill(self.run(&session.library, &session.caller).await?, session).await
    }
}

impl Handler for UpdateRun {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Brief> {
        let Self { run, action, step, note } = self;
        library.workflows.decide_run(caller, &run, &Decision { action, step, note: note.unwrap_or_default() }).await
    }

    async fn reply(self, session: &Session) -> Result<ToolReply> {
        with_skill(self.run(&session.library, &session.caller).await?, session).await
    }
}

/// The step's skill gets the room that the brief leaves.
async fn with_skill(mut brief: Brief, session: &Session) -> Result<ToolReply> {
    let Some(skill) = brief.skill.take() else { return Ok(ToolReply::of(&brief)) };
    let LoadedSkill { skill, location, layout, .. } = LoadedSkill::deliver(skill, session).await;
    let room = session.page_bytes.saturating_sub(to_json(&brief).len());
    if skill.files.len() > 1 || skill.instructions.len() > room / 2 {
        let revision = skill.summary.revision.short();
        brief.next += &match location.folder {
            Some(_) => " The skill's files are in its `folder`.".to_owned(),
            None => format!(" Read the skill's files with get_skill_file, at revision {revision}."),
        };
    }
    let mut reply = json!(brief);
    reply["skill"] = json!(FullSkill::new(skill, location, Cursor(0), room));
    Ok(ToolReply { layout, ..ToolReply::of(&reply) })
}
