//! Archiving a skill, and the list of those that are archived.

use leptos::prelude::*;
use leptos_meta::Title;
use serde::{Deserialize, Serialize};
use skilltree_model::{Base, SkillId, SkillState, SkillSummary, count_of, first_sentence, shorten};

use crate::components::{Confirm, Loaded, Post, Postable, empty, hidden, hidden_with, keyed, load, when};
use crate::error::PageResult;
use crate::links;
use crate::live::Follow;
use crate::undo::Done;
use crate::visitor::Visitor;

/// More archived examples than this start folded.
const EXAMPLES_UNFOLDED: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Archived {
    own: Vec<SkillSummary>,
    examples: Vec<SkillSummary>,
}

#[server(endpoint = "archived_skills")]
async fn archived_skills() -> PageResult<Archived> {
    let review = crate::Visit::current()?.owner()?.review;
    let example_ids = review.archived_examples().await?;
    let (examples, own) = review.archived().await?.into_iter().partition(|skill| example_ids.contains(&skill.id));
    Ok(Archived { own, examples })
}

#[server(endpoint = "set_archived")]
pub async fn set_archived(id: SkillId, base: Base, archived: bool) -> PageResult<Done> {
    use crate::undo::Undo;

    let visit = crate::Visit::current()?;
    if !archived {
        visit.owner()?.review.unarchive(&id, Some(base.clone())).await?;
        return Ok(Done::saying(format!("Unarchived {id}.")).undone_by(Undo::Archive(id, base)));
    }
    let workflows: Vec<SkillId> =
        visit.library.workflows.workflows_using(&visit.caller, &id).await?.into_iter().map(|it| it.id).collect();
    visit.library.revisions.archive(&visit.caller, &id, Some(base.clone())).await?;
    let message = format!("Archived {id}. {}", broken_workflows(&workflows).unwrap_or_default());
    if !visit.caller.is_owner() {
        // The skill's page is gone for them, and only the owner can bring it back.
        leptos_axum::redirect("/", false);
        return Ok(Done::saying(message.trim_end()));
    }
    Ok(Done::saying(message.trim_end()).undone_by(Undo::Unarchive(id, base)))
}

fn broken_workflows(workflows: &[SkillId]) -> Option<String> {
    let names: Vec<&str> = workflows.iter().map(SkillId::as_str).collect();
    (!names.is_empty()).then(|| format!("Without it, these workflows cannot run: {}.", names.join(", ")))
}

/// Archives a skill, or brings it back. It asks first if any of `workflows` would break.
#[component]
pub fn ArchiveButton(
    #[prop(into)] skill: Signal<SkillSummary>,
    #[prop(optional, into)] workflows: Signal<Vec<SkillId>>,
) -> impl IntoView {
    let (id, is_archived) = (skill.read_untracked().id.clone(), move || skill.read().state == SkillState::Archived);
    let field = hidden("id", &id);
    let is_final = (!Visitor::get().is_owner()).then_some("Only the owner can bring it back.");
    let question = move |archiving: &str| {
        let broken = broken_workflows(&workflows.read_untracked()).or(is_final.map(str::to_owned));
        let broken = broken.filter(|_| archiving == "true")?;
        Some(format!("Archive `{id}`? {broken}"))
    };
    view! {
        <Post to=SetArchived::target() confirm=Confirm::by_field("archived", question)>
            {field}
            {hidden_with("base", move || skill.read().revision.to_string())}
            {hidden_with("archived", move || (!is_archived()).to_string())}
            <button class="button">{move || if is_archived() { "Unarchive" } else { "Archive" }}</button>
        </Post>
    }
}

#[component]
pub fn ArchivePage() -> impl IntoView {
    let data = load(Follow::Library, || (), |()| archived_skills());
    let row = |skill: Memo<SkillSummary>| {
        let id = skill.read_untracked().id.to_string();
        let (href, summary) = (links::leaf(&id, skill.read_untracked().is_workflow), move || {
            shorten(first_sentence(&skill.read().description), 140)
        });
        view! {
            <li>
                <div><a href=href><strong>{id}</strong></a> <p class="quiet">{summary}</p></div>
                <ArchiveButton skill />
            </li>
        }
        .into_any()
    };
    let list = move |archived: Memo<Archived>| {
        let rows = move |skills: fn(Archived) -> Vec<SkillSummary>, label: &'static str| {
            let rows = keyed(move || skills(archived.get()), |skill| skill.id.to_string(), row);
            view! { <ul class="entries" aria-label=label>{rows}</ul> }
        };
        let examples = move || {
            let is_open = archived.read_untracked().examples.len() <= EXAMPLES_UNFOLDED;
            view! {
                <details class="examples" open=is_open>
                    <summary>{move || count_of(archived.read().examples.len(), "built-in example")}</summary>
                    {rows(|archived| archived.examples, "Examples")}
                </details>
            }
            .into_any()
        };
        view! {
            {when(move || archived.read().own.is_empty(), || empty("None of your skills is archived."))}
            {rows(|archived| archived.own, "Your skills")}
            {when(move || !archived.read().examples.is_empty(), examples)}
        }
        .into_any()
    };
    view! {
        <Title text="Archived skills" />
        <div class="page">
            <h1>"Archived skills"</h1>
            <p class="quiet">"Agents do not get these, and the tree leaves them out. Their history is kept."</p>
            <Loaded data view=list />
        </div>
    }
}
