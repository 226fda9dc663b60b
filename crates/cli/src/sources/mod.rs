//! The commands that bring skills in.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use skilltree_library::{Caller, ImportOptions, Library};
use skilltree_model::{Error, ImportReport, Result, Scope, SkillId, count_of, grouped};

use crate::Output;
use crate::progress::Progress;

const IDS_NAMED: usize = 8;

#[derive(Debug, Subcommand)]
pub enum SourceCommand {
    /// Bring in every skill below a folder; the originals are not touched
    Import(ImportArguments),
}

#[derive(Debug, Args)]
pub struct ImportArguments {
    /// A folder, a SKILL.md, or a .zip or .skill file
    #[arg(required = true, value_name = "SOURCE")]
    pub sources: Vec<PathBuf>,
    /// work, personal or both [default: as each skill declares, else both]
    #[arg(long)]
    pub scope: Option<Scope>,
    /// Give these skills only to agents that work in this folder
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Update a skill of the same name from another source, instead of keeping both
    #[arg(long)]
    pub replace: bool,
    /// Import nothing if there is any problem
    #[arg(long)]
    pub strict: bool,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

pub async fn run(library: &Library, command: SourceCommand, output: Output) -> Result<()> {
    match command {
        SourceCommand::Import(arguments) => import(library, arguments, output).await,
    }
}

async fn import(library: &Library, arguments: ImportArguments, output: Output) -> Result<()> {
    let ImportArguments { sources, scope, project, replace, strict, dry_run } = arguments;
    let options = ImportOptions { scope, project, replace, strict, dry_run };
    let bar = Progress::new();
    let report = library.import(&Caller::owner(), &sources, &options, &|progress| bar.update(progress)).await?;
    drop(bar);

    for problem in &report.problems {
        output.remark(&format!("problem: {}: {}", problem.path, problem.message));
    }
    for copy in &report.duplicates {
        output.remark(&format!("passed over: {}: {}", copy.path, copy.message));
    }
    let failure = if strict && !report.problems.is_empty() {
        let cause = format!("nothing was imported, because of {}", count_of(report.problems.len(), "problem"));
        Some(Error::invalid(cause, "mend what is listed, or import without `--strict`"))
    } else {
        let hint = "give a folder that has a SKILL.md somewhere below it, and mend what is listed";
        (report.skill_count() == 0).then(|| Error::invalid("nothing could be imported", hint))
    };
    output.show(&report, |report| if failure.is_some() { String::new() } else { render_import(report) })?;
    failure.map_or(Ok(()), Err)
}

fn render_import(report: &ImportReport) -> String {
    let mut lines = vec![format!(
        "{} {}: {} added, {} updated, {} unchanged.",
        if report.applied { "Imported" } else { "Would import" },
        count_of(report.skill_count(), "skill"),
        grouped(report.added.len()),
        grouped(report.updated.len()),
        grouped(report.unchanged.len()),
    )];
    for (verb, ids) in [("added", &report.added), ("updated", &report.updated)] {
        if !ids.is_empty() {
            let named: Vec<&str> = ids.iter().take(IDS_NAMED).map(SkillId::as_str).collect();
            let rest = if ids.len() > IDS_NAMED {
                format!(" and {} more", grouped(ids.len() - IDS_NAMED))
            } else {
                String::new()
            };
            lines.push(format!("  {verb}: {}{rest}", named.join(", ")));
        }
    }
    if !report.archived_examples.is_empty() {
        let verb = if report.applied { "Archived" } else { "Would archive" };
        let examples = count_of(report.archived_examples.len(), "example");
        lines.push(format!("{verb} {examples}; `skilltree examples on` brings them back."));
    }
    lines.join("\n")
}

/// The lines that `show` adds.
pub fn provenance_facts(_provenance: &skilltree_model::Provenance) -> Vec<[String; 2]> {
    Vec::new()
}
