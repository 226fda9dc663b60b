//! The fields that the forms of profiles and bundles share.

use leptos::ev::KeyboardEvent;
use leptos::html::{Input, Textarea};
use leptos::prelude::*;
use skilltree_model::{Name, SkillId};
use web_sys::Event;

use crate::components::{Suggestions, hidden, keyed};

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
    let (field, search, suggestions) = (NodeRef::<Textarea>::new(), NodeRef::<Input>::new(), Suggestions::default());
    let listed = super::listed(&skills);
    let picked = RwSignal::new(listed.clone());
    let pick = move |id: &SkillId| {
        let Some(field) = field.get_untracked() else { return };
        field.set_value(&match field.value().trim().trim_end_matches(',') {
            "" => id.to_string(),
            others => format!("{others}, {id}"),
        });
        // The form around it must hear of this, as it would if the id had been typed.
        if let Ok(input) = Event::new("input") {
            input.init_event_with_bubbles("input", true);
            let _ = field.dispatch_event(&input);
        }
        let _ = search.get_untracked().map(|search| search.focus());
    };
    let offered = move || {
        let mut offered = suggestions.ids.get();
        offered.retain(|id| ids(&picked.read()).all(|picked| picked != id.as_str()));
        offered
    };
    let offer = move |id: Memo<SkillId>| {
        let id = id.get_untracked();
        let label = format!("+ {id}");
        view! { <button type="button" class="button" on:click=move |_| pick(&id)>{label}</button> }.into_any()
    };
    let keep_from_sending = |event: KeyboardEvent| {
        if event.key() == "Enter" {
            event.prevent_default();
        }
    };
    view! {
        <label>
            "Skills"
            <textarea name="skills" rows="2" spellcheck="false" placeholder="Ids, with commas between them" node_ref=field
                on:input=move |event| picked.set(event_target_value(&event))>{listed}</textarea>
        </label>
        <div class="actions offers needs-script">
            <input type="search" aria-label="Search for a skill to add" placeholder="Search for a skill to add" node_ref=search
                on:input=move |event| suggestions.ask(event_target_value(&event)) on:keydown=keep_from_sending />
            {keyed(offered, SkillId::to_string, offer)}
        </div>
    }
    .into_any()
}

/// Asks for a name if there is none yet. A name does not change, since keys and agents' settings hold it.
pub fn name_field(name: Option<Name>) -> AnyView {
    match name {
        Some(name) => (hidden("saving", "Existing"), hidden("name", name)).into_any(),
        None => view! {
            {hidden("saving", "New")}
            <label>"Name" <input name="name" required maxlength="64" placeholder="Lowercase, such as build-server" /></label>
        }
        .into_any(),
    }
}
