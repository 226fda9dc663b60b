//! `skilltree trigger`.

use clap::Subcommand;
use skilltree_model::health::TriggerResult;
use skilltree_model::{Error, Result, SkillId, count_of};

use crate::Output;
use crate::backend::Local;
use crate::render::table;

pub const HINT: &str = "`skilltree why TASK --skill ID` explains a route; sharpen a description or its routing notes";

#[derive(Debug, Subcommand)]
pub enum TriggerCommand {
    /// Add a task that should go to a skill, and try it
    Add {
        /// The skill's id
        id: SkillId,
        /// The task, in your own words
        #[arg(required = true)]
        task: Vec<String>,
        /// The task should not go to this skill
        #[arg(long, visible_alias = "should-not")]
        not: bool,
    },
    /// Run and list the tests, of one skill or of all; exits 1 if one fails
    #[command(visible_alias = "list")]
    Run {
        /// Only this skill's
        id: Option<SkillId>,
    },
    /// Remove a test
    Remove {
        /// The id that `trigger run` shows
        test: String,
    },
}

pub async fn run(local: &Local, command: TriggerCommand, output: Output) -> Result<()> {
    local.owner.embedding.embed_if_quick().await?;
    match command {
        TriggerCommand::Add { id, task, not } => {
            let result = local.owner.triggers.add_trigger_test(&id, &task.join(" "), !not).await?;
            output.show(&result, |result| render(std::slice::from_ref(result)))
        }
        TriggerCommand::Run { id } => {
            let results = local.owner.triggers.trigger_results(id.as_ref()).await?;
            if results.is_empty() {
                output.remark("There are no trigger tests. `skilltree trigger add ID TASK` adds one.");
            }
            output.show(&results, |results| render(results))?;
            match results.iter().filter(|result| result.has_failed()).count() {
                0 => Ok(()),
                failed => Err(Error::invalid(format!("{} failed", count_of(failed, "trigger test")), HINT)),
            }
        }
        TriggerCommand::Remove { test } => {
            local.owner.triggers.remove_trigger_test(&test).await?;
            output.show(&serde_json::json!({ "id": test }), |_| format!("Removed trigger test {test}."))
        }
    }
}

fn render(results: &[TriggerResult]) -> String {
    table(results.iter().map(|result| [result.test.id.clone(), result.status.to_string(), result.to_string()]))
}
