//! The agents on this machine: their set-up, their synced skills, and when clients were last seen.

use leptos::ev;
use leptos::prelude::*;
use skilltree_model::{Agent, AgentOverview, AgentStatus, AgentWarning, SeenClient, SetupState, SyncedPlace, count_of};

use super::context::context_bars;
use super::copies::synced;
use super::others::others;
use super::plan::{setup_link, undo_link};
use crate::clock::ago;
use crate::components::{Loaded, badge, keyed, load, message, optional, sentence, with_code};
use crate::dom::on_window;
use crate::error::PageResult;
use crate::live::Follow;

/// Nothing in the demo, which neither reads nor describes its host.
#[server(endpoint = "local_agents")]
async fn local_agents() -> PageResult<Option<AgentOverview>> {
    let visit = crate::Visit::current()?;
    let Ok(host) = visit.host() else { return Ok(None) };
    // A service may have no home folder, and then has no agents beside it either.
    let Ok(machine) = skilltree_library::Machine::from_environment() else { return Ok(None) };
    let origins: Vec<_> =
        visit.installation.public_origin.iter().chain([&visit.installation.origin]).cloned().collect();
    Ok(Some(host.installs.agent_overview(&machine, &origins).await?))
}

#[component]
pub fn Agents() -> impl IntoView {
    let data = load(Follow::Activity, || (), |()| local_agents());
    // The agents' files are not watched, and whoever has changed them in a terminal comes back to this window.
    on_window(ev::focus, move |_| data.refetch());
    view! { <Loaded data view=|data| optional(move || data.get(), sections) /> }
}

fn sections(overview: Memo<AgentOverview>) -> AnyView {
    let failures = move || {
        let notice = |place: &SyncedPlace| {
            Some(view! { <p class="notice">{message(&place.copies.as_ref().err()?.with_hint())}</p> })
        };
        overview.read().places.iter().filter_map(notice).collect_view()
    };
    let statuses = move || {
        let mut agents = overview.get().agents;
        agents.sort_by_key(|status| !status.found);
        agents
    };
    let row = move |status: Memo<AgentStatus>| {
        view! { <li>{move || agent(&status.read(), &overview.read())} {synced(status.read_untracked().agent, overview)}</li> }.into_any()
    };
    let advice = move || {
        let agents = &overview.read().agents;
        let found: Vec<_> = agents.iter().filter(|status| status.found).collect();
        let names = found.iter().map(|status| status.agent.label()).collect::<Vec<_>>().join(", ");
        if found.is_empty() {
            return view! { <p>"No agent has been used on this machine yet. You can set one up all the same."</p> }
                .into_any();
        }
        let offer = view! {
            <div class="callout actions setup-offer">
                <p>{format!("Found here: {names}. You see the plan before anything is changed.")}</p>
                <a class="button primary" href=setup_link(None)>{if found.len() == 1 { "Set it up" } else { "Set them all up" }}</a>
            </div>
        };
        found.iter().all(|status| status.setup == SetupState::NotSetUp).then_some(offer).into_any()
    };
    view! {
        <section>
            <h2>"On this machine"</h2>
            {advice}
            {failures}
            <ul class="recipes agents" aria-label="Agents">{keyed(statuses, |status| status.agent.to_string(), row)}</ul>
            <p class="quiet">
                "An agent that is set up needs no key and no running server. To keep a skill in an agent's own list, \
                 install it from the " <a href="/skills">"table of skills"</a> ". In a terminal, the command is "
                <code>"skilltree setup"</code> "."
            </p>
        </section>
        {others(overview)}
        {move || clients(&overview.read().clients)}
    }
    .into_any()
}

fn clients(clients: &[SeenClient]) -> Option<AnyView> {
    let client = |SeenClient { name, channel, seen_at }: &SeenClient| {
        view! { <li><div><strong>{name.clone()}</strong> <p class="quiet">{format!("{channel} · last seen ")} {ago(*seen_at)}</p></div></li> }
    };
    let view = view! {
        <section>
            <h2>"Clients"</h2>
            <ul class="entries" aria-label="Clients">{clients.iter().map(client).collect_view()}</ul>
            <p class="quiet">"Each client chooses its own name."</p>
        </section>
    };
    (!clients.is_empty()).then(|| view.into_any())
}

fn agent(status: &AgentStatus, overview: &AgentOverview) -> AnyView {
    let (tone, detail) = match &status.setup {
        SetupState::NotSetUp => ("", None),
        SetupState::SetUp { .. } => ("good", None),
        SetupState::OverHttp => ("good", Some("Its key decides which skills it gets.".to_owned())),
        SetupState::Broken { reason } => ("bad", Some(sentence(reason))),
        SetupState::Elsewhere => ("unsure", Some("Its entry does not start this library.".to_owned())),
        SetupState::Unreadable { reason } => ("unsure", Some(sentence(reason))),
    };
    let label =
        if status.found || status.setup != SetupState::NotSetUp { status.setup.label() } else { "not found here" };
    let profile = match (&status.profile, &status.setup) {
        (Some(profile), _) => format!(" Profile: {profile}."),
        (None, SetupState::SetUp { .. }) => " It has no profile, so it may read every skill.".to_owned(),
        (None, _) => String::new(),
    };
    let context = status.context.filter(|it| status.found && it.total_bytes() > 0).map(|it| match status.setup.is_connected() {
        true => context_bars([("Without Skilltree", it.without_skilltree_bytes), ("Now", it.total_bytes())]),
        false => view! { <p class="quiet">{format!("Its own list takes about {} in each conversation.", count_of(it.total_bytes(), "byte"))}</p> }.into_any(),
    });
    let warning = |warning: &AgentWarning| view! { <p class="quiet">{with_code(&warning.to_string())}</p> };
    let seen = overview.clients.iter().find(|client| Agent::named(&client.name) == Ok(status.agent));
    let seen = seen.map(|client| view! { <span class="quiet">"last seen " {ago(client.seen_at)}</span> });
    view! {
        <div class="agent-name"><h3>{status.agent.label()}</h3> {badge(tone, label)} {seen} {buttons(status)}</div>
        {detail.map(|detail| view! { <p class="quiet">{with_code(&detail)}</p> })}
        {status.found.then(|| view! { <p>{format!("Skills: {}.{profile}", status.skills)}</p> })}
        {context}
        {status.warnings.iter().map(warning).collect_view()}
    }
    .into_any()
}

fn buttons(status: &AgentStatus) -> AnyView {
    let name = status.agent.label();
    let link = |text: &'static str, label: String, href: String| view! { <a class="button" aria-label=label href=href>{text}</a> };
    let set_up = match status.setup {
        SetupState::OverHttp | SetupState::Elsewhere => None,
        SetupState::SetUp { .. } if status.can_undo => Some(("Change", format!("Change the set-up of {name}"))),
        SetupState::Broken { .. } => Some(("Fix", format!("Fix {name}"))),
        _ => Some(("Set up", format!("Set up {name}"))),
    };
    view! {
        <span class="actions">
            {set_up.map(|(text, label)| link(text, label, setup_link(Some(status.agent))))}
            {status.can_undo.then(|| link("Undo", format!("Undo the set-up of {name}"), undo_link(status.agent)))}
        </span>
    }
    .into_any()
}
