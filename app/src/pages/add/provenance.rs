//! On a skill's page: where it came from, and any conflict with its source.

use leptos::prelude::*;
use skilltree_model::{Conflict, Provenance, Side, SkillId};

use super::data::SettleConflict;
use crate::components::{Changes, ChangesView, Post, Postable, hidden, overlapping_lines};

pub fn provenance(provenance: &Provenance) -> Option<AnyView> {
    let facts = provenance.facts();
    let fact = |(label, text): (&'static str, String)| view! { <dt>{label}</dt> <dd>{text}</dd> };
    (!facts.is_empty()).then(|| {
        view! {
            <section>
                <h3>"Provenance"</h3>
                <dl class="facts">{facts.into_iter().map(fact).collect_view()}</dl>
            </section>
        }
        .into_any()
    })
}

/// `changes` lead from the owner's edit to the source's version.
pub fn conflict(id: &SkillId, conflict: &Conflict, changes: Changes, overlaps: Option<Changes>) -> AnyView {
    let choice = |keep: Side, label: &'static str| {
        let shown = (hidden("edited", &conflict.edited_revision), hidden("source", &conflict.source_revision));
        let fields = (hidden("id", id), hidden("keep", keep.as_str()), shown);
        view! { <Post to=SettleConflict::target()>{fields} <button class="button">{label}</button></Post> }
    };
    let [edited, source] = [&conflict.edited_revision, &conflict.source_revision].map(|id| id.short().to_owned());
    view! {
        <section class="conflict" aria-label="Conflict">
            <div class="callout unsure">
                <p><strong>"This skill changed both here and in its source."</strong></p>
                <p>
                    "Agents get your edit, " <code>{edited}</code> ". The source now has " <code>{source}</code>
                    ". Whichever you keep, the other stays in the history."
                </p>
                <p>"Below, red is what only your edit has, and green is the source's."</p>
            </div>
            {overlapping_lines(overlaps)}
            <h2>"All that differs"</h2>
            <ChangesView changes />
            <div class="actions">{choice(Side::Edit, "Keep my edit")} {choice(Side::Source, "Take the source's")}</div>
        </section>
    }
    .into_any()
}
