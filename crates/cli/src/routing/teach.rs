//! `skilltree teach`.

use clap::Subcommand;
use skilltree_model::{ExampleTask, Result, SkillId, Teaching, shorten};

use crate::Output;
use crate::backend::Local;
use crate::render::table;

#[derive(Debug, Subcommand)]
pub enum TeachCommand {
    /// Send a task, and tasks like it, to a skill
    Task {
        /// The skill's id
        id: SkillId,
        /// The task, in your own words
        #[arg(required = true)]
        task: Vec<String>,
    },
    /// Correct a route: send its task, and tasks like it, to the right skill
    Route {
        /// The id that `route` printed
        route: String,
        /// The skill's id
        id: SkillId,
    },
    /// Replace a skill's routing notes, which count like its description; "" removes them
    Notes {
        /// The skill's id
        id: SkillId,
        /// Words that tasks for it would use
        text: String,
    },
    /// List the notes and example tasks
    List {
        /// Only this skill's
        id: Option<SkillId>,
    },
    /// Remove an example task
    Forget {
        /// The id that `teach list` shows
        example: String,
    },
}

pub async fn run(local: &Local, command: TeachCommand, output: Output) -> Result<()> {
    let added =
        |example: &ExampleTask| format!("Tasks like this now go to {} (example {}).", example.skill_id, example.id);
    match command {
        TeachCommand::Task { id, task } => {
            output.show(&local.owner.tuning.add_example_task(&id, &task.join(" ")).await?, added)
        }
        TeachCommand::Route { route, id } => {
            output.show(&local.owner.tuning.correct_route(&route, &id).await?.0, added)
        }
        TeachCommand::Notes { id, text } => output
            .show(&local.owner.tuning.set_routing_notes(&id, &text).await?, |notes| {
                format!("{} the routing notes of {id}.", if notes.text.is_empty() { "Removed" } else { "Saved" })
            }),
        TeachCommand::List { id } => {
            let teaching = local.owner.tuning.teaching(id.as_ref()).await?;
            if teaching == Teaching::default() {
                output.remark("There are no routing notes or example tasks.");
            }
            output.show(&teaching, render)
        }
        TeachCommand::Forget { example } => {
            local.owner.tuning.remove_example_task(&example).await?;
            output.show(&serde_json::json!({ "id": example }), |_| format!("Removed example {example}."))
        }
    }
}

fn render(teaching: &Teaching) -> String {
    let row = |kind: &str, skill: &SkillId, text: &str| {
        [kind.to_owned(), skill.to_string(), shorten(&text.replace('\n', " "), 120)]
    };
    let notes = teaching.notes.iter().map(|notes| row("notes", &notes.skill_id, &notes.text));
    table(notes.chain(teaching.example_tasks.iter().map(|example| row(&example.id, &example.skill_id, &example.task))))
}
