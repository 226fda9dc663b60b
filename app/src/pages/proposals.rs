//! The inbox of changes that teammates and agents propose.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};
use skilltree_model::{Permission, Proposal, ProposalStatus, count_of};

use crate::clock::ago;
use crate::components::{
    Changes, ChangesView, Loaded, Post, Postable, badge, hidden, keyed, load, message, overlapping_lines, skill_link,
    when, with_code,
};
use crate::error::PageResult;
use crate::links::{self, parameter};
use crate::live::{Follow, Live};
use crate::pages::purge::PurgeForm;
use crate::undo::Done;
use crate::visitor::Visitor;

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
    let proposals = visit.library.proposals.proposals(&visit.caller).await?;
    // The address may still name one that was just purged, which leaves the list.
    let open = match id.filter(|id| proposals.iter().any(|proposal| proposal.id == *id)) {
        Some(id) => {
            let skilltree_model::ProposalReview { proposal, diff, effects } =
                visit.library.proposals.review_proposal(&visit.caller, &id).await?;
            let names = crate::components::SubjectNames::of(&visit.outline(Default::default()).await?);
            let effects = effects.map(|effects| effects.in_words(|place| names.path(place))).unwrap_or_default();
            let overlaps = Changes::of_conflicts(proposal.conflicts.clone());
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
    Ok(visit.library.proposals.count_waiting(&visit.caller).await?)
}

#[server(endpoint = "accept_proposal")]
async fn accept_proposal(id: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let published = visit.library.proposals.accept_proposal(&visit.caller, &id).await?;
    let accepted = format!("Accepted: {} is now at revision {}.", published.id, published.revision.short());
    let notes = published.notes.iter().map(|note| crate::components::sentence(note));
    Ok(Done::saying(std::iter::once(accepted).chain(notes).collect::<Vec<_>>().join("\n")))
}

#[server(endpoint = "reject_proposal")]
async fn reject_proposal(id: String, reply: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let proposal = visit.library.proposals.reject_proposal(&visit.caller, &id, &reply).await?;
    Ok(Done::saying(format!("Turned down the proposal for {}.", proposal.skill_id)))
}

#[server(endpoint = "withdraw_proposal")]
async fn withdraw_proposal(id: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let proposal = visit.library.proposals.withdraw_proposal(&visit.caller, &id).await?;
    Ok(Done::saying(format!("Withdrew your proposal for {}.", proposal.skill_id)))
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
    let is_owner = Visitor::get().is_owner();
    let nothing = move || {
        let advice = || view! { " A teammate or an agent can propose changes once their " <a href="/access">"profile"</a> " allows it." };
        view! { <p class="empty">"Nothing is waiting." {is_owner.then(advice)}</p> }.into_any()
    };
    view! {
        <div class="page proposals">
            <h1>"Proposals"</h1>
            <p class="quiet">"Changes and new skills that teammates and agents suggest. None takes effect until a reviewer accepts it."</p>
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
                <a href=links::proposal(&id)><strong>{text}</strong></a>
                <p class="quiet">{format!("{skill_id} · {author} · ")} {ago(created_at)}</p>
            </div>
            {(!findings.is_empty()).then(|| badge("bad", count_of(findings.len(), "serious finding")))}
            {move || proposal.with(status_badge)}
        </li>
    }
    .into_any()
}

fn review(review: Memo<Review>) -> AnyView {
    let Review { proposal, changes, .. } = review.get_untracked();
    let Proposal { id, skill_id, revision, author, message: text, created_at, is_own, .. } = proposal;
    let (status, id, visitor) = (move || review.read().proposal.status, StoredValue::new(id), Visitor::get());
    let is_stored = move || review.read().proposal.current_revision.is_some();
    let subject = move || match review.read().proposal.skill_id.clone() {
        id if is_stored() => (" For ", skill_link(&id)).into_any(),
        id => format!(" For the new skill {id}").into_any(),
    };
    let reviews = visitor.may(Permission::Review) && (visitor.is_owner() || !is_own);
    let withdrawing = move || {
        view! {
            <Post to=WithdrawProposal::target() confirm="Withdraw this proposal? This cannot be undone.".to_owned()>
                {hidden("id", id.get_value())} <button class="button">"Withdraw"</button>
            </Post>
        }
        .into_any()
    };
    let accepting = move || {
        view! { <Post to=AcceptProposal::target()>{hidden("id", id.get_value())} <button class="button primary">"Accept"</button></Post> }
            .into_any()
    };
    let rejecting = move || {
        view! {
            <Post to=RejectProposal::target() class="reject" confirm="Reject this proposal? This cannot be undone.".to_owned()>
                {hidden("id", id.get_value())}
                <input name="reply" aria-label="Reason" placeholder="Reason, for its author (optional)" />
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
            <p class="quiet">{move || status_badge(&review.read().proposal)} {subject} {format!(" · {author} · ")} {ago(created_at)}</p>
            {move || review.with(remarks)}
            <ChangesView changes />
            <div class="actions">
                {when(move || reviews && review.read().proposal.waits_for_review(), accepting)}
                {when(move || reviews && !status().is_decided(), rejecting)}
                {when(move || is_own && !status().is_decided(), withdrawing)}
            </div>
            {when(move || visitor.is_owner() && status() != ProposalStatus::Accepted, purging)}
        </div>
    }
    .into_any()
}

fn remarks(Review { proposal, effects, overlaps, .. }: &Review) -> AnyView {
    let stale = (proposal.status == ProposalStatus::Stale).then(|| {
        let Proposal { id, skill_id, base, current_revision, author, .. } = proposal;
        let start = base.as_ref().map_or("nothing", |base| base.short());
        let current = current_revision.as_ref().map(|current| current.short().to_owned());
        let outcome = match overlaps {
            None => "The two changes do not overlap, so accepting merges them.".to_owned(),
            Some(_) if proposal.is_own => {
                format!("Both changed the same lines. To fix that, run `skilltree edit {skill_id} --proposal {id}` with your `--server`.")
            }
            Some(_) => format!("Both changed the same lines, so it is back with {author}."),
        };
        view! {
            <p class="callout unsure">
                {format!("This proposal is stale: it started from {start}, and the skill is now at ")}
                <a href=links::history(skill_id, None)>{current}</a> ". " {with_code(&outcome)}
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
    let reply = if proposal.reply.is_empty() { ".".to_owned() } else { format!(": {}", proposal.reply) };
    let decider = if proposal.decided_by.is_empty() { "the owner" } else { &proposal.decided_by };
    let reply = proposal
        .status
        .is_decided()
        .then(|| view! { <p>{format!("It was {} by {decider}{reply}", proposal.status)}</p> });
    (stale, overlapping_lines(overlaps.clone()), effects, reply).into_any()
}

fn status_badge(proposal: &Proposal) -> AnyView {
    let tone = match proposal.status {
        ProposalStatus::Open => "good",
        ProposalStatus::Stale => "unsure",
        ProposalStatus::Accepted | ProposalStatus::Rejected | ProposalStatus::Withdrawn => "",
    };
    badge(tone, proposal.status_in_words())
}
