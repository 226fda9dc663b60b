//! Runs an import and says what it did.

use skilltree_library::{Caller, ImportOptions, ImportRequest, Library};
use skilltree_model::{Error, ImportReport, Result, SkillId, count_of, grouped};

use crate::Output;
use crate::progress::Progress;

const IDS_NAMED: usize = 8;

pub async fn import(
    library: &Library,
    request: &ImportRequest,
    options: &ImportOptions,
    then_embed: bool,
    output: Output,
) -> Result<()> {
    let bar = Progress::new();
    let report = library.run_import(&Caller::owner(), request, options, &|progress| bar.update(progress)).await?;
    drop(bar);

    for problem in &report.problems {
        output.remark(&format!("problem: {problem}"));
    }
    for copy in &report.duplicates {
        output.remark(&format!("passed over: {copy}"));
    }
    let is_update = matches!(request, ImportRequest::Update(_));
    let failure = if options.strict && !report.problems.is_empty() {
        let cause = format!("nothing was imported, because of {}", count_of(report.problems.len(), "problem"));
        Some(Error::invalid(cause, "mend what is listed, or import without `--strict`"))
    } else {
        let hint = match request {
            ImportRequest::Typed(sources) if sources.iter().all(|source| source.is_dir()) => {
                "give a folder that has a SKILL.md somewhere below it, and mend what is listed"
            }
            _ => "mend what is listed, and try again",
        };
        (report.skill_count() == 0 && !is_update).then(|| Error::invalid("nothing could be imported", hint))
    };
    output.show(&report, |report| if failure.is_some() { String::new() } else { render(report, is_update) })?;
    let succeeded = report.applied && failure.is_none();
    if succeeded && options.watch {
        output.remark("Watched from now on: while a Skilltree server runs, each saved change becomes a revision.");
    }
    if succeeded && then_embed && !library.is_embedded().await? {
        crate::routing::embed_or_warn(library).await;
    }
    if succeeded {
        // Asked again, since embedding a large import can change where a task goes.
        let broken = library.tests_broken_by(&Caller::owner(), report.changed().collect()).await;
        broken.iter().for_each(crate::check::warn_of_test);
    }
    failure.map_or(Ok(()), Err)
}

fn render(report: &ImportReport, is_update: bool) -> String {
    let verb = match report.applied {
        true if is_update => "Checked",
        true => "Imported",
        false => "Would import",
    };
    let mut lines = vec![format!("{verb} {}.", report.tally())];
    let lists = [
        ("added", &report.added),
        ("updated", &report.updated),
        ("in conflict", &report.conflicts),
        ("held for your review", &report.held),
        ("gone from the source, and kept", &report.missing),
    ];
    lines.extend(
        lists.iter().filter(|(_, ids)| !ids.is_empty()).map(|(label, ids)| format!("  {label}: {}", some_of(ids))),
    );
    lines.extend(report.changes.iter().map(|changes| format!("  {}: {}", changes.id, changes.in_words())));
    lines.extend(report.findings.iter().map(|finding| format!("  serious: {finding}")));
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
    lines.join("\n")
}

pub fn some_of(ids: &[SkillId]) -> String {
    let named = ids.iter().take(IDS_NAMED).map(SkillId::as_str).collect::<Vec<_>>().join(", ");
    if ids.len() > IDS_NAMED { format!("{named} and {} more", grouped(ids.len() - IDS_NAMED)) } else { named }
}
