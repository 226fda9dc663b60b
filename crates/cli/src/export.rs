//! `skilltree export`.

use std::path::Path;

use skilltree_library::Exported;
use skilltree_model::{Error, Result, count_of};

use crate::Output;
use crate::backend::Local;
use crate::progress::Progress;

pub async fn run(local: &Local, folder: &Path, output: Output) -> Result<()> {
    let progress = Progress::new();
    let exported = local.host.exports.export(folder, &|step| progress.update(step)).await?;
    drop(progress);
    output.show(&exported, render)?;
    match exported.problems.len() {
        0 => Ok(()),
        count => Err(Error::invalid(
            format!("the export has {}", count_of(count, "problem")),
            "the rest was written; `skilltree doctor` checks the library",
        )),
    }
}

fn render(exported: &Exported) -> String {
    let Exported { folder, skills, held, workflows, archived, left_out, problems } = exported;
    let (skills, workflows) = (count_of(skills.len(), "skill"), count_of(workflows.len(), "workflow"));
    let mut lines = vec![format!("Wrote {skills} and {workflows} to {folder}. `skilltree import` takes that folder.")];
    if !held.is_empty() {
        lines.push(format!("Not reviewed yet, and so in held-for-review: {}.", count_of(held.len(), "skill")));
    }
    let archived = count_of(archived.len(), "archived skill");
    lines.push(format!("Left out: {archived}, {left_out}. `skilltree backup create` keeps those too."));
    lines.extend(problems.iter().map(|problem| format!("problem: {problem}")));
    lines.join("\n")
}
