//! The forms that tell the router about a skill, on its own page and in Health.

use leptos::prelude::*;
use skilltree_model::SkillId;

use crate::components::{Post, Postable, VersionedForm, hidden};
use crate::error::PageResult;
use crate::undo::Done;

#[server(endpoint = "save_routing_notes")]
async fn save_routing_notes(id: SkillId, version: String, #[server(default)] notes: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.tuning.replace_routing_notes(&id, &notes, Some(version.parse()?)).await?;
    Ok(Done::saying(format!("Saved the routing notes of {id}.")))
}

#[server(endpoint = "add_example_task")]
pub async fn add_example_task(id: SkillId, task: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.tuning.add_example_task(&id, &task).await?;
    let changes = visit.owner()?.tuning.routes_changed_by(&id, &task).await?;
    Ok(Done::saying(example_added(&id, &changes)))
}

#[cfg(feature = "ssr")]
pub fn example_added(id: &SkillId, changes: &[skilltree_model::ChangedRoute]) -> String {
    let others = skilltree_model::ChangedRoute::summary(changes).map(|it| format!(" {it}")).unwrap_or_default();
    format!("That task is now an example for {id}.{others}")
}

#[component]
pub fn NotesForm(id: SkillId, #[prop(into)] notes: Signal<String>) -> impl IntoView {
    let fields = move |notes: String| {
        view! {
            {hidden("id", &id)}
            <textarea name="notes" rows="3" aria-label=format!("Routing notes of {id}") placeholder="When to use this skill">{notes}</textarea>
            <p class="quiet">"Notes count like its description, and leave its files alone."</p>
            <button class="button">"Save notes"</button>
        }
        .into_any()
    };
    let describe = |notes: &String| if notes.is_empty() { "nothing.".to_owned() } else { format!("“{notes}”") };
    view! { <VersionedForm to=SaveRoutingNotes::target() record=notes describe fields /> }
}

/// `task` is one to start from.
#[component]
pub fn ExampleForm(id: SkillId, #[prop(optional_no_strip)] task: Option<String>) -> impl IntoView {
    view! {
        <Post to=AddExampleTask::target()>
            {hidden("id", &id)}
            <input name="task" value=task aria-label=format!("Example task of {id}") placeholder="A task that belongs here" required autocomplete="off" />
            <p class="quiet">"This task, and tasks like it, will come to this skill."</p>
            <button class="button">"Add task"</button>
        </Post>
    }
}
