//! "Wrong?": the owner names the right skill for a route, and the router remembers.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use skilltree_model::{Route, SkillId};

use crate::components::Post;
use crate::error::PageResult;

/// Records the example task, then routes the task again to show where it goes now.
#[server(endpoint = "correct_route")]
async fn correct_route(route: String, skill: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    let (_, request) = visit.library.correct_route(&visit.caller, &route, &skill.trim().parse()?).await?;
    super::data::route_task(request.query, request.scope).await
}

pub fn correction(route: &Route) -> AnyView {
    let rivals = route.candidates.iter().filter(|candidate| Some(&candidate.id) != route.selected_skill.as_ref());
    let choice =
        |id: &SkillId| view! { <button class="button" name="skill" value=id.to_string()>{id.to_string()}</button> };
    let choices = rivals.map(|candidate| choice(&candidate.id)).collect_view();
    let (first_id, second_id) = (route.id.clone(), route.id.clone());
    view! {
        <details class="correction">
            <summary class="button">{if route.selected_skill.is_some() { "Wrong?" } else { "Name the right skill" }}</summary>
            <p class="quiet">"Which skill is right? This task, and tasks like it, will go there."</p>
            <Post to=CorrectRoute::PATH>
                <input type="hidden" name="route" value=first_id />
                {choices}
            </Post>
            <Post to=CorrectRoute::PATH>
                <input type="hidden" name="route" value=second_id />
                <input name="skill" list="skill-ids" aria-label="Another skill" placeholder="Another skill" required autocomplete="off" />
                <button class="button">"Use it"</button>
            </Post>
        </details>
    }
    .into_any()
}
