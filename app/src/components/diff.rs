//! What differs between two revisions, and what to know before trusting it.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use skilltree_model::FileConflict;
use skilltree_model::health::{Finding, REVIEW_AID};
use skilltree_model::{FileChange, FileDiff};

use super::{badge, message};

/// Only the server can make one, so no page shows a diff in which text can hide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    files: Vec<FileDiff>,
    /// The serious ones of the newer side.
    findings: Vec<Finding>,
}

#[cfg(feature = "ssr")]
impl Changes {
    /// Spells out each invisible character, as in `<U+200B>`.
    pub fn new(mut files: Vec<FileDiff>, mut findings: Vec<Finding>) -> Self {
        for file in &mut files {
            file.patch = skilltree_review::with_invisible_shown(&file.patch);
        }
        findings.retain(Finding::is_serious);
        Self { files, findings }
    }

    /// Only the lines that two changes both touch, from the library's to the other side's. None if there are none.
    pub fn of_conflicts(conflicts: Vec<FileConflict>) -> Option<Self> {
        let overlap = |it: &skilltree_model::LineConflict| {
            let side = |sign: char, text: &str| text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
            format!("@@ line {} @@\n{}{}", it.line, side('-', &it.current), side('+', &it.incoming))
        };
        let file = |FileConflict { path, overlaps, .. }| {
            let notes = overlaps.is_empty().then(|| FileConflict::WHOLE_FILE.to_owned()).into_iter().collect();
            FileDiff { path, change: FileChange::Modified, patch: overlaps.iter().map(overlap).collect(), notes }
        };
        (!conflicts.is_empty()).then(|| Self::new(conflicts.into_iter().map(file).collect(), Vec::new()))
    }
}

#[component]
pub fn ChangesView(changes: Changes) -> impl IntoView {
    let files = match changes.files.is_empty() {
        true => view! { <p class="quiet">"No file differs."</p> }.into_any(),
        false => changes.files.into_iter().map(file).collect_view().into_any(),
    };
    view! { <div class="changes">{serious_findings(&changes.findings)} {files}</div> }.into_any()
}

/// Why two changes were not merged.
pub fn overlapping_lines(overlaps: Option<Changes>) -> Option<AnyView> {
    let changes = overlaps?;
    Some(view! { <section class="overlaps" aria-label="Overlapping lines"><h2>"Changed on both sides"</h2> <ChangesView changes /></section> }.into_any())
}

/// Above a diff, where a long line is easy to miss.
fn serious_findings(findings: &[Finding]) -> Option<AnyView> {
    (!findings.is_empty()).then(|| {
        view! {
            <section class="health-card held" aria-label="Serious findings">
                <ul class="health-lines">{findings.iter().map(|it| finding(it, None)).collect_view()}</ul>
                <p class="quiet">{REVIEW_AID}</p>
            </section>
        }
        .into_any()
    })
}

/// One item of a list. `href` is the address of its line, if the file has one.
pub fn finding(finding: &Finding, href: Option<String>) -> AnyView {
    let severity = if finding.is_serious() { badge("bad", "Serious") } else { badge("unsure", "Minor") };
    let line = format!("{}:{}", finding.file, finding.line);
    view! {
        <li>
            {severity}
            <div>
                <p><strong>{finding.kind.label()}</strong> " " <a href=href><code>{line}</code></a></p>
                <p>{message(&finding.message)}</p>
                <pre><code>{finding.excerpt.clone()}</code></pre>
            </div>
        </li>
    }
    .into_any()
}

fn file(FileDiff { path, change, patch, notes }: FileDiff) -> AnyView {
    let tone = match change {
        FileChange::Added => "good",
        FileChange::Removed => "bad",
        FileChange::Modified => "",
    };
    let lines = (!patch.is_empty()).then(|| view! { <pre class="patch">{runs(&patch)}</pre> });
    view! {
        <article class="file diff">
            <header>
                <code>{path.to_string()}</code>
                {notes.into_iter().map(|note| badge("unsure", note)).collect_view()}
                {badge(tone, change.as_str())}
            </header>
            {lines}
        </article>
    }
    .into_any()
}

/// One element for each run of like lines, so that a long patch stays a small page.
fn runs(patch: &str) -> Vec<AnyView> {
    let lines: Vec<&str> = patch.split(['\n', '\r']).filter(|line| !line.is_empty()).collect();
    let run = |lines: &[&str]| {
        let text = lines.join("\n");
        match text.chars().next() {
            Some('+') => view! { <ins>{text}</ins> }.into_any(),
            Some('-') => view! { <del>{text}</del> }.into_any(),
            mark => view! { <span class:quiet=mark != Some(' ')>{text}</span> }.into_any(),
        }
    };
    lines.chunk_by(|a, b| a.chars().next() == b.chars().next()).map(run).collect()
}
