//! Archiving a skill, and the list of those that are archived.

use leptos::prelude::*;
use leptos_meta::Title;
use skilltree_model::{Base, SkillId, SkillState, SkillSummary, first_sentence, shorten};

use crate::components::Loaded;
use crate::error::PageResult;
use crate::links;

#[server(endpoint = "archived_skills")]
async fn archived_skills() -> PageResult<Vec<SkillSummary>> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.archived(&visit.caller).await?)
}

#[server(endpoint = "set_archived")]
pub async fn set_archived(id: SkillId, base: Base, archived: bool) -> PageResult<()> {
    let crate::Visit { library, caller, .. } = crate::Visit::current()?;
    match archived {
        true => library.archive(&caller, &id, Some(base)).await?,
        false => library.unarchive(&caller, &id, Some(base)).await?,
    };
    Ok(())
}

/// Archives a skill, or brings it back.
#[component]
pub fn ArchiveButton(skill: SkillSummary, action: ServerAction<SetArchived>) -> impl IntoView {
    let is_archived = skill.state == SkillState::Archived;
    view! {
        <ActionForm action>
            <input type="hidden" name="id" value=skill.id.to_string() />
            <input type="hidden" name="base" value=skill.revision.to_string() />
            <input type="hidden" name="archived" value=(!is_archived).to_string() />
            <button class="button">{if is_archived { "Unarchive" } else { "Archive" }}</button>
        </ActionForm>
    }
}

#[component]
pub fn ArchivePage() -> impl IntoView {
    let (action, data) = (ServerAction::<SetArchived>::new(), Resource::new(|| (), |()| archived_skills()));
    let row = move |skill: SkillSummary| {
        let (id, summary) = (skill.id.to_string(), shorten(first_sentence(&skill.description), 140));
        let href = links::skill(&id);
        view! {
            <li>
                <div><a href=href><strong>{id}</strong></a> <p class="quiet">{summary}</p></div>
                <ArchiveButton skill action />
            </li>
        }
    };
    let list = move |skills: Vec<SkillSummary>| match skills.is_empty() {
        true => view! { <p class="empty">"No skill is archived."</p> }.into_any(),
        false => view! { <ul class="entries">{skills.into_iter().map(row).collect_view()}</ul> }.into_any(),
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
