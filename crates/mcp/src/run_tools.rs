//! The tools that run workflows. They are listed only for a caller that has one, and each result says what to do next.

use rmcp::model::{Tool, ToolAnnotations};
use serde::Serialize;
use serde_json::json;
use skilltree_model::workflow::{self, Action, Brief, Decision, Report, RunQuery, RunSummary, StepOutcome};
use skilltree_model::{Agent, Arguments, Permission, Result, SkillId, shorten};

use crate::handoff::Handoff;
use crate::paging::{SkillPage, keep_fitting, page_of, to_json};
use crate::replies::Reply;
use crate::tool_list::{cursor, one_of, reading, text, tool, writing};
use crate::tools::Tools;

const LISTED_RUNS: usize = 20;
const DESCRIPTION_CHARS: usize = 400;

impl Tools<'_> {
    pub async fn run_tools(&self) -> Result<Vec<Tool>> {
        // No step is ever for Gemini CLI, which would carry these tools in every request.
        let may_run = self.caller.may(Permission::Run) && self.agent != Some(Agent::Gemini);
        let has_workflow = may_run && !self.library.workflows(&self.caller).await?.is_empty();
        Ok(if has_workflow { definitions() } else { Vec::new() })
    }

    pub async fn list_workflows(&self, arguments: &Arguments) -> Result<String> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Listing {
            workflows: Vec<serde_json::Value>,
            runs: Vec<RunSummary>,
            has_more_runs: bool,
            next_cursor: Option<String>,
        }

        let name: Option<SkillId> = arguments.optional("workflow")?;
        let query = RunQuery { workflow: name.clone(), only_open: true, limit: Some(LISTED_RUNS) };
        let mut list = self.library.runs(&self.caller, &query).await?;
        let has_more_runs = keep_fitting(&mut list.runs, self.page_bytes / 2) || list.has_more;
        let all = self.library.workflows(&self.caller).await?.into_iter();
        let mut workflows = all
            .filter(|it| name.as_ref().is_none_or(|name| *name == it.id))
            .map(|it| json!({ "name": it.id, "description": shorten(&it.description, DESCRIPTION_CHARS) }))
            .collect();
        let next_cursor = page_of(&mut workflows, arguments.or_default("cursor")?, self.page_bytes / 2);
        Ok(to_json(&Listing { workflows, runs: list.runs, has_more_runs, next_cursor }))
    }

    pub async fn start_run(&self, arguments: &Arguments) -> Result<Reply> {
        let (name, input): (_, String) = (arguments.required("workflow")?, arguments.or_default("input")?);
        self.paged(self.library.start_run(&self.caller, &name, &input, Some(own_tool(arguments)?)).await?).await
    }

    pub async fn get_run_step(&self, arguments: &Arguments) -> Result<Reply> {
        let run = arguments.required("run")?;
        if let Some(step) = arguments.optional::<String>("report")? {
            return Ok(to_json(&self.library.step_report(&self.caller, &run, &step).await?).into());
        }
        let (tool, is_resuming) = (own_tool(arguments)?, arguments.or_default("resume")?);
        self.paged(self.library.next_step(&self.caller, &run, tool, is_resuming).await?).await
    }

    pub async fn report_run_step(&self, arguments: &Arguments) -> Result<Reply> {
        let report = Report {
            step: arguments.required("step")?,
            attempt: arguments.optional("attempt")?,
            outcome: arguments.required("outcome")?,
            summary: arguments.required("summary")?,
            artifacts: arguments.structured("artifacts")?,
            branch: arguments.optional("branch")?,
        };
        self.paged(self.library.report_step(&self.caller, &arguments.required("run")?, &report).await?).await
    }

    pub async fn update_run(&self, arguments: &Arguments) -> Result<Reply> {
        let decision = Decision {
            action: arguments.required("action")?,
            step: arguments.optional("step")?,
            note: arguments.or_default("note")?,
        };
        self.paged(self.library.decide_run(&self.caller, &arguments.required("run")?, &decision).await?).await
    }

    /// The step's skill gets the room that the brief leaves.
    async fn paged(&self, mut brief: Brief) -> Result<Reply> {
        #[derive(Serialize)]
        struct Paged {
            #[serde(flatten)]
            brief: Brief,
            skill: SkillPage,
        }

        let Some(skill) = brief.skill.take() else { return Ok(to_json(&brief).into()) };
        let Handoff { skill, place, layout, .. } = self.handoff(skill).await;
        let room = self.page_bytes.saturating_sub(to_json(&brief).len());
        if skill.files.len() > 1 || skill.instructions.len() > room / 2 {
            brief.next += &match place.folder {
                Some(_) => " The skill's files are in its `folder`.".to_owned(),
                None => format!(
                    " Read the skill's files with get_skill_file, at revision {}.",
                    skill.summary.revision.short()
                ),
            };
        }
        Ok(Reply { layout, ..to_json(&Paged { brief, skill: SkillPage::new(skill, place, 0, room) }).into() })
    }
}

fn own_tool(arguments: &Arguments) -> Result<workflow::Tool> {
    workflow::Tool::of_agent(&arguments.required::<String>("tool")?)
}

fn definitions() -> Vec<Tool> {
    let run = || text("The run's id");
    let own = || json!({ "type": "string", "enum": ["claude", "codex", "cursor"], "description": "Which you are" });
    let artifact = json!({ "path": text("A file's path, or an address"), "summary": text("One line") });
    let update = tool(
        "update_run",
        "Record the user's answer where a run asks for confirmation, retry a failed step, or cancel the run. Confirm \
         only after the user has said yes. Only a person can release a manual step, so you cannot.",
        json!({
            "run": run(),
            "action": one_of(&[Action::Confirm, Action::Decline, Action::Retry, Action::Cancel]),
            "step": text("Needed if several wait"),
            "note": text("The user's own words"),
        }),
        &["run", "action"],
    );
    vec![
        reading(
            "list_workflows",
            "The user's workflows (chains of skills), and their unfinished runs, latest first.",
            json!({ "workflow": text("Only this one"), "cursor": cursor() }),
            &[],
        ),
        writing(
            "start_run",
            "Start a new run of a workflow, and get its first step. Always do what the result's `next` says.",
            json!({ "workflow": text("Its name"), "tool": own(), "input": text("What the user wants from this run") }),
            &["workflow", "tool"],
        ),
        writing(
            "get_run_step",
            "Continue a run: take your next step, with its skill, constraints and handoff, or learn what it waits for.",
            json!({
                "run": run(),
                "tool": own(),
                "resume": { "type": "boolean", "description": "Get the step that you took before, after losing context" },
                "report": text("A finished step's id: only read its whole report"),
            }),
            &["run", "tool"],
        ),
        writing(
            "report_run_step",
            "End the step that you took, and get the next. Safe to repeat.",
            json!({
                "run": run(),
                "step": text("The step's id"),
                "attempt": { "type": "integer", "minimum": 1, "description": "As it came with the step" },
                "outcome": one_of(StepOutcome::ALL),
                "summary": text("The handoff: all that the next agent will know of your work. Up to 4,000 characters"),
                "artifacts": { "type": "array", "items": { "type": "object", "properties": artifact, "required": ["path"] } },
                "branch": text("If the step has `branches`: the `to` whose `when` holds, or none"),
            }),
            &["run", "step", "outcome", "summary"],
        ),
        update.annotate(ToolAnnotations::new().destructive(true).open_world(false)),
    ]
}
