//! Purging a revision, from a skill's history or from a proposal.

use leptos::prelude::*;
use skilltree_model::{RevisionId, SkillId};

use crate::components::{Post, Postable, hidden};
use crate::error::PageResult;
use crate::undo::Done;

#[server(endpoint = "purge_revision")]
pub async fn purge_revision(id: SkillId, revision: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    Ok(Done::saying(visit.owner()?.purging.purge(&id, &revision).await?.lines().join("\n")))
}

#[component]
pub fn PurgeForm(id: SkillId, revision: RevisionId) -> impl IntoView {
    view! {
        <details class="danger">
            <summary>"Did this revision leak a secret?"</summary>
            <Post to=PurgeRevision::target()>
                {hidden("id", id)}
                {hidden("revision", &revision)}
                <p>"Purging erases its files for good. Copies that were fetched or backed up keep the secret, so change it too."</p>
                <button class="button bad">{format!("Purge {} for good", revision.short())}</button>
            </Post>
        </details>
    }
}
