//! "Wrong?": the owner names the right skill for a route, and the router remembers.

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilltree_model::{Route, SkillId};

use crate::components::FormError;
use crate::error::PageResult;
use crate::pages::suggestions::suggest_skills;

const SUGGESTIONS: usize = 10;

/// Records the example task, then routes the task again to show where it goes now.
#[server(endpoint = "correct_route")]
async fn correct_route(route: String, skill: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    let (_, request) = visit.library.correct_route(&visit.caller, &route, &skill.trim().parse()?).await?;
    super::data::route_task(request.query, request.scope).await
}

/// Kept by the page, since the panel is drawn anew whenever an agent does anything.
#[derive(Clone, Copy, Default)]
pub struct CorrectionState {
    action: ServerAction<CorrectRoute>,
    suggestions: RwSignal<Vec<SkillId>>,
}

#[component]
pub fn Correction(route: Route, state: CorrectionState) -> impl IntoView {
    let CorrectionState { action, suggestions } = state;
    let suggest = move |event| {
        let words = event_target_value(&event);
        spawn_local(
            async move { _ = suggestions.try_set(suggest_skills(words, SUGGESTIONS).await.unwrap_or_default()) },
        );
    };
    let options =
        move || suggestions.get().into_iter().map(|id| view! { <option value=id.to_string()></option> }).collect_view();
    let rivals = route.candidates.iter().filter(|candidate| Some(&candidate.id) != route.selected_skill.as_ref());
    let choice =
        |id: &SkillId| view! { <button class="button" name="skill" value=id.to_string()>{id.to_string()}</button> };
    let choices = rivals.map(|candidate| choice(&candidate.id)).collect_view();
    let (first_id, second_id) = (route.id.clone(), route.id.clone());
    view! {
        <details class="correction">
            <summary class="button">{if route.selected_skill.is_some() { "Wrong?" } else { "Name the right skill" }}</summary>
            <p class="quiet">"Which skill is right? This task, and tasks like it, will go there."</p>
            <ActionForm action>
                <input type="hidden" name="route" value=first_id />
                {choices}
            </ActionForm>
            <ActionForm action>
                <input type="hidden" name="route" value=second_id />
                <input name="skill" list="right-skills" aria-label="Another skill" placeholder="Another skill" required autocomplete="off" on:input=suggest />
                <datalist id="right-skills">{options}</datalist>
                <button class="button">"Use it"</button>
            </ActionForm>
            <FormError result=action.value() />
        </details>
    }
}
