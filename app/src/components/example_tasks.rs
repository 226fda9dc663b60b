//! Example tasks, each with the button that removes it.

use leptos::prelude::*;
use skilltree_model::{ExampleTask, shorten};

use super::FormError;
use crate::error::PageResult;
use crate::links;
use crate::live::Live;

#[server(endpoint = "remove_example_task")]
async fn remove_example_task(id: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.remove_example_task(&visit.caller, &id).await?)
}

#[component]
pub fn ExampleTasks(examples: Vec<ExampleTask>, #[prop(optional)] name_skills: bool) -> impl IntoView {
    let remove = ServerAction::<RemoveExampleTask>::new();
    Live::get().check_after(move || remove.version().get());
    let row = move |example: ExampleTask| {
        let task = shorten(&example.task, 200);
        let label = format!("Remove “{task}”");
        let skill = example.skill_id.to_string();
        let skill = name_skills.then(|| view! { " → " <a href=links::skill(&skill)>{skill.clone()}</a> });
        view! {
            <li>
                <span><q>{task}</q>{skill}</span>
                <ActionForm action=remove>
                    <input type="hidden" name="id" value=example.id />
                    <button class="link" aria-label=label>"Remove"</button>
                </ActionForm>
            </li>
        }
    };
    view! {
        <ul class="example-tasks" aria-label="Example tasks">{examples.into_iter().rev().map(row).collect_view()}</ul>
        <FormError result=remove.value() />
    }
}
