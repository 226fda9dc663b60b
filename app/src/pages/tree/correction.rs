//! "Wrong?": the owner names the right skill for a route, and the router remembers.

use leptos::prelude::*;
use skilltree_model::{Route, SkillId};

use crate::components::{Post, Postable, SkillField, hidden};
use crate::error::PageResult;
use crate::undo::Done;

/// Records the example task, then routes the task again to show where it goes now.
#[server(endpoint = "correct_route")]
async fn correct_route(route: String, skill: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let (example, request) = visit.owner()?.tuning.correct_route(&route, &skill.trim().parse()?).await?;
    let changes = visit.owner()?.tuning.routes_changed_by(&example.skill_id, &example.task).await?;
    let done = super::data::route_task(request.query, request.scope).await?;
    let message = (!changes.is_empty()).then(|| crate::pages::teaching::example_added(&example.skill_id, &changes));
    Ok(Done { message, ..done })
}

pub fn correction(route: &Route) -> AnyView {
    let rivals = route.candidates.iter().filter(|candidate| Some(&candidate.id) != route.selected_skill.as_ref());
    let choice =
        |id: &SkillId| view! { <button class="button" name="skill" value=id.to_string()>{id.to_string()}</button> };
    let choices = rivals.map(|candidate| choice(&candidate.id)).collect_view();
    let [for_rivals, for_other] = [(); 2].map(|()| hidden("route", &route.id));
    view! {
        <details class="correction">
            <summary class="button">{if route.selected_skill.is_some() { "Wrong?" } else { "Name the right skill" }}</summary>
            <p class="quiet">"Which skill is right? This task, and tasks like it, will go there."</p>
            <Post to=CorrectRoute::target()>{for_rivals} {choices}</Post>
            <Post to=CorrectRoute::target()>
                {for_other}
                <SkillField name="skill" label="Another skill" placeholder="Another skill" required=true />
                <button class="button">"Use it"</button>
            </Post>
        </details>
    }
    .into_any()
}
