//! Ids to offer while someone types in a field that takes a skill.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use skilltree_model::SkillId;

use crate::error::PageResult;

#[server(endpoint = "suggest_skills", input = Json)]
async fn suggest_skills(words: String) -> PageResult<Vec<SkillId>> {
    let visit = crate::Visit::current()?;
    let query = skilltree_model::SkillQuery { words: Some(words), limit: Some(8), ..Default::default() };
    Ok(visit.library.skills.list(&visit.caller, &query).await?.skills.into_iter().map(|skill| skill.id).collect())
}

#[derive(Clone, Copy, Default)]
pub struct Suggestions {
    words: StoredValue<String>,
    pub ids: RwSignal<Vec<SkillId>>,
}

impl Suggestions {
    pub fn ask(self, words: String) {
        self.words.set_value(words.clone());
        spawn_local(async move {
            let ids = suggest_skills(words.clone()).await.unwrap_or_default();
            if self.words.try_get_value() == Some(words) {
                self.ids.set(ids);
            }
        });
    }
}

/// A page may have one.
#[component]
pub fn SkillField(
    name: &'static str,
    label: &'static str,
    placeholder: &'static str,
    #[prop(optional)] required: bool,
    #[prop(optional, into)] value: Signal<Option<String>>,
) -> impl IntoView {
    let suggestions = Suggestions::default();
    let option = |id: &SkillId| view! { <option value=id.to_string()></option> };
    view! {
        <input name=name list="skill-ids" aria-label=label placeholder=placeholder required=required autocomplete="off"
            value=value on:input=move |event| suggestions.ask(event_target_value(&event)) />
        <datalist id="skill-ids">{move || suggestions.ids.read().iter().map(option).collect_view()}</datalist>
    }
    .into_any()
}
