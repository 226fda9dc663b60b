//! Creating and editing a skill. The page loads once and ignores `Live`, so no change elsewhere costs unsaved text.

mod data;
mod files;
mod pane;
mod work;

use leptos::ev;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;
use skilltree_model::{Base, Draft, Intent, Permission, Published};

use self::data::{Conflict, SaveDraft, Saved, Start, editor_page};
use self::files::FileList;
use self::pane::{Pane, Problems, findings};
use self::work::Work;
use crate::components::{ChangesView, Loaded, keyed, load, message, overlapping_lines, refusal};
use crate::links;
use crate::live::Follow;
use crate::navigation::Navigation;
use crate::visitor::Visitor;

#[component]
pub fn EditorPage() -> impl IntoView {
    let path = use_params_map();
    let data = load(Follow::Nothing, move || path.read().get("id"), editor_page);
    let id = |start: &Start| start.skill.as_ref().map(|skill| skill.id.to_string()).unwrap_or_default();
    let editor = |start: Memo<Start>| view! { <Editor start=start.get_untracked() /> }.into_any();
    view! { <Loaded data view=move |start| keyed(move || [start.get()], id, editor) /> }
}

#[component]
fn Editor(start: Start) -> impl IntoView {
    let Start { skill, files, instructions } = start;
    let work = RwSignal::new(Work::new(files.clone(), instructions));
    let (summary, save) = (RwSignal::new(String::new()), ServerAction::<SaveDraft>::new());
    let id = skill.as_ref().map(|skill| skill.id.clone());
    let base = skill.as_ref().map_or(Base::New, |skill| (&skill.revision).into());
    let intent = StoredValue::new(Intent { id: id.clone(), base, message: String::new() });
    let draft =
        move || work.read_untracked().to_draft(Intent { message: summary.get_untracked(), ..intent.get_value() });
    // Where to go once it is saved, unless there are notes to read first.
    let saved = Memo::new(move |_| match save.value().get()? {
        Ok(Saved::Published(it)) => Some(it.notes.is_empty().then(|| links::skill(it.id.as_str()))),
        Ok(Saved::Proposed(it)) => Some(it.notes.is_empty().then(|| links::proposal(&it.proposal.id))),
        _ => None,
    });

    let navigation = Navigation::get();
    navigation.protect(Signal::derive(move || saved.read().is_none() && work.read().has_unsaved_changes()));
    Effect::new(move || _ = saved.get().flatten().map(|address| navigation.go(&address)));

    let outcome = move || match save.value().get()? {
        Ok(Saved::Conflict(conflict)) => Some(view! { <ConflictView conflict draft save /> }.into_any()),
        Ok(Saved::Published(Published { id, revision, notes, .. })) => with_notes(
            format!("Saved as revision {}.", revision.short()),
            notes,
            links::skill(id.as_str()),
            "Go to the skill",
        ),
        Ok(Saved::Proposed(it)) => {
            with_notes("Sent for review.".to_owned(), it.notes, links::proposal(&it.proposal.id), "Go to the proposal")
        }
        Err(error) => Some(refusal(error)),
    };
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        if !save.pending().get_untracked() {
            save.dispatch(SaveDraft { draft: draft(), over: None });
        }
    };
    let heading = id.as_ref().map_or("New skill".to_owned(), |id| format!("Edit {id}"));
    let back = id.as_ref().map_or("/".to_owned(), |id| links::skill(id.as_str()));
    let (publishing, save_label) =
        if id.is_some() { (Permission::Update, "Save") } else { (Permission::Create, "Create skill") };
    let save_label = if Visitor::get().only_proposes(publishing) { "Send for review" } else { save_label };
    // What is typed while a save is under way, or after it, would be in no revision.
    let is_saved = move || saved.read().is_some();
    view! {
        <Title text=heading.clone() />
        <div class="skill-page editor">
            <div class="skill-main">
                <h1>{heading}</h1>
                <p class="callout unsure lacks-script">"The editor needs the interactive client. Without it, use " <code>"skilltree fetch"</code> " and " <code>"skilltree publish"</code> "."</p>
                <fieldset class="needs-script" disabled=save.pending() hidden=is_saved>
                    <Pane work skill=skill.map(|skill| skill.pinned()) stored=files />
                    {findings(work)}
                    <form class="save" on:submit=submit>
                        <input aria-label="Message" placeholder="What changed, and why (optional)" maxlength="1000"
                            on:input=move |event| summary.set(event_target_value(&event)) />
                        <a class="button" href=back>"Cancel"</a>
                        <button class="button primary">{save_label}</button>
                    </form>
                </fieldset>
                {outcome}
            </div>
            <aside class="panel" aria-label="Files and problems">
                <h2 class="visually-hidden">"Files and problems"</h2>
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
    let Conflict { newest, changes, overlaps } = conflict;
    let short = newest.revision.short().to_owned();
    // The revision that was shown, so that a still newer one is a new conflict.
    let shown = newest.revision.clone();
    let overwrite = move |_| _ = save.dispatch(SaveDraft { draft: draft(), over: Some(shown.clone()) });
    let section = NodeRef::<leptos::html::Section>::new();
    section.on_load(|section| section.scroll_into_view());
    view! {
        <section class="conflict" role="alert" node_ref=section>
            <div class="callout unsure">
                <p><strong>"Not saved: the skill changed while you were editing, in the same lines."</strong></p>
                <p>{format!("{} saved revision {short}, “{}”.", newest.author, newest.message)}</p>
                <p>"Your text is still above. Below, red is what only that revision has and green is yours. Copy in what you want to keep; Save compares again."</p>
            </div>
            {overlapping_lines(overlaps)}
            <h2>"All that saving yours would change"</h2>
            <ChangesView changes />
            <p class="actions">
                <button class="button primary" disabled=save.pending() on:click=overwrite>{format!("Save mine over {short}")}</button>
            </p>
        </section>
    }
}

fn with_notes(outcome: String, notes: Vec<String>, onward: String, label: &'static str) -> Option<AnyView> {
    let lines =
        (!notes.is_empty()).then(|| notes.iter().map(|note| view! { <p>{message(note)}</p> }).collect_view())?;
    let view = view! {
        <div class="callout" role="status"><p><strong>{outcome}</strong></p> {lines}</div>
        <p class="actions"><a class="button primary" href=onward>{label}</a></p>
    };
    Some(view.into_any())
}
