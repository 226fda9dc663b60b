//! The remembered sources, and the skills that are in conflict with theirs.

use leptos::prelude::*;
use skilltree_model::{Conflict, SourceInfo, SourceKind, count_of};

use super::data::{ForgetSource, UpdateSources, WatchSource};
use crate::links;

#[component]
pub fn Sources(sources: Vec<SourceInfo>) -> impl IntoView {
    let update = ServerAction::<UpdateSources>::new();
    let (watch, forget) = (ServerAction::<WatchSource>::new(), ServerAction::<ForgetSource>::new());
    let row = move |source: SourceInfo| {
        let address = StoredValue::new(source.address.clone());
        let field = move || view! { <input type="hidden" name="address" value=address.get_value() /> };
        let facts = [vec![count_of(source.skills, "skill")], source.notes()].concat().join(" · ");
        let is_watched = source.watched;
        let watching = (source.kind != SourceKind::Git).then(|| {
            view! {
                <ActionForm action=watch>
                    {field()}
                    <input type="hidden" name="is_watched" value=(!is_watched).to_string() />
                    <button class="button">{if is_watched { "Stop watching" } else { "Watch" }}</button>
                </ActionForm>
            }
        });
        view! {
            <li>
                <div><code>{source.address}</code> <p class="quiet" class:gone=source.gone>{facts}</p></div>
                <ActionForm action=update>{field()} <button class="button">"Update"</button></ActionForm>
                {watching}
                <ActionForm action=forget>{field()} <button class="button" title="Its skills stay">"Forget"</button></ActionForm>
            </li>
        }
        .into_any()
    };
    (!sources.is_empty()).then(|| {
        view! {
            <section aria-label="Remembered sources">
                <div class="field-row">
                    <h2>"Remembered sources"</h2>
                    <ActionForm action=update>
                        <input type="hidden" name="address" value="" />
                        <button class="button">"Update all"</button>
                    </ActionForm>
                </div>
                <ul class="rows sources">{sources.into_iter().map(row).collect_view()}</ul>
            </section>
        }
        .into_any()
    })
}

#[component]
pub fn Conflicts(conflicts: Vec<Conflict>) -> impl IntoView {
    let link = |conflict: Conflict| view! { <li><a href=links::skill(conflict.id.as_str())>{conflict.id.to_string()}</a></li> };
    (!conflicts.is_empty()).then(|| {
        view! {
            <div class="notice unsure" role="status">
                <p>
                    <strong>{format!("{} changed both here and in the source.", count_of(conflicts.len(), "skill"))}</strong>
                    " Agents get your edit until you choose."
                </p>
                <ul class="ids">{conflicts.into_iter().map(link).collect_view()}</ul>
            </div>
        }
    })
}
