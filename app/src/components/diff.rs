//! What differs between two revisions.

use leptos::prelude::*;
use skilltree_model::{FileChange, FileDiff};

#[component]
pub fn DiffView(files: Vec<FileDiff>) -> impl IntoView {
    if files.is_empty() {
        return view! { <p class="quiet">"No file differs."</p> }.into_any();
    }
    let file = |FileDiff { path, change, patch, notes }| {
        let tone = match change {
            FileChange::Added => "badge good",
            FileChange::Removed => "badge bad",
            FileChange::Modified => "badge",
        };
        let lines = (!patch.is_empty()).then(|| view! { <pre class="patch">{runs(&patch)}</pre> });
        view! {
            <article class="file diff">
                <header>
                    <code>{path.to_string()}</code>
                    {notes.into_iter().map(|note| view! { <span class="badge unsure">{note}</span> }).collect_view()}
                    <span class=tone>{change.as_str()}</span>
                </header>
                {lines}
            </article>
        }
    };
    files.into_iter().map(file).collect_view().into_any()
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
