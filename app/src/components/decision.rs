//! A route: who decided, and each level's probabilities.

use std::collections::BTreeMap;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use skilltree_model::{JevStatus, Level, Placement, Route, RouteStatus, TreeNode, percent, taxonomy};

use crate::links;

/// The names of categories and branches, by id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SubjectNames(BTreeMap<String, String>);

impl SubjectNames {
    pub fn of(outline: &TreeNode) -> Self {
        let subjects =
            outline.children().iter().flat_map(|category| std::iter::once(category).chain(category.children()));
        Self(subjects.map(|subject| (subject.id.clone(), subject.name.clone())).collect())
    }

    /// An old route may pass through a subject that is empty now.
    pub fn name(&self, id: &str) -> String {
        self.0.get(id).cloned().unwrap_or_else(|| taxonomy::default_name(id))
    }

    /// As in `Build / Debugging`.
    pub fn path(&self, placement: &Placement) -> String {
        match placement.category.as_str() {
            taxonomy::UNFILED => self.name(taxonomy::UNFILED),
            category => format!("{} / {}", self.name(category), self.name(&placement.branch_id())),
        }
    }

    #[cfg(feature = "ssr")]
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// Who decided what. Local numbers are never shown as Jev's.
#[component]
pub fn Verdict(route: Route) -> impl IntoView {
    let is_unavailable = route.jev.status == JevStatus::Unavailable && route.jev.is_set_up();
    let (tone, verdict) = match route.status {
        RouteStatus::Matched => ("badge good", "Matched by"),
        RouteStatus::NeedsClarification => ("badge unsure", "Not sure, says"),
        RouteStatus::NoMatch => ("badge", "No match, says"),
    };
    view! {
        <p class="badges">
            <span class=tone>{format!("{verdict} {}", route.provider.name())}</span>
            {is_unavailable.then(|| view! { <span class="badge">"Jev unavailable"</span> })}
        </p>
    }
}

#[component]
pub fn DecisionDetail(route: Route, names: SubjectNames) -> impl IntoView {
    let subjects = route.trace.iter().filter(|step| step.level != Level::Skill).map(|step| {
        let option =
            |(id, share): (&str, f64)| share_row(names.name(id), None, share, id == step.id && share >= Route::GATE);
        let title = if step.level == Level::Category { "Category" } else { "Branch" };
        shares(title, step.options().into_iter().take(3).map(option).collect())
    });
    let skills = route.candidates.iter().map(|candidate| {
        let is_chosen = route.selected_skill.as_ref() == Some(&candidate.id);
        share_row(candidate.id.to_string(), Some(links::skill(candidate.id.as_str())), candidate.probability, is_chosen)
    });
    let none = share_row("None fits".to_owned(), None, route.none_fits, route.status == RouteStatus::NoMatch);
    let words = (!route.words.is_empty() && route.status != RouteStatus::NoMatch).then(|| {
        view! {
            <section>
                <h3>"Words that decided it"</h3>
                <p class="words">{route.words.iter().map(|word| view! { <mark>{word.clone()}</mark> }).collect_view()}</p>
            </section>
        }
    });
    let remarks = route.remarks().into_iter().map(|remark| view! { <li>{super::with_code(&remark)}</li> });
    view! {
        <div class="decision">{subjects.collect_view()} {shares("Skill", skills.chain([none]).collect())} {words}</div>
        <ul class="remarks quiet">{remarks.collect_view()}</ul>
    }
}

fn shares(title: &'static str, rows: Vec<AnyView>) -> AnyView {
    view! {
        <section>
            <h3>{title}</h3>
            <ul class="shares">{rows}</ul>
        </section>
    }
    .into_any()
}

fn share_row(name: String, href: Option<String>, share: f64, is_chosen: bool) -> AnyView {
    view! {
        <li class:chosen=is_chosen>
            <a href=href title=name.clone()>{name.clone()}</a>
            <progress max="1" value=share.to_string() aria-hidden="true"></progress>
            <span>{percent(share)}</span>
        </li>
    }
    .into_any()
}
