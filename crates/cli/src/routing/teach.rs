//! `skilltree teach`.

use clap::Subcommand;
use serde::Serialize;
use skilltree_model::{ChangedRoute, ExampleTask, Result, SkillId, Teaching, count_of, shorten};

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
        /// Only say which recent routes it would change
        #[arg(long)]
        dry_run: bool,
    },
    /// Correct a route: send its task, and tasks like it, to the right skill
    Route {
        /// The id that `route` printed
        route: String,
        /// The skill's id
        id: SkillId,
        /// Only say which recent routes it would change
        #[arg(long)]
        dry_run: bool,
    },
    /// Replace a skill's routing notes, which count like its description; "" removes them
    Notes {
        /// The skill's id
        id: SkillId,
        /// Words that tasks for it would use
        text: String,
    },
    /// List the notes, the example tasks, and the lessons from agents' use
    List {
        /// Only this skill's
        id: Option<SkillId>,
    },
    /// Remove an example task
    Forget {
        /// The id that `teach list` shows
        example: String,
    },
    /// Forget what the router learned from agents' use
    Unlearn {
        /// The id that `teach list` shows
        #[arg(required_unless_present = "all")]
        lesson: Option<String>,
        /// Forget every lesson
        #[arg(long, conflicts_with = "lesson")]
        all: bool,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Taught {
    /// None in a dry run.
    #[serde(flatten)]
    example: Option<ExampleTask>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changed_routes: Vec<ChangedRoute>,
}

pub async fn run(local: &Local, command: TeachCommand, output: Output) -> Result<()> {
    match command {
        TeachCommand::Task { id, task, dry_run } => teach(local, &id, &task.join(" "), dry_run, output).await,
        TeachCommand::Route { route, id, dry_run } => {
            let request = local.owner.tuning.request_to_correct(&route, &id).await?;
            teach(local, &id, &request.query, dry_run, output).await
        }
        TeachCommand::Notes { id, text } => output
            .show(&local.owner.tuning.set_routing_notes(&id, &text).await?, |notes| {
                format!("{} the routing notes of {id}.", if notes.text.is_empty() { "Removed" } else { "Saved" })
            }),
        TeachCommand::List { id } => {
            let teaching = local.owner.tuning.teaching(id.as_ref()).await?;
            if teaching == Teaching::default() {
                output.remark("There are no routing notes, example tasks or lessons.");
            }
            output.show(&teaching, render)
        }
        TeachCommand::Forget { example } => {
            local.owner.tuning.remove_example_task(&example).await?;
            output.show(&serde_json::json!({ "id": example }), |_| format!("Removed example {example}."))
        }
        TeachCommand::Unlearn { lesson, .. } => {
            let count = local.owner.tuning.forget_lessons(lesson.as_deref()).await?;
            output
                .show(&serde_json::json!({ "forgotten": count }), |_| format!("Forgot {}.", count_of(count, "lesson")))
        }
    }
}

async fn teach(local: &Local, id: &SkillId, task: &str, dry_run: bool, output: Output) -> Result<()> {
    let tuning = &local.owner.tuning;
    let changed_routes = tuning.routes_changed_by(id, task).await?;
    let example = if dry_run { None } else { Some(tuning.add_example_task(id, task).await?) };
    output.show(&Taught { example, changed_routes }, |Taught { example, changed_routes }| {
        let (first, changes) = match example {
            Some(example) => (format!("Tasks like this now go to {id} (example {}).", example.id), "changes"),
            None => (format!("Tasks like this would go to {id}."), "would change"),
        };
        let others = match changed_routes.len() {
            0 => dry_run.then(|| "It would change no other recent route.".to_owned()),
            count => Some(format!("It {changes} {}:", count_of(count, "other recent route"))),
        };
        let listed = changed_routes.iter().map(|change| format!("  {}  {change}", change.route));
        [first].into_iter().chain(others).chain(listed).collect::<Vec<_>>().join("\n")
    })
}

fn render(teaching: &Teaching) -> String {
    let row = |kind: &str, skill: &SkillId, text: &str| {
        [kind.to_owned(), skill.to_string(), shorten(&text.replace('\n', " "), 120)]
    };
    let notes = teaching.notes.iter().map(|notes| row("notes", &notes.skill_id, &notes.text));
    let examples = teaching.example_tasks.iter().map(|example| row(&example.id, &example.skill_id, &example.task));
    let lessons = (teaching.lessons.iter())
        .map(|it| row(&format!("lesson {}", it.id), &it.skill_id, &format!("{}: {}", it.agent, it.task)));
    table(notes.chain(examples).chain(lessons))
}
