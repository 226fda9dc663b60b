//! Saving the draft, and what to do when someone else saved first.

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilltree_model::workflow::{Draft, Save, Whereabouts};
use skilltree_model::{Base, Error, RevisionId};

use super::data::{Stored, save_workflow};
use super::desk::Desk;
use crate::components::message;
use crate::links;
use crate::navigation::Navigation;
use crate::pages::workflows::designer_link;

#[derive(Clone, Copy)]
pub struct Saving {
    desk: Desk,
    navigation: Navigation,
    pub stored: RwSignal<Option<Stored>>,
    /// The draft as it was last loaded or saved.
    saved: RwSignal<Draft>,
    pub has_changes: Memo<bool>,
    is_pending: StoredValue<bool>,
    /// Another save was asked for while one was under way.
    is_queued: StoredValue<bool>,
    /// A save that may or may not have arrived, with the draft that it came from.
    unanswered: StoredValue<Option<(Draft, Save)>>,
    failure: RwSignal<Option<Error>>,
}

impl Saving {
    pub fn new(desk: Desk, stored: Option<Stored>) -> Self {
        let saved = RwSignal::new(desk.draft.get_untracked());
        let has_changes = Memo::new(move |_| *desk.draft.read() != *saved.read());
        let (is_pending, is_queued, unanswered, failure) = Default::default();
        let (navigation, stored) = (Navigation::get(), RwSignal::new(stored));
        Self { desk, navigation, stored, saved, has_changes, is_pending, is_queued, unanswered, failure }
    }

    /// `over` is a newer revision that the owner has chosen to replace.
    pub fn save(self, over: Option<RevisionId>) {
        if self.is_pending.get_value() {
            return self.is_queued.set_value(true);
        }
        // It goes first, or the next save would take it for someone else's.
        let unanswered = self.unanswered.write_value().take();
        self.is_queued.set_value(unanswered.is_some());
        let (draft, save) = unanswered.unwrap_or_else(|| self.prepare(over));
        self.is_pending.set_value(true);
        spawn_local(async move {
            let result = save_workflow(save.clone()).await;
            // The designer may have been left meanwhile.
            let Some(is_queued) = self.is_queued.try_update_value(std::mem::take) else { return };
            self.is_pending.set_value(false);
            self.failure.set(result.as_ref().err().map(|error| error.0.clone()));
            match result {
                Ok(stored) => self.accept(draft, stored),
                Err(error) if error.is_outage() => return self.unanswered.set_value(Some((draft, save))),
                // A later draft may have mended what was refused.
                Err(_) if draft != *self.desk.draft.read_untracked() => {}
                Err(_) => return,
            }
            if is_queued && self.has_changes.get_untracked() {
                self.save(None);
            }
        });
    }

    fn prepare(self, over: Option<RevisionId>) -> (Draft, Save) {
        let (draft, stored) = (self.desk.draft.get_untracked(), self.stored.get_untracked());
        let whereabouts = match draft.project.trim() {
            _ if draft.project == self.saved.read_untracked().project => Whereabouts::AsBefore,
            "" => Whereabouts::Global,
            folder => Whereabouts::Project(folder.to_owned()),
        };
        let mut save =
            Save { workflow: draft.workflow.clone(), whereabouts, layout: Some(draft.layout()), ..Save::default() };
        save.base_arrangement = stored.as_ref().filter(|_| over.is_none()).map(|stored| stored.arrangement.clone());
        if let Some(stored) = stored {
            // Undo can go back to before the name was typed.
            (save.workflow.name, save.base) = (stored.name.to_string(), Base::from(&over.unwrap_or(stored.revision)));
        }
        (draft, save)
    }

    fn accept(self, mut sent: Draft, stored: Stored) {
        // The server gives the folder's real path, which is what skills' projects are compared with.
        let project = stored.arrangement.project.clone().unwrap_or_default();
        self.desk.draft.update(|draft| {
            if draft.project == sent.project {
                draft.project.clone_from(&project);
            }
        });
        sent.project = project;
        self.navigation.rename(designer_link(&stored.name));
        self.desk.notice.set(format!("Saved as revision {}.", stored.revision.short()));
        self.desk.has_name.set(true);
        self.saved.set(sent);
        self.stored.set(Some(stored));
    }

    pub fn outcome(self) -> impl IntoView {
        move || {
            Some(match self.failure.get()? {
                Error::Stale { skill, current, .. } => {
                    // Positions and the project are in no revision, so the history does not show them.
                    let is_same_revision = self.stored.read().as_ref().is_some_and(|it| it.revision == current);
                    let (change, theirs) = match is_same_revision {
                        true => ("the workflow's layout or project", designer_link(&skill)),
                        false => ("the workflow", links::history(&skill, Some(&current))),
                    };
                    view! {
                        <p class="callout unsure actions" role="alert">
                            <strong>{format!("Not saved: {change} changed while you were editing.")}</strong>
                            <a href=theirs target="_blank">"See that change"</a>
                            <button type="button" class="button" on:click=move |_| self.save(Some(current.clone()))>"Save mine over it"</button>
                        </p>
                    }
                    .into_any()
                }
                Error::Exists { skill, .. } => {
                    failed(&format!("not saved: a workflow is called `{skill}` already; choose another name"))
                }
                // The request may have arrived even so.
                Error::Unreachable { .. } => failed("no answer came, so this may not be saved; save again"),
                error => failed(&format!("not saved: {}", error.with_hint())),
            })
        }
    }
}

fn failed(text: &str) -> AnyView {
    view! { <p class="callout unsure" role="alert">{message(text)}</p> }.into_any()
}
