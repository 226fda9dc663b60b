//! Saving the draft, and what to do when someone else saved first.

use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::wasm_bindgen::JsValue;
use skilltree_model::workflow::{Draft, Save, Whereabouts};
use skilltree_model::{Base, Error, RevisionId};

use super::data::{Stored, save_workflow};
use super::desk::Desk;
use crate::components::sentence;
use crate::links;
use crate::pages::workflows::designer_link;

#[derive(Clone, Copy)]
pub struct Saving {
    desk: Desk,
    pub stored: RwSignal<Option<Stored>>,
    /// The draft as it was last loaded or saved.
    saved: RwSignal<Draft>,
    pub has_changes: Memo<bool>,
    is_pending: StoredValue<bool>,
    failure: RwSignal<Option<Error>>,
}

impl Saving {
    pub fn new(desk: Desk, stored: Option<Stored>) -> Self {
        let saved = RwSignal::new(desk.draft.get_untracked());
        let has_changes = Memo::new(move |_| *desk.draft.read() != *saved.read());
        let (is_pending, failure) = Default::default();
        Self { desk, stored: RwSignal::new(stored), saved, has_changes, is_pending, failure }
    }

    /// `over` is a newer revision that the owner has chosen to replace.
    pub fn save(self, over: Option<RevisionId>) {
        if self.is_pending.get_value() {
            return;
        }
        self.is_pending.set_value(true);
        let (draft, stored) = (self.desk.draft.get_untracked(), self.stored.get_untracked());
        let whereabouts = match draft.project.trim() {
            _ if draft.project == self.saved.read_untracked().project => Whereabouts::AsBefore,
            "" => Whereabouts::Global,
            folder => Whereabouts::Project(folder.to_owned()),
        };
        let mut save =
            Save { workflow: draft.workflow.clone(), whereabouts, layout: Some(draft.layout()), ..Save::default() };
        if let Some(stored) = stored {
            // Undo can go back to before the name was typed.
            (save.workflow.name, save.base) = (stored.name.to_string(), Base::from(&over.unwrap_or(stored.revision)));
        }
        spawn_local(async move {
            let result = save_workflow(save).await;
            self.is_pending.set_value(false);
            self.failure.set(result.as_ref().err().map(|error| error.0.clone()));
            if let Ok(stored) = result {
                self.accept(draft, stored);
            }
        });
    }

    fn accept(self, mut sent: Draft, stored: Stored) {
        // The server gives the folder's real path, which is what skills' projects are compared with.
        self.desk.draft.update(|draft| {
            if draft.project == sent.project {
                draft.project.clone_from(&stored.project);
            }
        });
        sent.project.clone_from(&stored.project);
        let address = designer_link(&stored.name);
        let _ = window().history().and_then(|it| it.replace_state_with_url(&JsValue::NULL, "", Some(&address)));
        self.desk.notice.set(format!("Saved as revision {}.", stored.revision.short()));
        self.saved.set(sent);
        self.stored.set(Some(stored));
    }

    pub fn outcome(self) -> impl IntoView {
        move || {
            Some(match self.failure.get()? {
                Error::Stale { skill, current, .. } => {
                    let (theirs, label) =
                        (links::history(&skill, Some(&current)), format!("Save mine over {}", current.short()));
                    view! {
                        <p class="callout unsure actions" role="alert">
                            <strong>"Not saved: the workflow changed while you were editing."</strong>
                            <a href=theirs target="_blank">"See that change"</a>
                            <button type="button" class="button" on:click=move |_| self.save(Some(current.clone()))>{label}</button>
                        </p>
                    }
                    .into_any()
                }
                error => {
                    let text = match error {
                        Error::Exists { skill, .. } => {
                            format!("a workflow is called `{skill}` already; choose another name")
                        }
                        error => error.with_hint(),
                    };
                    view! { <p class="callout unsure" role="alert">{sentence(&format!("not saved: {text}"))}</p> }
                        .into_any()
                }
            })
        }
    }
}
