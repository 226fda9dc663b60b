//! The library as a list.

use leptos::prelude::*;
use skilltree_model::{SkillState, SkillSummary, shorten};

use super::data::{LIST_PAGE, TreeData};
use super::pager::{Pages, pager};
use crate::components::{SubjectNames, badge, keyed};
use crate::links;

pub fn list(data: Memo<TreeData>) -> AnyView {
    let (names, frame) =
        (Memo::new(move |_| SubjectNames::of(&data.read().outline)), NodeRef::<leptos::html::Div>::new());
    let from = Memo::new(move |_| data.read().address.from);
    Effect::watch(move || from.get(), move |_, _, _| frame.get_untracked().map(|it| it.set_scroll_top(0)), false);
    let skills = move || data.read().list.as_ref().map(|page| page.skills.clone()).unwrap_or_default();
    let pages = move || {
        let TreeData { address, list, .. } = &*data.read();
        let page = list.as_ref().filter(|page| page.skills.len() < page.total)?;
        Some(pager(Pages::of(address, LIST_PAGE, page.skills.len(), page.total), false))
    };
    let rows = keyed(skills, |it| it.id.to_string(), move |it| (move || row(&it.read(), &names.read())).into_any());
    view! { <div class="skill-list" data-scrolls="" node_ref=frame><ul aria-label="Skills">{rows}</ul> {pages}</div> }
        .into_any()
}

fn row(skill: &SkillSummary, names: &SubjectNames) -> AnyView {
    let held = (skill.state == SkillState::Held).then(|| badge("unsure", "held for review"));
    view! {
        <li>
            <a href=links::leaf(skill.id.as_str(), skill.is_workflow)>{skill.id.to_string()}</a>
            {held.or_else(|| skill.is_workflow.then(|| badge("", "workflow")))}
            <span class="place quiet" data-category=skill.category.clone()>{names.path(&skill.placement())}</span>
            <p>{shorten(&skill.description, 200)}</p>
        </li>
    }
    .into_any()
}
