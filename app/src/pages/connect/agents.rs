//! The agents on this machine: their set-up, their synced skills, and when clients were last seen.

use leptos::prelude::*;
use skilltree_model::{
    Agent, AgentOverview, AgentStatus, AgentWarning, SeenClient, SetupState, SyncedCopy, SyncedPlace, count_of,
};

use crate::clock::ago;
use crate::components::{Loaded, Snippet, load, message, sentence, with_code};
use crate::error::PageResult;
use crate::links;
use crate::live::Follow;

/// How many copies that need attention are listed for one agent in one place.
const LISTED: usize = 10;

/// Nothing in the demo, which neither reads nor describes its host.
#[server(endpoint = "local_agents")]
async fn local_agents() -> PageResult<Option<AgentOverview>> {
    let Ok(host) = crate::Visit::current()?.host() else { return Ok(None) };
    // A service may have no home folder, and then has no agents beside it either.
    let Ok(machine) = skilltree_library::Machine::from_environment() else { return Ok(None) };
    Ok(Some(host.installs.agent_overview(&machine).await?))
}

#[component]
pub fn Agents() -> impl IntoView {
    let data = load(Follow::Activity, || (), |()| local_agents());
    let show = |data: Memo<Option<AgentOverview>>| (move || data.read().as_ref().map(sections)).into_any();
    view! { <Loaded data view=show /> }
}

fn sections(overview: &AgentOverview) -> AnyView {
    let failures = overview
        .places
        .iter()
        .filter_map(|place| Some(view! { <p class="notice">{message(&place.copies.as_ref().err()?.with_hint())}</p> }));
    let client = |SeenClient { name, channel, seen_at }: &SeenClient| {
        view! { <li><div><strong>{name.clone()}</strong> <p class="quiet">{format!("{channel} · last seen ")} {ago(*seen_at)}</p></div></li> }
    };
    let clients = (!overview.clients.is_empty()).then(|| {
        view! {
            <section>
                <h2>"Clients"</h2>
                <ul class="entries" aria-label="Clients">{overview.clients.iter().map(client).collect_view()}</ul>
                <p class="quiet">"Each client chooses its own name."</p>
            </section>
        }
    });
    view! {
        <section>
            <h2>"On this machine"</h2>
            <p>
                <code>"skilltree setup"</code> " imports your agents' skills, connects the agents, and puts the skills on demand. "
                "It needs no key and no running server, and " <code>"--undo"</code> " takes it back. "
                "The command under each agent only connects it. "
                <code>"skilltree install ID"</code> " keeps a skill in the agents' own lists."
            </p>
            {failures.collect_view()}
            <ul class="recipes agents" aria-label="Agents">
                {overview.agents.iter().map(|status| agent(status, overview)).collect_view()}
            </ul>
        </section>
        {clients}
    }
    .into_any()
}

fn agent(status: &AgentStatus, overview: &AgentOverview) -> AnyView {
    let (class, detail) = match &status.setup {
        SetupState::NotSetUp => ("badge", None),
        SetupState::SetUp { .. } => ("badge good", None),
        SetupState::Broken { reason } => ("badge bad", Some(sentence(reason))),
        SetupState::Elsewhere => ("badge unsure", Some("Its entry does not start this library.".to_owned())),
        SetupState::Unreadable { reason } => ("badge unsure", Some(sentence(reason))),
    };
    let profile = status.profile.as_ref().map(|profile| format!(" Profile: {profile}.")).unwrap_or_default();
    let cost = status.context.map(|it| format!(" About {} in each conversation.", count_of(it.total_bytes(), "byte")));
    let carried = status.found.then(|| format!("Skills: {}.{}{profile}", status.skills, cost.unwrap_or_default()));
    let warning = |warning: &AgentWarning| view! { <p class="quiet">{with_code(&warning.to_string())}</p> };
    let seen = overview.clients.iter().find(|client| Agent::named(&client.name) == Ok(status.agent));
    let seen = seen.map(|client| view! { <span class="quiet">"last seen " {ago(client.seen_at)}</span> });
    view! {
        <li>
            <div class="agent-name"><h3>{status.agent.label()}</h3> <span class=class>{status.setup.label()}</span> {seen}</div>
            {detail.map(|detail| view! { <p class="quiet">{with_code(&detail)}</p> })}
            {carried.map(|text| view! { <p>{text}</p> })}
            {status.warnings.iter().map(warning).collect_view()}
            <Snippet text=status.command.clone() />
            {overview.places.iter().filter_map(|place| synced(status.agent, place)).collect_view()}
        </li>
    }
    .into_any()
}

/// An agent's copies in one place: how many there are, and each that needs attention.
fn synced(agent: Agent, place: &SyncedPlace) -> Option<AnyView> {
    let copies: Vec<_> = place.copies.as_ref().ok()?.iter().filter(|copy| copy.agents.contains(&agent)).collect();
    if copies.is_empty() {
        return None;
    }
    let drifted = copies.iter().filter(|copy| copy.state.is_drift()).count();
    let location = place.project.as_ref().map_or_else(|| "globally".to_owned(), |project| format!("in {project}"));
    let verdict = if drifted == 0 { "all as locked".to_owned() } else { format!("{drifted} out of sync") };
    let mut notable: Vec<_> = copies.iter().filter(|copy| copy.state.is_drift() || copy.newer.is_some()).collect();
    notable.sort_by_key(|copy| (copy.advice.is_none(), !copy.state.is_drift()));
    let more = (notable.len() > LISTED).then(|| {
        view! { <p class="quiet"><code>{format!("{} --check", place.command)}</code> " lists the rest."</p> }
    });
    let view = view! {
        <p>{format!("{} synced {location}: {verdict}.", count_of(copies.len(), "skill"))}</p>
        {notable.into_iter().take(LISTED).map(|copy| attention(copy, &place.command)).collect_view()}
        {more}
    };
    Some(view.into_any())
}

fn attention(copy: &SyncedCopy, sync: &str) -> AnyView {
    let (state, command) = match (copy.state.is_drift(), &copy.advice) {
        (true, Some(_)) => (copy.state.as_str(), copy.command.clone()),
        (true, None) => (copy.state.as_str(), Some(sync.to_owned())),
        (false, _) => ("newer in the library", Some(format!("{sync} --update"))),
    };
    view! {
        <div class="drift">
            <p>
                <a href=links::skill(copy.id.as_str())>{copy.id.to_string()}</a> " "
                <span class="badge unsure">{state}</span> " " <span class="quiet">{copy.advice.as_deref().map(with_code)}</span>
            </p>
            {command.map(|text| view! { <Snippet text /> })}
        </div>
    }
    .into_any()
}
