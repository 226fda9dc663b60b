//! The inbox of changes that agents propose.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};
use skilltree_model::{Proposal, ProposalStatus, count_of};

use crate::clock::ago;
use crate::components::{
    Changes, ChangesView, Loaded, Post, Postable, badge, hidden, keyed, load, message, overlapping_lines, skill_link,
    when,
};
use crate::error::PageResult;
use crate::links::{self, parameter};
use crate::live::{Follow, Live};
use crate::pages::purge::PurgeForm;
use crate::undo::Done;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inbox {
    proposals: Vec<Proposal>,
    open: Option<Review>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    proposal: Proposal,
    changes: Changes,
    /// What else accepting it would do.
    effects: Vec<String>,
    /// The lines that keep a stale one from being merged.
    overlaps: Option<Changes>,
}

#[server(endpoint = "proposals_page", input = Json)]
async fn proposals_page(id: Option<String>) -> PageResult<Inbox> {
    let visit = crate::Visit::current()?;
    let proposals = visit.library.revisions.proposals(&visit.caller).await?;
    // The address may still name one that was just purged, which leaves the list.
    let open = match id.filter(|id| proposals.iter().any(|proposal| proposal.id == *id)) {
        Some(id) => {
            let (proposal, diff) = visit.owner()?.review.review_proposal(&id).await?;
            let mut effects = Vec::new();
            let overlaps = Changes::of_conflicts(visit.owner()?.review.proposal_conflicts(&id).await?);
            if !proposal.status.is_decided() && overlaps.is_none() {
                let names = crate::components::SubjectNames::of(&visit.outline(Default::default()).await?);
                effects = visit.owner()?.review.proposal_effects(&id).await?.in_words(|place| names.path(place));
            }
            let changes = Changes::new(diff.files, proposal.findings.clone());
            Some(Review { proposal, changes, effects, overlaps })
        }
        None => None,
    };
    Ok(Inbox { proposals, open })
}

#[server(endpoint = "count_proposals")]
async fn count_proposals() -> PageResult<usize> {
    let visit = crate::Visit::current()?;
    Ok(visit.owner()?.review.count_undecided_proposals().await?)
}

#[server(endpoint = "accept_proposal")]
async fn accept_proposal(id: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let published = visit.owner()?.review.accept_proposal(&id).await?;
    let accepted = format!("Accepted: {} is now at revision {}.", published.id, published.revision.short());
    let notes = published.notes.iter().map(|note| crate::components::sentence(note));
    Ok(Done::saying(std::iter::once(accepted).chain(notes).collect::<Vec<_>>().join("\n")))
}

#[server(endpoint = "reject_proposal")]
async fn reject_proposal(id: String, reply: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let proposal = visit.owner()?.review.reject_proposal(&id, &reply).await?;
    Ok(Done::saying(format!("Turned down the proposal for {}.", proposal.skill_id)))
}

/// How many proposals wait, kept current in the browser.
pub fn waiting_proposals() -> Signal<usize> {
    let (count, library) = (RwSignal::new(0), Live::get().library());
    Effect::new(move || {
        // A memo that is only tracked, and never read, hears nothing.
        let _ = library.get();
        // The banner reports any trouble with the server, so none is reported here.
        spawn_local(async move { count.set(count_proposals().await.unwrap_or_default()) });
    });
    count.into()
}

/// A proposal opens only by its address, so that a new one never slides under the Accept button.
#[component]
pub fn ProposalsPage() -> impl IntoView {
    let query = use_query_map();
    let data = load(Follow::Library, move || parameter(&query.read(), "id"), proposals_page);
    let page = |inbox: Memo<Inbox>| {
        let opened = keyed(move || inbox.read().open.clone(), |open| open.proposal.id.clone(), review);
        (opened, when(move || inbox.read().open.is_none(), move || list(inbox))).into_any()
    };
    view! {
        <Title text="Proposals" />
        <Loaded data view=page />
    }
}

fn list(inbox: Memo<Inbox>) -> AnyView {
    let proposals = move |are_decided: bool| {
        inbox.read().proposals.iter().filter(|it| it.status.is_decided() == are_decided).cloned().collect::<Vec<_>>()
    };
    let section = move |heading: &'static str, are_decided: bool| {
        let section = move || {
            let rows = keyed(move || proposals(are_decided), |proposal| proposal.id.clone(), row);
            view! { <section><h2>{heading}</h2> <ul class="entries">{rows}</ul></section> }.into_any()
        };
        when(move || !proposals(are_decided).is_empty(), section)
    };
    let nothing = || {
        view! { <p class="empty">"Nothing is waiting. An agent can propose changes once its " <a href="/access">"profile"</a> " allows it."</p> }
            .into_any()
    };
    view! {
        <div class="page proposals">
            <h1>"Proposals"</h1>
            <p class="quiet">"Changes that agents suggest. None takes effect until you accept it."</p>
            {when(move || proposals(false).is_empty(), nothing)}
            {section("Waiting", false)}
            {section("Decided", true)}
        </div>
    }
    .into_any()
}

fn row(proposal: Memo<Proposal>) -> AnyView {
    let Proposal { id, skill_id, author, message: text, findings, created_at, .. } = proposal.get_untracked();
    view! {
        <li>
            <div>
                <a href=links::address("/proposals", &[("id", Some(&id))])><strong>{text}</strong></a>
                <p class="quiet">{format!("{skill_id} · {author} · ")} {ago(created_at)}</p>
            </div>
            {(!findings.is_empty()).then(|| badge("bad", count_of(findings.len(), "serious finding")))}
            {move || status_badge(proposal.read().status)}
        </li>
    }
    .into_any()
}

fn review(review: Memo<Review>) -> AnyView {
    let Review { proposal, changes, .. } = review.get_untracked();
    let Proposal { id, skill_id, revision, author, message: text, created_at, .. } = proposal;
    let (status, id, skill) = (move || review.read().proposal.status, StoredValue::new(id), skill_link(&skill_id));
    let accepting = move || {
        view! { <Post to=AcceptProposal::target()>{hidden("id", id.get_value())} <button class="button primary">"Accept"</button></Post> }
            .into_any()
    };
    let rejecting = move || {
        view! {
            <Post to=RejectProposal::target() class="reject">
                {hidden("id", id.get_value())}
                <input name="reply" aria-label="Reason" placeholder="Reason, for the agent (optional)" />
                <button class="button">"Reject"</button>
            </Post>
        }
        .into_any()
    };
    let purging = move || view! { <PurgeForm id=skill_id.clone() revision=revision.clone() /> }.into_any();
    view! {
        <div class="page">
            <p class="quiet"><a href="/proposals">"Proposals"</a></p>
            <h1>{text}</h1>
            <p class="quiet">{move || status_badge(status())} " For " {skill} {format!(" · {author} · ")} {ago(created_at)}</p>
            {move || review.with(remarks)}
            <ChangesView changes />
            <div class="actions">
                {when(move || !status().is_decided() && review.read().overlaps.is_none(), accepting)}
                {when(move || !status().is_decided(), rejecting)}
            </div>
            {when(move || status() != ProposalStatus::Accepted, purging)}
        </div>
    }
    .into_any()
}

fn remarks(Review { proposal, effects, overlaps, .. }: &Review) -> AnyView {
    let stale = (proposal.status == ProposalStatus::Stale).then(|| {
        view! {
            <p class="callout unsure">
                {format!("This proposal is stale: it started from {}, and the skill is now at ", proposal.base.short())}
                <a href=links::history(&proposal.skill_id, None)>{proposal.current_revision.short().to_owned()}</a>
                {match overlaps {
                    Some(_) => ". Both changed the same lines, so ask for a new one.",
                    None => ". The two changes do not overlap, so accepting merges them.",
                }}
            </p>
        }
    });
    let effects = (!effects.is_empty()).then(|| {
        view! {
            <section class="callout unsure effects" aria-label="If you accept">
                <strong>"If you accept"</strong>
                <ul>{effects.iter().map(|effect| view! { <li>{message(effect)}</li> }).collect_view()}</ul>
            </section>
        }
    });
    let reply = (!proposal.reply.is_empty()).then(|| view! { <p>{format!("You replied: {}", proposal.reply)}</p> });
    (stale, overlapping_lines(overlaps.clone()), effects, reply).into_any()
}

fn status_badge(status: ProposalStatus) -> AnyView {
    let tone = match status {
        ProposalStatus::Open => "good",
        ProposalStatus::Stale => "unsure",
        ProposalStatus::Accepted | ProposalStatus::Rejected => "",
    };
    badge(tone, status.as_str())
}
