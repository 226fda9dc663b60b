//! The library as a list.

use leptos::prelude::*;
use skilltree_model::{SkillPage, SkillState, SkillSummary, shorten};

use super::data::{LIST_PAGE, TreeData};
use super::pager;
use crate::components::SubjectNames;
use crate::links;

pub fn list(page: &SkillPage, data: &TreeData) -> AnyView {
    let (names, shown) = (SubjectNames::of(&data.outline), page.skills.len());
    let row = |skill: &SkillSummary| {
        let held = (skill.state == SkillState::Held).then_some(("badge unsure", "held for review"));
        let badge = held.or(skill.is_workflow.then_some(("badge", "workflow")));
        view! {
            <li data-key=skill.id.to_string()>
                <a href=links::leaf(skill.id.as_str(), skill.is_workflow) rel=skill.is_workflow.then_some("external")>{skill.id.to_string()}</a>
                {badge.map(|(class, text)| view! { <span class=class>{text}</span> })}
                <span class="place quiet" data-category=skill.category.clone()>{names.path(&skill.placement())}</span>
                <p>{shorten(&skill.description, 200)}</p>
            </li>
        }
    };
    view! {
        <div class="skill-list" data-key=format!("list from {}", data.address.from)>
            <ul aria-label="Skills">{page.skills.iter().map(row).collect_view()}</ul>
            {(shown < page.total).then(|| pager(&data.address, LIST_PAGE, shown, page.total))}
        </div>
    }
    .into_any()
}
