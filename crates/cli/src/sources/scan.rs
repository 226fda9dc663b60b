//! `scan`: lists what other agents have, and offers to import it.

use std::path::PathBuf;

use skilltree_library::{ImportOptions, ImportRequest, Machine, project_around};
use skilltree_model::{Result, Scan, ScannedSkill, count_of};

use super::report;
use crate::Output;
use crate::backend::Local;
use crate::question::{can_ask, confirm};
use crate::render::table;

pub async fn run(local: &Local, project: Option<PathBuf>, import: bool, output: Output) -> Result<()> {
    let machine = Machine::from_environment()?;
    let project = project.or_else(|| Some(project_around(&std::env::current_dir().ok()?).to_owned()));
    let scan = local.host.imports.scan(&machine, project.as_deref()).await?;
    if scan.skills.is_empty() || !import {
        output.show(&scan, render)?;
        for problem in &scan.problems {
            output.remark(&format!("problem: {problem}"));
        }
        if !offer(&scan, output)? {
            return Ok(());
        }
    }
    let keys = scan.skills.into_iter().map(|skill| skill.key).collect();
    report::import(
        local,
        &ImportRequest::Scanned { machine, project, keys },
        &ImportOptions::default(),
        Default::default(),
        output,
    )
    .await
}

/// Asks whether to import, if there is anything new and a person to ask.
fn offer(scan: &Scan, output: Output) -> Result<bool> {
    let new = scan.skills.iter().filter(|skill| skill.imported_as.is_none()).count();
    if scan.skills.is_empty() {
        output.remark("No agent's folder holds a skill. `skilltree import SOURCE` takes them from anywhere else.");
    } else if new == 0 {
        output.remark("All of them are in the library. `skilltree update` brings their changes.");
    } else if !can_ask(output) {
        output.remark(&format!("To import {}, run this again with `--import`.", count_of(new, "new skill")));
    } else {
        return confirm(&format!("Import {}?", count_of(new, "new skill")));
    }
    Ok(false)
}

fn render(scan: &Scan) -> String {
    let row = |skill: &ScannedSkill| {
        [
            skill.name.to_string(),
            if skill.imported_as.is_some() { "imported" } else { "new" }.to_owned(),
            if skill.project.is_some() { "project" } else { "global" }.to_owned(),
            skill.agents.join(", "),
            skill.path.clone(),
            skill.upstream.as_ref().map(|address| format!("from {address}")).unwrap_or_default(),
        ]
    };
    table(scan.skills.iter().map(row))
}
