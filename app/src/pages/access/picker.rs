//! The fields that the forms of profiles and bundles share.

use leptos::prelude::*;
use skilltree_model::{Name, Saving, SkillId};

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
    view! {
        // A page that was loaded again would drop the offers, and could shift the boxes under the owner's ticks.
        <label data-live="never">
            "Skills"
            <textarea name="skills" rows="2" spellcheck="false" placeholder="Ids, with commas between them">{super::listed(&skills)}</textarea>
        </label>
        <div class="actions offers needs-script">
            <input type="search" aria-label="Search for a skill to add" placeholder="Search for a skill to add" />
            <span></span>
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
