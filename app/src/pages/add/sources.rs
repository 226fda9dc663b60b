//! The remembered sources, and the skills that are in conflict with theirs.

use leptos::prelude::*;
use skilltree_model::{Conflict, SourceInfo, SourceKind, count_of};

use super::data::{ForgetSource, UpdateSources, WatchSource};
use crate::components::{Post, Postable, hidden, hidden_with, keyed, skill_link};

pub fn sources(sources: Memo<Vec<SourceInfo>>) -> AnyView {
    view! {
        <section aria-label="Remembered sources">
            <div class="field-row">
                <h2>"Remembered sources"</h2>
                <Post to=UpdateSources::target()>{hidden("address", "")} <button class="button">"Update all"</button></Post>
            </div>
            <ul class="rows sources">{keyed(move || sources.get(), |source| source.address.clone(), row)}</ul>
        </section>
    }
    .into_any()
}

fn row(source: Memo<SourceInfo>) -> AnyView {
    let SourceInfo { address, kind, .. } = source.get_untracked();
    let [to_update, to_watch, to_forget] = [(); 3].map(|()| hidden("address", &address));
    let facts = move || source.with(|it| [vec![count_of(it.skills, "skill")], it.notes()].concat().join(" · "));
    let watching = (!kind.is_remote()).then(|| {
        view! {
            <Post to=WatchSource::target()>
                {to_watch}
                {hidden_with("is_watched", move || (!source.read().watched).to_string())}
                <button class="button">{move || if source.read().watched { "Stop watching" } else { "Watch" }}</button>
            </Post>
        }
    });
    let confirm = format!("Forget `{address}`? Its skills stay, but they are not updated until you import it again.");
    view! {
        <li>
            <div><code>{address}</code> <p class="quiet" class:gone=move || source.read().gone>{facts}</p></div>
            <Post to=UpdateSources::target()>{to_update} <button class="button">"Update"</button></Post>
            {watching}
            <Post to=ForgetSource::target() confirm>{to_forget} <button class="button">"Forget"</button></Post>
        </li>
    }
    .into_any()
}

pub fn conflicts(conflicts: &[Conflict]) -> Option<AnyView> {
    (!conflicts.is_empty()).then(|| {
        view! {
            <div class="notice unsure" role="status">
                <p>
                    <strong>{format!("{} changed both here and in the source.", count_of(conflicts.len(), "skill"))}</strong>
                    " Agents get your edit until you choose."
                </p>
                <ul class="ids">{conflicts.iter().map(|it| view! { <li>{skill_link(&it.id)}</li> }).collect_view()}</ul>
            </div>
        }
        .into_any()
    })
}
