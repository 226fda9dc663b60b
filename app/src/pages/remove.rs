//! Removing skills for good: what that affects, and then one button.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use skilltree_model::{Removal, count_of};

use crate::components::{Confirm, Loaded, Post, Postable, hidden_with, load, skill_link, with_code};
use crate::error::PageResult;
use crate::links::parameter;
use crate::live::Follow;
use crate::undo::Done;

/// `skills` has ids with spaces between them.
#[cfg(feature = "ssr")]
async fn remove(skills: &str, dry_run: bool) -> PageResult<Vec<Removal>> {
    let visit = crate::Visit::current()?;
    let ids = skills.split_whitespace().map(str::parse).collect::<skilltree_model::Result<Vec<_>>>()?;
    if ids.is_empty() {
        return Err(skilltree_model::Error::invalid("no skill is named", "choose some in the table of skills").into());
    }
    Ok(match (visit.host(), skilltree_library::Machine::from_environment()) {
        (Ok(host), Ok(machine)) => host.installs.remove(&machine, &ids, dry_run).await?,
        _ => visit.owner()?.organizer.remove_skills(&ids, dry_run).await?,
    })
}

#[server(endpoint = "removal_plan", input = Json)]
async fn removal_plan(skills: String) -> PageResult<Vec<Removal>> {
    remove(&skills, true).await
}

#[server(endpoint = "remove_skills")]
async fn remove_skills(skills: String) -> PageResult<Done> {
    let removed = remove(&skills, false).await?;
    leptos_axum::redirect("/skills", false);
    Ok(Done::saying(format!("Removed {} for good.", subject(&removed))))
}

#[component]
pub fn RemovePage() -> impl IntoView {
    let query = use_query_map();
    let data = load(Follow::Library, move || parameter(&query.read(), "skills").unwrap_or_default(), removal_plan);
    view! {
        <Title text="Remove for good" />
        <Loaded data view=plan />
    }
}

fn plan(removals: Memo<Vec<Removal>>) -> AnyView {
    let section = |removal: &Removal| {
        let effects = removal.effects().into_iter().map(|effect| view! { <li>{with_code(&effect)}</li> });
        view! { <section class="plan"><h2>{skill_link(&removal.id)}</h2> <ul>{effects.collect_view()}</ul></section> }
    };
    let ids = move || removals.read().iter().map(|removal| removal.id.as_str()).collect::<Vec<_>>().join(" ");
    let question = move |_: &str| Some(format!("Remove {} for good?", subject(&removals.read_untracked())));
    view! {
        <div class="page">
            <h1>{move || format!("Remove {}", subject(&removals.read()))}</h1>
            <p class="quiet">"This cannot be undone. To hide a skill and keep its history, archive it."</p>
            {move || removals.read().iter().map(section).collect_view()}
            <Post to=RemoveSkills::target() class="actions" confirm=Confirm::by_field("skills", question).always()>
                {hidden_with("skills", ids)}
                <button class="button bad">"Remove for good"</button>
                <a class="button" href="/skills">"Cancel"</a>
            </Post>
        </div>
    }
    .into_any()
}

fn subject(removals: &[Removal]) -> String {
    match removals {
        [only] => only.id.to_string(),
        _ => count_of(removals.len(), "skill"),
    }
}
