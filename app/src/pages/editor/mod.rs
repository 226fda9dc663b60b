//! Creating and editing a skill. The page loads once and ignores `Live`, so no change elsewhere costs unsaved text.

mod data;
mod files;
mod pane;
mod work;

use leptos::ev;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;
use skilltree_model::{Base, Draft, FileChange, Intent, Published};

use self::data::{Conflict, SaveDraft, Saved, Start, editor_page};
use self::files::FileList;
use self::pane::{Pane, Problems};
use self::work::Work;
use crate::components::{DiffView, FormError, Loaded};
use crate::links;

#[component]
pub fn EditorPage() -> impl IntoView {
    let path = use_params_map();
    let data = Resource::new(move || path.read().get("id"), editor_page);
    view! { <Loaded data view=|start| view! { <Editor start /> }.into_any() /> }
}

#[component]
fn Editor(start: Start) -> impl IntoView {
    let Start { skill, files, instructions } = start;
    let work = RwSignal::new(Work::new(files.clone(), instructions));
    let (message, save) = (RwSignal::new(String::new()), ServerAction::<SaveDraft>::new());
    let id = skill.as_ref().map(|skill| skill.id.clone());
    let base = skill.as_ref().map_or(Base::New, |skill| (&skill.revision).into());
    let intent = StoredValue::new(Intent { id: id.clone(), base, message: String::new() });
    let draft =
        move || work.read_untracked().to_draft(Intent { message: message.get_untracked(), ..intent.get_value() });
    let published = Memo::new(move |_| match save.value().get()? {
        Ok(Saved::Published(published)) => Some(published),
        _ => None,
    });

    Effect::new(move || {
        let listener = window_event_listener(ev::beforeunload, move |event| {
            if published.read_untracked().is_none() && work.read_untracked().has_unsaved_changes() {
                event.prevent_default();
            }
        });
        on_cleanup(move || listener.remove());
    });
    Effect::new(move || {
        if let Some(published) = published.get().filter(|published| published.notes.is_empty()) {
            let _ = location().set_href(&links::skill(published.id.as_str()));
        }
    });

    let outcome = move || match save.value().get()? {
        Ok(Saved::Conflict(conflict)) => Some(view! { <ConflictView conflict draft save /> }.into_any()),
        Ok(Saved::Published(published)) => {
            (!published.notes.is_empty()).then(|| view! { <Notes published /> }.into_any())
        }
        Err(_) => None,
    };
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        save.dispatch(SaveDraft { draft: draft() });
    };
    let heading = id.as_ref().map_or("New skill".to_owned(), |id| format!("Edit {id}"));
    let back = id.as_ref().map_or("/".to_owned(), |id| links::skill(id.as_str()));
    let save_label = if id.is_some() { "Save" } else { "Create skill" };
    // What is typed while a save is under way, or after it, would be in no revision.
    let is_saved = move || published.read().is_some();
    view! {
        <Title text=heading.clone() />
        <div class="skill-page editor">
            <div class="skill-main">
                <h1>{heading}</h1>
                <p class="callout unsure lacks-script">"The editor needs the interactive client. Without it, use " <code>"skilltree fetch"</code> " and " <code>"skilltree publish"</code> "."</p>
                <fieldset class="needs-script" disabled=save.pending() hidden=is_saved>
                    <Pane work skill=skill.map(|skill| skill.pinned()) stored=files />
                    <form class="save" on:submit=submit>
                        <input aria-label="Message" placeholder="What changed, and why (optional)" maxlength="1000"
                            on:input=move |event| message.set(event_target_value(&event)) />
                        <a class="button" href=back>"Cancel"</a>
                        <button class="button primary">{save_label}</button>
                    </form>
                </fieldset>
                <FormError result=Signal::derive(move || save.value().get().map(|result| result.map(drop))) />
                {outcome}
            </div>
            <aside class="panel" aria-label="Files and problems">
                <fieldset class="needs-script" disabled=save.pending() hidden=is_saved><FileList work /></fieldset>
                <Problems work id />
            </aside>
        </div>
    }
}

#[component]
fn ConflictView(
    conflict: Conflict,
    draft: impl Fn() -> Draft + 'static,
    save: ServerAction<SaveDraft>,
) -> impl IntoView {
    let Conflict { newest, diff } = conflict;
    let (short, files) = (newest.revision.short().to_owned(), diff.files.clone());
    let overwrite = move |_| {
        let mut draft = draft();
        // The revision that was shown, so that a still newer one is a new conflict.
        draft.intent.base = diff.from.as_ref().map_or(Base::New, Base::from);
        // A file that both sides deleted is gone already.
        let removes = |path: &_| diff.files.iter().any(|file| file.path == *path && file.change == FileChange::Removed);
        draft.remove.retain(removes);
        save.dispatch(SaveDraft { draft });
    };
    let section = NodeRef::<leptos::html::Section>::new();
    section.on_load(|section| section.scroll_into_view());
    view! {
        <section class="conflict" role="alert" node_ref=section>
            <div class="callout unsure">
                <p><strong>"Not saved: the skill changed while you were editing."</strong></p>
                <p>{format!("{} saved revision {short}, “{}”.", newest.author, newest.message)}</p>
                <p>"Your text is still above. Below, red is what only that revision has and green is yours. Copy in what you want to keep; Save compares again."</p>
            </div>
            <DiffView files />
            <p class="actions">
                <button class="button primary" disabled=save.pending() on:click=overwrite>{format!("Save mine over {short}")}</button>
            </p>
        </section>
    }
}

#[component]
fn Notes(published: Published) -> impl IntoView {
    view! {
        <div class="callout" role="status">
            <p><strong>{format!("Saved as revision {}.", published.revision.short())}</strong></p>
            {published.notes.into_iter().map(|note| view! { <p>{format!("Note: {note}.")}</p> }).collect_view()}
        </div>
        <p class="actions"><a class="button primary" href=links::skill(published.id.as_str())>"Go to the skill"</a></p>
    }
}
