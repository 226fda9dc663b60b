//! Health's sections of a skill's page.

use leptos::prelude::*;
use skilltree_model::health::{REVIEW_AID, SimilarSkill};
use skilltree_model::{SkillId, first_sentence, shorten};

use super::checks::{approval, faults, finding};
use super::data::{Reviewed, skill_health};
use super::overlap::comparison_href;
use super::parts::{badge, skill_link};
use super::triggers;
use crate::components::Loaded;
use crate::error::PageResult;
use crate::live::Live;

#[component]
pub fn SkillHealth(skill: SkillId, is_archived: bool) -> impl IntoView {
    let live = Live::get();
    let data = Resource::new(move || live.skills.get(), move |_| skill_health(skill.clone()));
    view! { <Loaded data view=move |skill| health(skill, is_archived) /> }
}

fn health(skill: Reviewed, is_archived: bool) -> AnyView {
    let (id, check) = (&skill.id, &skill.check);
    let lines: Vec<AnyView> = check.findings.iter().map(|it| finding(id, it)).chain(faults(id, check)).collect();
    let lines = match lines.is_empty() {
        true => view! { <p>"It follows the specification, its links work, and nothing was found to read first."</p> }
            .into_any(),
        false => view! { <ul class="health-lines">{lines}</ul> }.into_any(),
    };
    view! {
        <section id="health" class="health-card skill-health" class:held=check.held>
            <header>
                <h2>"Health"</h2>
                {check.held.then(|| badge("bad", "Held"))}
                {(!check.valid).then(|| badge("bad", "Invalid"))}
            </header>
            {lines}
            <p class="quiet aid">{REVIEW_AID}</p>
            {(!is_archived).then(|| approval(&skill))}
            <h3>"Trigger tests"</h3>
            {(!check.triggers.is_empty()).then(|| triggers::list(check.triggers.clone(), false))}
            {triggers::form(Some(id))}
        </section>
    }
    .into_any()
}

#[server(endpoint = "similar_skills")]
async fn similar_skills(id: SkillId) -> PageResult<Vec<SimilarSkill>> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.similar_skills(&visit.caller, &id).await?)
}

#[component]
pub fn SimilarSkills(skill: SkillId) -> impl IntoView {
    let (live, own) = (Live::get(), skill.clone());
    let data = Resource::new(move || live.skills.get(), move |_| similar_skills(skill.clone()));
    let section = move |skills: Vec<SimilarSkill>| {
        let row = |SimilarSkill { id, description, is_duplicate }: &SimilarSkill| {
            let duplicate = is_duplicate
                .then(|| view! { <a class="badge unsure" href=comparison_href(&own, id)>"Near-duplicate"</a> });
            view! { <li>{skill_link(id)} " " {duplicate} <p class="quiet">{shorten(first_sentence(description), 90)}</p></li> }
        };
        let list = match skills.is_empty() {
            true => view! { <p class="quiet">"No other skill is close to this one."</p> }.into_any(),
            false => view! { <ul>{skills.iter().map(row).collect_view()}</ul> }.into_any(),
        };
        view! { <section class="similar-skills"><h3>"Similar skills"</h3> {list}</section> }.into_any()
    };
    view! { <Loaded data view=section /> }
}
