//! `skilltree workflow`.

mod generate;
mod runs;

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::{Value, json};
use skilltree_library::{Caller, WORKFLOW_SCHEMA};
use skilltree_model::operations::{ListWorkflows, ListedWorkflow};
use skilltree_model::workflow::{Problem, Whereabouts};
use skilltree_model::{Base, Error, Result, SkillId, SkillRef, count_of, shorten};

use self::runs::RunCommand;
use crate::backend::Backend;
use crate::render::table;
use crate::{Output, revisions};

#[derive(Debug, Subcommand)]
pub enum WorkflowCommand {
    /// Add a workflow from its JSON file, or update it; an invalid one is kept as a draft
    Import {
        /// A workflow.json, or a folder that holds one
        file: PathBuf,
        /// Give it to agents in this project only [default: where it was; a new one is global]
        #[arg(long, value_name = "DIR")]
        project: Option<String>,
        /// Move it out of its project
        #[arg(long, conflicts_with = "project")]
        global: bool,
        /// The revision to replace; needed if the workflow was last changed in Skilltree
        #[arg(long, value_name = "REV|new")]
        expect: Option<Base>,
    },
    /// List the workflows; `skilltree archive NAME` hides one
    List,
    /// Print a workflow's JSON, which `import` reads back
    #[command(visible_alias = "export")]
    Show {
        /// The workflow's name
        #[arg(value_name = "NAME[@REV]")]
        name: SkillRef,
    },
    /// List a workflow's revisions; `skilltree diff` and `skilltree restore` take them
    History {
        /// The workflow's name
        name: SkillId,
    },
    /// Say what keeps a workflow from being generated or run, and exit 1 if anything does
    Validate {
        /// The workflow's name
        name: SkillId,
    },
    /// Install a workflow, with the skills that it needs, for each tool that has a step in it
    Generate(generate::GenerateArguments),
    /// Print the JSON Schema of workflow.json
    Schema,
    #[command(flatten)]
    Runs(RunCommand),
}

pub async fn run(backend: &impl Backend, command: WorkflowCommand, output: Output) -> Result<()> {
    let owner = &Caller::owner();
    match command {
        WorkflowCommand::Import { file, project, global, expect } => {
            let local = backend.local()?;
            let elsewhere = if global { Whereabouts::Global } else { Whereabouts::AsBefore };
            let whereabouts = project.map_or(elsewhere, Whereabouts::Project);
            let saved = local.host.folders.import_workflow(&file, whereabouts, expect).await?;
            let problems = local.owner.designer.workflow_problems(&saved.id).await?;
            let mut result = verdict(&saved.id, &problems);
            if let (Value::Object(result), Value::Object(saved)) = (&mut result, json!(saved)) {
                result.extend(saved);
            }
            let verb = if saved.changed { "Imported" } else { "Unchanged:" };
            output.show(&result, |_| format!("{verb} {}@{}", saved.id, saved.revision.short()))?;
            saved.notes.iter().for_each(|note| output.remark(&format!("note: {note}")));
            if !problems.is_empty() {
                output.remark(&format!("It is a draft until this is fixed:\n{}", render_problems(&problems)));
            }
            Ok(())
        }
        WorkflowCommand::List => show_list(output, backend.call(ListWorkflows::default()).await?.workflows),
        WorkflowCommand::Show { name } => {
            let local = backend.local()?;
            output.show(&local.library.workflows.workflow(owner, &name).await?.workflow, |workflow| workflow.to_json())
        }
        WorkflowCommand::History { name } => revisions::show_history(output, &revisions::history(backend, name).await?),
        WorkflowCommand::Validate { name } => {
            let local = backend.local()?;
            let problems = local.owner.designer.workflow_problems(&name).await?;
            if problems.is_empty() {
                return output.show(&verdict(&name, &problems), |_| format!("{name} is valid."));
            }
            output.show(&verdict(&name, &problems), |_| render_problems(&problems))?;
            let cause = format!("`{name}` has {}", count_of(problems.len(), "problem"));
            Err(Error::invalid(cause, "fix it in the designer, or in its file and import that again"))
        }
        WorkflowCommand::Generate(arguments) => generate::run(backend.local()?, arguments, output).await,
        WorkflowCommand::Schema => Output { json: false }.show(&(), |()| WORKFLOW_SCHEMA.to_owned()),
        WorkflowCommand::Runs(command) => runs::run(backend, command, output).await,
    }
}

fn show_list(output: Output, workflows: Vec<ListedWorkflow>) -> Result<()> {
    if workflows.is_empty() {
        output.remark("No workflow yet. Draw one in the website, or run `skilltree workflow import FILE`.");
    }
    let row = |it: &ListedWorkflow| {
        [it.name.to_string(), shorten(&it.description, 80), it.project.clone().unwrap_or_default()]
    };
    output.show(&workflows, |workflows| table(workflows.iter().map(row)))
}

fn verdict(name: &SkillId, problems: &[Problem]) -> Value {
    json!({ "name": name, "valid": problems.is_empty(), "problems": problems })
}

fn render_problems(problems: &[Problem]) -> String {
    let lines = problems.iter().map(|it| format!("{}: {}\n  to fix it: {}", it.place(), it.message, it.hint));
    lines.collect::<Vec<_>>().join("\n")
}
