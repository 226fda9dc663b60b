//! The inbox of changes that agents propose.

use jiff::Timestamp;
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};
use skilltree_model::health::{Finding, REVIEW_AID};
use skilltree_model::{Diff, Proposal, ProposalStatus, count_of};

use crate::components::{DiffView, Loaded, Post, ago, sentence};
use crate::error::PageResult;
use crate::links::{self, parameter};
use crate::live::Live;
use crate::pages::purge::PurgeForm;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inbox {
    proposals: Vec<Proposal>,
    open: Option<(Proposal, Diff)>,
    now: Timestamp,
}

#[server(endpoint = "proposals_page", input = Json)]
async fn proposals_page(id: Option<String>) -> PageResult<Inbox> {
    let crate::Visit { library, caller, .. } = crate::Visit::current()?;
    let proposals = library.proposals(&caller).await?;
    // The address may still name one that was just purged, which leaves the list.
    let open = match id.filter(|id| proposals.iter().any(|proposal| proposal.id == *id)) {
        Some(id) => Some(library.review_proposal(&caller, &id).await?),
        None => None,
    };
    Ok(Inbox { proposals, open, now: Timestamp::now() })
}

#[server(endpoint = "count_proposals")]
async fn count_proposals() -> PageResult<usize> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.count_undecided_proposals(&visit.caller).await?)
}

#[server(endpoint = "accept_proposal")]
async fn accept_proposal(id: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.accept_proposal(&visit.caller, &id).await.map(drop)?)
}

#[server(endpoint = "reject_proposal")]
async fn reject_proposal(id: String, reply: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.reject_proposal(&visit.caller, &id, &reply).await.map(drop)?)
}

/// How many proposals wait, kept current in the browser.
pub fn waiting_proposals() -> Signal<usize> {
    let (count, live) = (RwSignal::new(0), Live::get());
    Effect::new(move || {
        live.skills.track();
        // The pulse reports any trouble with the server, so none is reported here.
        spawn_local(async move { count.set(count_proposals().await.unwrap_or_default()) });
    });
    count.into()
}

/// A proposal opens only by its address, so that a new one never slides under the Accept button.
#[component]
pub fn ProposalsPage() -> impl IntoView {
    let id: Option<String> = parameter(&use_query_map().read_untracked(), "id");
    let data = Resource::new(|| (), move |()| proposals_page(id.clone()));
    let page = move |Inbox { proposals, open, now }| match open {
        Some((proposal, diff)) => view! { <Review proposal diff now /> }.into_any(),
        None => view! { <List proposals now /> }.into_any(),
    };
    view! {
        <Title text="Proposals" />
        <Loaded data view=page />
    }
}

#[component]
fn List(proposals: Vec<Proposal>, now: Timestamp) -> impl IntoView {
    let (decided, waiting): (Vec<_>, Vec<_>) = proposals.into_iter().partition(|proposal| proposal.status.is_decided());
    let row = move |proposal: Proposal| {
        let serious = (!proposal.findings.is_empty()).then(|| count_of(proposal.findings.len(), "serious finding"));
        view! {
            <li>
                <div>
                    <a href=links::address("/proposals", &[("id", Some(&proposal.id))])><strong>{proposal.message}</strong></a>
                    <p class="quiet">{format!("{} · {} · {}", proposal.skill_id, proposal.author, ago(proposal.created_at, now))}</p>
                </div>
                {serious.map(|text| view! { <span class="badge bad">{text}</span> })}
                <Status status=proposal.status />
            </li>
        }
    };
    let section = move |(heading, proposals): (&'static str, Vec<Proposal>)| {
        (!proposals.is_empty()).then(|| {
            view! { <section><h2>{heading}</h2> <ul class="entries">{proposals.into_iter().map(row).collect_view()}</ul></section> }
        })
    };
    let empty = waiting.is_empty().then(|| {
        view! { <p class="empty">"Nothing is waiting. An agent can propose changes once its " <a href="/access">"profile"</a> " allows it."</p> }
    });
    view! {
        <div class="page">
            <h1>"Proposals"</h1>
            <p class="quiet">"Changes that agents suggest. None takes effect until you accept it."</p>
            {empty}
            {[("Waiting", waiting), ("Decided", decided)].map(section).into_iter().collect_view()}
        </div>
    }
}

#[component]
fn Review(proposal: Proposal, diff: Diff, now: Timestamp) -> impl IntoView {
    let Proposal {
        id,
        skill_id,
        status,
        base,
        revision,
        current_revision,
        author,
        message,
        reply,
        findings,
        created_at,
    } = proposal;
    let stale = (status == ProposalStatus::Stale).then(|| {
        view! {
            <p class="callout unsure">
                {format!("This proposal is stale: it started from {}, and the skill is now at ", base.short())}
                <a href=links::history(&skill_id, None)>{current_revision.short().to_owned()}</a>
                ". Accepting it would undo the newer work, so ask for a new one."
            </p>
        }
    });
    let purging = (status != ProposalStatus::Accepted).then(|| {
        view! { <PurgeForm id=skill_id.clone() revision /> }
    });
    let field = move || view! { <input type="hidden" name="id" value=id.clone() /> };
    let (accepted, rejected) = (field(), field());
    let accepting = (status == ProposalStatus::Open).then(
        || view! { <Post to=AcceptProposal::PATH>{accepted} <button class="button primary">"Accept"</button></Post> },
    );
    let rejecting = (!status.is_decided()).then(|| {
        view! {
            <Post to=RejectProposal::PATH class="reject">
                {rejected}
                <input name="reply" aria-label="Reason" placeholder="Reason, for the agent (optional)" />
                <button class="button">"Reject"</button>
            </Post>
        }
    });
    view! {
        <div class="page">
            <p class="quiet"><a href="/proposals">"Proposals"</a></p>
            <h1>{message}</h1>
            <p class="quiet">
                <Status status /> " For " <a href=links::skill(skill_id.as_str())>{skill_id.to_string()}</a>
                {format!(" · {author} · {}", ago(created_at, now))}
            </p>
            {stale}
            {(!reply.is_empty()).then(|| view! { <p>{format!("You replied: {reply}")}</p> })}
            <Findings findings />
            <div><DiffView files=diff.files /></div>
            <div class="actions">{accepting} {rejecting}</div>
            {purging}
        </div>
    }
}

/// Above the diff, where invisible characters and long lines are easy to miss.
#[component]
fn Findings(findings: Vec<Finding>) -> impl IntoView {
    let line = |finding: Finding| {
        view! {
            <li>
                <span class="badge bad">"Serious"</span>
                <div>
                    <p><strong>{finding.kind.label()}</strong> " " <code>{format!("{}:{}", finding.file, finding.line)}</code></p>
                    <p>{sentence(&finding.message)}</p>
                    <pre><code>{finding.excerpt}</code></pre>
                </div>
            </li>
        }
    };
    (!findings.is_empty()).then(|| {
        view! {
            <section class="health-card held" aria-label="Serious findings">
                <ul class="health-lines">{findings.into_iter().map(line).collect_view()}</ul>
                <p class="quiet">{REVIEW_AID}</p>
            </section>
        }
        .into_any()
    })
}

#[component]
fn Status(status: ProposalStatus) -> impl IntoView {
    let class = match status {
        ProposalStatus::Open => "badge good",
        ProposalStatus::Stale => "badge unsure",
        ProposalStatus::Accepted | ProposalStatus::Rejected => "badge",
    };
    view! { <span class=class>{status.as_str()}</span> }
}
