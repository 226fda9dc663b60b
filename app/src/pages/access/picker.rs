//! The fields that the forms of profiles and bundles share.

use leptos::prelude::*;
use skilltree_model::{Name, Saving, SkillId};

use crate::pages::suggestions::SuggestSkills;

const OFFERS: usize = 8;

fn ids(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c == ',' || c.is_whitespace()).filter(|id| !id.is_empty())
}

#[cfg(feature = "ssr")]
pub fn parse_ids(text: &str) -> skilltree_model::Result<Vec<SkillId>> {
    ids(text).map(str::parse).collect()
}

/// Ids as text, which scales to any library and needs no script. A search offers ids to add.
#[component]
pub fn SkillPicker(skills: Vec<SkillId>) -> impl IntoView {
    let initial = super::listed(&skills);
    let text = RwSignal::new(initial.clone());
    let search = ServerAction::<SuggestSkills>::new();
    let offer = move |id: SkillId| {
        let label = format!("+ {id}");
        let add = move |_| text.update(|text| *text = ids(text).chain([id.as_str()]).collect::<Vec<_>>().join(", "));
        view! { <button type="button" class="button" on:click=add>{label}</button> }
    };
    let offers = move || {
        let found = search.value().get()?.ok()?.into_iter();
        Some(found.filter(|id| !ids(&text.read()).any(|chosen| chosen == id.as_str())).map(offer).collect_view())
    };
    view! {
        <label>
            "Skills"
            <textarea name="skills" rows="2" spellcheck="false" placeholder="Ids, with commas between them" prop:value=text
                on:input=move |event| text.set(event_target_value(&event))>{initial}</textarea>
        </label>
        <div class="actions offers needs-script">
            <input type="search" aria-label="Search for a skill to add" placeholder="Search for a skill to add"
                on:input=move |event| _ = search.dispatch(SuggestSkills { words: event_target_value(&event), limit: OFFERS })
                on:keydown=|event| if event.key() == "Enter" { event.prevent_default() } />
            {offers}
        </div>
    }
}

/// Asks for a name if there is none yet. A name does not change, since keys and agents' settings hold it.
#[component]
pub fn NameField(name: Option<Name>) -> impl IntoView {
    let saving = format!("{:?}", if name.is_some() { Saving::Existing } else { Saving::New });
    let field = match name {
        Some(name) => view! { <input type="hidden" name="name" value=name.to_string() /> }.into_any(),
        None => view! { <label>"Name" <input name="name" required maxlength="64" placeholder="Lowercase, such as build-server" /></label> }.into_any(),
    };
    view! { <input type="hidden" name="saving" value=saving /> {field} }
}
