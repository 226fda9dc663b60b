//! The library as a list to search.

use leptos::prelude::*;
use leptos_router::components::Form;
use skilltree_model::{SkillPage, SkillSummary, shorten};

use super::Pager;
use super::data::{LIST_PAGE, TreeData};
use crate::components::SubjectNames;
use crate::links;

#[component]
pub fn SkillList(page: SkillPage, data: TreeData) -> impl IntoView {
    let (address, names) = (data.address, SubjectNames::of(&data.outline));
    let (shown, total) = (page.skills.len(), page.total);
    let row = |skill: SkillSummary| {
        view! {
            <li>
                <a href=links::skill(skill.id.as_str())>{skill.id.to_string()}</a>
                <span class="quiet">{format!("{} · {}", names.path(&skill.placement()), skill.scope.label())}</span>
                <p>{shorten(&skill.description, 240)}</p>
            </li>
        }
    };
    let (scope, words) = (address.scope.as_str(), address.words.clone());
    view! {
        <div class="skill-list">
            <Form method="GET" action="/">
                <input type="hidden" name="view" value="list" />
                <input type="hidden" name="scope" value=scope />
                <input type="search" name="q" aria-label="Keywords" placeholder="Search by keywords" value=words />
                <button class="button">"Search"</button>
            </Form>
            {(total == 0).then(|| view! { <p class="message quiet">"No skill has these words."</p> })}
            <ul aria-label="Skills">{page.skills.into_iter().map(row).collect_view()}</ul>
            {(shown < total).then(|| view! { <Pager address page_size=LIST_PAGE shown total /> })}
        </div>
    }
}
