//! What the owner has told the router about a skill.

use leptos::prelude::*;
use skilltree_model::{SkillId, Teaching};

use crate::components::{ExampleTasks, FormError};
use crate::live::Live;
use crate::pages::health::{AddExampleTask, SaveRoutingNotes};

#[component]
pub fn RoutingSection(id: SkillId, teaching: Teaching) -> impl IntoView {
    let (save, add) = (ServerAction::<SaveRoutingNotes>::new(), ServerAction::<AddExampleTask>::new());
    Live::get().check_after(move || save.version().get() + add.version().get());
    let task_input = NodeRef::<leptos::html::Input>::new();
    Effect::new(move || {
        if let (Some(Ok(())), Some(input)) = (add.value().get(), task_input.get()) {
            input.set_value("");
        }
    });
    let notes = teaching.notes.into_iter().next().map(|notes| notes.text);
    let (shown_notes, ids) = (notes.clone(), [id.to_string(), id.to_string()]);
    let [notes_id, task_id] = ids;
    view! {
        <section class="teaching">
            <h3>"Routing"</h3>
            {shown_notes.map(|notes| view! { <p class="notes">{notes}</p> })}
            <ExampleTasks examples=teaching.example_tasks />
            <details>
                <summary>"Routing notes"</summary>
                <ActionForm action=save>
                    <input type="hidden" name="id" value=notes_id />
                    <textarea name="notes" rows="3" aria-label="Routing notes">{notes.unwrap_or_default()}</textarea>
                    <p class="quiet">"Say when to use this skill. Notes count like its description, and leave its files alone."</p>
                    <button class="button">"Save notes"</button>
                </ActionForm>
                <FormError result=save.value() />
            </details>
            <details>
                <summary>"Add an example task"</summary>
                <ActionForm action=add>
                    <input type="hidden" name="id" value=task_id />
                    <input name="task" aria-label="Example task" required autocomplete="off" node_ref=task_input />
                    <p class="quiet">"This task, and tasks like it, will come to this skill."</p>
                    <button class="button">"Add task"</button>
                </ActionForm>
                <FormError result=add.value() />
            </details>
        </section>
    }
}
