//! `skilltree trigger`.

use std::path::PathBuf;

use clap::Subcommand;
use skilltree_model::health::TriggerResult;
use skilltree_model::{Error, ImportedTests, Result, SkillId, count_of};

use crate::Output;
use crate::backend::Local;
use crate::progress::Progress;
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
    /// Add the tests that skills bring with them: the prompts of `evals.json`, and trigger sets
    Import {
        /// The skills' ids [default: every active skill]
        ids: Vec<SkillId>,
        /// Take one skill's tests from this file instead
        #[arg(long, value_name = "FILE", requires = "ids")]
        file: Option<PathBuf>,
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
        TriggerCommand::Import { ids, file } => {
            let imported = import(local, &ids, file).await?;
            if imported.is_empty() {
                output.remark("No `evals.json` or trigger set was found. `--file FILE` names one.");
            }
            output.show(&imported, |all| all.iter().map(|imported| format!("{imported}\n")).collect())
        }
        TriggerCommand::Run { id } => {
            let results = local.owner.triggers.trigger_results(id.as_ref()).await?;
            if results.is_empty() {
                output.remark("There are no trigger tests. `skilltree trigger add ID TASK` adds one.");
            }
            output.show(&results, |results| render(results))?;
            if let Some(id) = id
                && let more @ 1.. = local.owner.triggers.count_own_tests_to_import(&id).await?
            {
                output.remark(&format!(
                    "`skilltree trigger import {id}` adds {} from its files.",
                    count_of(more, "test")
                ));
            }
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

async fn import(local: &Local, ids: &[SkillId], file: Option<PathBuf>) -> Result<Vec<ImportedTests>> {
    let (triggers, bar) = (&local.owner.triggers, Progress::new());
    match (file, ids) {
        (None, ids) => triggers.import_own_tests(ids, &|progress| bar.update(progress)).await,
        (Some(file), [id]) => {
            let json = std::fs::read(&file).map_err(|cause| Error::file(&file, cause))?;
            Ok(vec![triggers.import_test_file(id, &json).await?])
        }
        (Some(_), _) => Err(Error::invalid("a file holds the tests of one skill", "give one id with `--file`")),
    }
}

fn render(results: &[TriggerResult]) -> String {
    table(results.iter().map(|result| [result.test.id.clone(), result.status.to_string(), result.to_string()]))
}
