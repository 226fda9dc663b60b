//! The form that edits a record, and never overwrites a newer version of it unasked.

use leptos::prelude::*;
use serde::Serialize;
use skilltree_model::Fingerprint;

use super::{Post, Record, Target, hidden_with, keyed, when};

/// Until something is typed, the fields follow the record. From then on the form carries the version that it showed,
/// in the field `version`, which its server function passes to the library as a [`Fingerprint`].
#[component]
pub fn VersionedForm<T: Record + Serialize>(
    to: Target,
    #[prop(optional)] class: &'static str,
    #[prop(into)] record: Signal<T>,
    /// Says what the record holds, for a reader who must choose between it and their own edit.
    describe: fn(&T) -> String,
    fields: impl Fn(T) -> AnyView + Send + Sync + 'static,
) -> impl IntoView {
    let (opened, replacing) = (RwSignal::new(None::<T>), RwSignal::new(None::<String>));
    let shown = Memo::new(move |_| opened.get().unwrap_or_else(|| record.get()));
    let version = Memo::new(move |_| replacing.get().unwrap_or_else(|| shown.with(version_of)));
    let start_again = move || {
        opened.set(None);
        replacing.set(None);
    };
    let conflict = move || {
        view! {
            <div class="callout unsure newer" role="alert">
                <p><strong>"This was changed elsewhere while you were editing."</strong></p>
                <p>"It now says: " {move || record.with(describe)}</p>
                <p class="actions">
                    <button type="button" class="button" on:click=move |_| start_again()>"Start again from that"</button>
                    <button type="button" class="button" on:click=move |_| replacing.set(Some(record.with_untracked(version_of)))>
                        "Keep my version"
                    </button>
                </p>
            </div>
        }
        .into_any()
    };
    view! {
        <div class="versioned" on:input=move |_| opened.set(Some(shown.get_untracked()))>
            <Post to class on_done=Callback::new(move |()| start_again())>
                {hidden_with("version", move || version.get())}
                {keyed(move || [shown.get()], version_of, move |shown| fields(shown.get_untracked()))}
                {when(move || record.with(version_of) != version.get(), conflict)}
            </Post>
        </div>
    }
    .into_any()
}

pub fn version_of(record: &impl Serialize) -> String {
    Fingerprint::of(record).to_string()
}
