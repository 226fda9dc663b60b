//! On a skill's page: where it came from, and any conflict with its source.

use leptos::prelude::*;
use skilltree_model::{Conflict, Provenance, Side, SkillId};

use super::data::SettleConflict;

#[component]
pub fn ProvenanceSection(id: SkillId, provenance: Provenance) -> impl IntoView {
    let facts = provenance.facts();
    let fact = |(label, text): (&'static str, String)| view! { <dt>{label}</dt> <dd>{text}</dd> };
    view! {
        {provenance.conflict.map(|conflict| view! { <Choice id conflict /> })}
        {(!facts.is_empty()).then(|| view! {
            <section>
                <h3>"Provenance"</h3>
                <dl class="facts">{facts.into_iter().map(fact).collect_view()}</dl>
            </section>
        })}
    }
    .into_any()
}

#[component]
fn Choice(id: SkillId, conflict: Conflict) -> impl IntoView {
    let action = ServerAction::<SettleConflict>::new();
    let choice = |keep: Side, label: &'static str| {
        let id = id.to_string();
        view! {
            <ActionForm action>
                <input type="hidden" name="id" value=id />
                <input type="hidden" name="keep" value=keep.as_str() />
                <button class="button">{label}</button>
            </ActionForm>
        }
        .into_any()
    };
    let [edited, source] = [&conflict.edited_revision, &conflict.source_revision].map(|id| id.short().to_owned());
    let download = crate::links::raw_file(&format!("{id}@{source}"), &"SKILL.md".parse().expect("a plain name"));
    view! {
        <section class="notice unsure" aria-label="Conflict">
            <p><strong>"This skill changed both here and in its source."</strong></p>
            <p>
                "Agents get your edit, " <code>{edited}</code> ". The source now has " <code>{source}</code>
                ". Whichever you keep, the other stays in the history."
            </p>
            <p><a href=download download="">"Download the source's SKILL.md"</a></p>
            <div class="actions">{choice(Side::Edit, "Keep my edit")} {choice(Side::Source, "Take the source's")}</div>
        </section>
    }
    .into_any()
}
