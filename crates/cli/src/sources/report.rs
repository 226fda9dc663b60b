//! Runs an import and says what it did.

use clap::Args;
use skilltree_library::{ImportOptions, ImportRequest};
use skilltree_model::{Error, ImportReport, Result, count_of};

use super::listing::ListShortener;
use crate::Output;
use crate::backend::Local;
use crate::embedding::embed_or_warn;
use crate::output::warn_of_test;
use crate::progress::Progress;
use crate::revisions::render_diff;

#[derive(Clone, Copy, Debug, Default, Args)]
pub struct ImportFlags {
    /// Import nothing if there is any problem
    #[arg(long)]
    pub strict: bool,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Also show the lines that each changed skill's source has changed
    #[arg(long)]
    pub diff: bool,
    /// Stop once the skills can be found by words; a running server or `skilltree embed` does the rest
    #[arg(long)]
    pub no_embed: bool,
    /// Print every line of a long report, instead of one for each kind
    #[arg(long)]
    pub verbose: bool,
}

impl From<ImportFlags> for ImportOptions {
    fn from(ImportFlags { strict, dry_run, diff, .. }: ImportFlags) -> Self {
        Self { strict, dry_run, most_diffs: if diff { usize::MAX } else { 0 }, ..Self::default() }
    }
}

pub async fn import(
    local: &Local,
    request: &ImportRequest,
    options: &ImportOptions,
    flags: ImportFlags,
    output: Output,
) -> Result<()> {
    let bar = Progress::new();
    let report = local.host.imports.run_import(request, options, &|progress| bar.update(progress)).await?;
    drop(bar);

    let mut listing = ListShortener::new(flags.verbose);
    let remarks = [listing.problems("problem", &report.problems), listing.problems("passed over", &report.duplicates)];
    remarks.iter().flatten().for_each(|line| output.remark(line));
    let is_update = matches!(request, ImportRequest::Update(_));
    let failure = if report.refused {
        let cause = format!("nothing was imported, because of {}", count_of(report.problems.len(), "problem"));
        Some(Error::invalid(cause, "fix what is listed, or import without `--strict`"))
    } else {
        let hint = match request {
            ImportRequest::Typed(sources) if sources.iter().all(|source| source.is_dir()) => {
                "give a folder that has a SKILL.md somewhere below it, and fix what is listed"
            }
            _ => "fix what is listed, and try again",
        };
        (report.skill_count() == 0 && !is_update).then(|| Error::invalid("nothing could be imported", hint))
    };
    output.show(
        &report,
        |report| if failure.is_some() { String::new() } else { render(report, is_update, &mut listing) },
    )?;
    if listing.is_shortened {
        output.remark("This report is shortened. `--verbose` prints every line, and so does `--json`.");
    }
    let succeeded = report.applied && failure.is_none();
    if succeeded && options.watch {
        output.remark("Watched from now on: while a Skilltree server runs, each saved change becomes a revision.");
    }
    if succeeded && !flags.no_embed && !local.owner.embedding.is_embedded().await? {
        embed_or_warn(local).await;
    }
    if succeeded {
        // Asked again, since embedding a large import can change where a task goes.
        let broken = local.owner.triggers.tests_broken_by(report.changed().collect()).await;
        broken.iter().for_each(warn_of_test);
    }
    failure.map_or(Ok(()), Err)
}

fn render(report: &ImportReport, is_update: bool, listing: &mut ListShortener) -> String {
    let verb = match report.applied {
        true if is_update => "Checked",
        true => "Imported",
        false => "Would import",
    };
    let mut lines = vec![format!("{verb} {}.", report.tally())];
    let lists = [
        ("added", &report.added),
        ("updated", &report.updated),
        ("merged with your edit", &report.merged),
        ("in conflict", &report.conflicts),
        ("held for your review", &report.held),
        ("gone from the source, and kept", &report.missing),
    ];
    for (label, ids) in lists.into_iter().filter(|(_, ids)| !ids.is_empty()) {
        lines.push(format!("  {label}: {}", listing.names(ids)));
    }
    for offers in report.available.chunk_by(|a, b| a.source == b.source) {
        let names: Vec<_> = offers.iter().map(|offer| offer.name.clone()).collect();
        lines.push(format!("  in {}, and not added: {}", offers[0].source, listing.names(&names)));
    }
    let changes = report.changes.iter().map(|changes| format!("{}: {}", changes.id, changes.in_words())).collect();
    let details = [listing.lines(changes, "changed skill"), listing.problems("serious", &report.findings)];
    lines.extend(details.iter().flatten().map(|line| format!("  {line}")));
    if !report.available.is_empty() {
        lines.push("`skilltree import SOURCE --skill NAME` adds a skill, and `--skill '*'` adds all.".to_owned());
    }
    if !report.findings.is_empty() && report.held.is_empty() {
        lines.push(
            "`skilltree check ID` shows a finding, and `skilltree hold ID` keeps its skill from agents.".to_owned(),
        );
    }
    if report.applied && !report.held.is_empty() {
        lines.push(
            "Agents do not get a held skill. Read it with `skilltree check ID`, then `skilltree approve ID`."
                .to_owned(),
        );
    }
    if report.applied && !report.conflicts.is_empty() {
        lines.push("`skilltree conflicts` shows both sides.".to_owned());
    }
    if !report.archived_examples.is_empty() {
        let verb = if report.applied { "Archived" } else { "Would archive" };
        let examples = count_of(report.archived_examples.len(), "example");
        lines.push(format!("{verb} {examples}; `skilltree examples on` brings them back."));
    }
    lines.extend(report.diffs.iter().map(|diff| format!("\n{}\n{}", diff.id, render_diff(diff).trim_end())));
    lines.join("\n")
}
