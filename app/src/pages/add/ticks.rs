//! Lists of skills to tick.

use leptos::html::Ul;
use leptos::prelude::*;
use skilltree_model::{OfferedSkill, count_of, first_sentence};
use wasm_bindgen::JsCast;

use super::data::{ConfirmImport, PreviewSource};
use crate::components::{Post, Postable, hidden};
use crate::dom::descendants;

/// Ticks every box of a list, or none if all are ticked.
pub fn tick_all(list: NodeRef<Ul>) {
    let boxes = list.get_untracked().map(|list| descendants(&list, "input:enabled")).unwrap_or_default();
    let boxes: Vec<web_sys::HtmlInputElement> = boxes.into_iter().map(JsCast::unchecked_into).collect();
    let is_wanted = boxes.iter().any(|tick| !tick.checked());
    boxes.iter().for_each(|tick| tick.set_checked(is_wanted));
}

/// Confirms a preview for the skills that are ticked.
pub fn choice(preview: String, offered: Vec<OfferedSkill>) -> AnyView {
    let list = NodeRef::<Ul>::new();
    let row = |(place, skill): (usize, OfferedSkill)| {
        view! {
            <li>
                <label class="tick">
                    <input type="checkbox" name=format!("ticked[s{place}]") value=skill.name.to_string() checked=skill.is_chosen />
                    <strong>{skill.name.to_string()}</strong>
                    <span class="quiet">{first_sentence(&skill.description).to_owned()}</span>
                </label>
            </li>
        }
    };
    view! {
        <Post to=ConfirmImport::target() class="scan">
            {hidden("preview", preview)}
            <ul class="rows" tabindex="0" aria-label="Skills to import" node_ref=list>{offered.into_iter().enumerate().map(row).collect_view()}</ul>
            <div class="field-row">
                <span class="quiet">"If you leave any out, an update adds no new skill by itself."</span>
                <button type="button" class="link needs-script" on:click=move |_| tick_all(list)>"Tick all or none"</button>
                <button class="button primary">"Import ticked skills"</button>
            </div>
        </Post>
    }
    .into_any()
}

/// The new skills of sources from which the owner chose, each source with the way to choose again.
pub fn available(skills: &[OfferedSkill]) -> AnyView {
    let source = |skills: &[OfferedSkill]| {
        let names = skills.iter().map(|skill| skill.name.as_str()).collect::<Vec<_>>().join(", ");
        let address = skills[0].source.clone();
        let text = format!("{address} has {} that you have not chosen: {names}.", count_of(skills.len(), "new skill"));
        view! {
            <Post to=PreviewSource::target() class="callout">
                {hidden("source", address)}
                <p>{text}</p>
                <button class="button">"Choose skills"</button>
            </Post>
        }
    };
    skills.chunk_by(|a, b| a.source == b.source).map(source).collect_view().into_any()
}
