//! `remove`.

use clap::Args;
use skilltree_library::Machine;
use skilltree_model::{Removal, Result, SkillId, count_of};

use crate::Output;
use crate::backend::Local;
use crate::question::Consent;
use crate::render::{indented, paragraphs};

#[derive(Debug, Args)]
pub struct RemoveArguments {
    /// The skills' ids
    #[arg(value_name = "ID", required = true)]
    ids: Vec<SkillId>,
    #[command(flatten)]
    consent: Consent,
}

pub async fn run(local: &Local, RemoveArguments { ids, consent }: RemoveArguments, output: Output) -> Result<()> {
    // A service may have no home folder, and then has no installed copies either.
    let remove = async |dry_run| match Machine::from_environment() {
        Ok(machine) => local.host.installs.remove(&machine, &ids, dry_run).await,
        Err(_) => local.owner.organizer.remove_skills(&ids, dry_run).await,
    };
    if consent.needs_plan() {
        output.show(&remove(true).await?, |plan| format!("To remove for good:\n\n{}", render(plan)))?;
        if !consent.is_given("\nThis cannot be undone. Remove for good?", output)? {
            return Ok(());
        }
    }
    output.show(&remove(false).await?, |removed| {
        let details = if consent.needs_plan() { String::new() } else { render(removed) + "\n\n" };
        format!("{details}Removed {}.", count_of(removed.len(), "skill"))
    })
}

fn render(removals: &[Removal]) -> String {
    paragraphs(removals.iter().map(|removal| format!("{}\n{}", removal.id, indented(&removal.effects().join("\n")))))
}
