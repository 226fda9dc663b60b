//! Ids to offer while someone types in a field that takes a skill.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilltree_model::SkillId;

use crate::error::PageResult;

#[server(endpoint = "suggest_skills", input = Json)]
pub async fn suggest_skills(words: String, limit: usize) -> PageResult<Vec<SkillId>> {
    let visit = crate::Visit::current()?;
    let query = skilltree_model::SkillQuery { words: Some(words), limit: Some(limit), ..Default::default() };
    Ok(visit.library.list(&visit.caller, &query).await?.skills.into_iter().map(|skill| skill.id).collect())
}

/// The list behind every `<input list="skill-ids">`, filled as someone types in one.
#[component]
pub fn SkillSuggestions() -> impl IntoView {
    const MOST: usize = 10;
    let ids = RwSignal::new(Vec::<SkillId>::new());
    Effect::new(move || {
        window_event_listener(leptos::ev::input, move |event| {
            if event_target::<web_sys::Element>(&event).get_attribute("list").as_deref() == Some("skill-ids") {
                let words = event_target_value(&event);
                leptos::task::spawn_local(
                    async move { ids.set(suggest_skills(words, MOST).await.unwrap_or_default()) },
                );
            }
        });
    });
    let options =
        move || ids.get().into_iter().map(|id| view! { <option value=id.to_string()></option> }).collect_view();
    view! { <datalist id="skill-ids">{options}</datalist> }
}
