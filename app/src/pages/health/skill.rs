//! Health's sections of a skill's page.

use leptos::prelude::*;
use skilltree_model::health::{REVIEW_AID, SimilarSkill};
use skilltree_model::{SkillId, count_of, first_sentence, shorten};

use super::checks::{approval, faults, findings};
use super::data::Reviewed;
use super::overlap::comparison_href;
use super::triggers;
use crate::components::{badge, skill_link, when};

pub fn skill_health(skill: Memo<Reviewed>, is_archived: Signal<bool>) -> AnyView {
    let lines = move || {
        let Reviewed { id, check, .. } = &*skill.read();
        let lines: Vec<AnyView> = findings(id, check).into_iter().chain(faults(id, check)).collect();
        match lines.is_empty() {
            true => {
                view! { <p>"It follows the specification, its links work, and nothing was found to read first."</p> }
                    .into_any()
            }
            false => view! { <ul class="health-lines">{lines}</ul> }.into_any(),
        }
    };
    let (is_held, tests) =
        (move || skill.read().check.held, Signal::derive(move || skill.read().check.triggers.clone()));
    let id = skill.read_untracked().id.clone();
    let own_tests = move || {
        let label = move || format!("Add {} from its own files", count_of(skill.read().own_tests, "test"));
        triggers::import_form(Some(&skill.read_untracked().id), label)
    };
    view! {
        <section id="health" class="health-card skill-health" class:held=is_held>
            <header>
                <h2>"Health"</h2>
                {move || is_held().then(|| badge("bad", "Held"))}
                {move || (!skill.read().check.valid).then(|| badge("bad", "Invalid"))}
            </header>
            {lines}
            <p class="quiet aid">{REVIEW_AID}</p>
            {when(move || !is_archived.get(), move || approval(skill))}
            <h3>"Trigger tests"</h3>
            {when(move || !tests.read().is_empty(), move || triggers::list(tests, false))}
            {triggers::form(Some(&id))}
            {when(move || skill.read().own_tests != 0, own_tests)}
        </section>
    }
    .into_any()
}

pub fn similar_skills(own: &SkillId, skills: &[SimilarSkill]) -> AnyView {
    let row = |SimilarSkill { id, description, is_duplicate }: &SimilarSkill| {
        let duplicate =
            is_duplicate.then(|| view! { <a class="badge unsure" href=comparison_href(own, id)>"Near-duplicate"</a> });
        view! { <li>{skill_link(id)} " " {duplicate} <p class="quiet">{shorten(first_sentence(description), 90)}</p></li> }
    };
    let list = match skills.is_empty() {
        true => view! { <p class="quiet">"No other skill is close to this one."</p> }.into_any(),
        false => view! { <ul>{skills.iter().map(row).collect_view()}</ul> }.into_any(),
    };
    view! { <section class="similar-skills"><h3>"Similar skills"</h3> {list}</section> }.into_any()
}
