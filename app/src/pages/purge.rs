//! Purging a revision, from a skill's history or from a proposal.

use leptos::prelude::*;
use skilltree_model::{Purged, RevisionId, SkillId};

use crate::components::FormError;
use crate::error::PageResult;

#[server(endpoint = "purge_revision")]
pub async fn purge_revision(id: SkillId, revision: String) -> PageResult<Purged> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.purge(&visit.caller, &id, &revision).await?)
}

#[component]
pub fn PurgeForm(id: SkillId, revision: RevisionId, action: ServerAction<PurgeRevision>) -> impl IntoView {
    view! {
        <details class="danger">
            <summary>"Did this revision leak a secret?"</summary>
            <ActionForm action>
                <input type="hidden" name="id" value=id.to_string() />
                <input type="hidden" name="revision" value=revision.to_string() />
                <p>"Purging erases its files for good. Copies that were fetched or backed up keep the secret, so change it too."</p>
                <button class="button bad" disabled=action.pending()>{format!("Purge {} for good", revision.short())}</button>
            </ActionForm>
        </details>
    }
}

/// Apart from the form, which goes with its revision.
#[component]
pub fn PurgeOutcome(action: ServerAction<PurgeRevision>) -> impl IntoView {
    let report = move || {
        let purged = action.value().get()?.ok()?;
        let lines = purged.lines().into_iter().map(|line| view! { <p>{line}</p> }).collect_view();
        Some(view! { <div class="callout" class:unsure=!purged.kept.is_empty() role="status">{lines}</div> })
    };
    view! {
        <FormError result=Signal::derive(move || action.value().get().map(|result| result.map(drop))) />
        {report}
    }
}
