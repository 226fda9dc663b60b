//! Example tasks, each with the button that removes it.

use leptos::prelude::*;
use skilltree_model::{ExampleTask, shorten};

use super::{Post, Postable, hidden, keyed, skill_link};
use crate::error::PageResult;
use crate::undo::Done;

#[server(endpoint = "remove_example_task")]
async fn remove_example_task(id: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let example =
        visit.owner()?.tuning.teaching(None).await?.example_tasks.into_iter().find(|example| example.id == id);
    visit.owner()?.tuning.remove_example_task(&id).await?;
    Ok(example.map_or_else(Done::default, |ExampleTask { skill_id, task, .. }| {
        Done::saying(format!("Removed the example task “{}”.", shorten(&task, 60)))
            .undone_by(crate::undo::Undo::AddExampleTask(skill_id, task))
    }))
}

#[component]
pub fn ExampleTasks(
    #[prop(into)] examples: Signal<Vec<ExampleTask>>,
    #[prop(optional)] name_skills: bool,
) -> impl IntoView {
    let row = move |example: Memo<ExampleTask>| {
        let ExampleTask { id, task, .. } = example.get_untracked();
        let task = shorten(&task, 200);
        let label = format!("Remove “{task}”");
        let skill = move || name_skills.then(|| (" → ", skill_link(&example.read().skill_id)));
        view! {
            <li>
                <span><q>{task}</q>{skill}</span>
                <Post to=RemoveExampleTask::target()>{hidden("id", id)} <button class="link" aria-label=label>"Remove"</button></Post>
            </li>
        }
        .into_any()
    };
    let rows = keyed(move || examples.get().into_iter().rev(), |example| example.id.clone(), row);
    view! { <ul class="example-tasks" aria-label="Example tasks">{rows}</ul> }.into_any()
}
