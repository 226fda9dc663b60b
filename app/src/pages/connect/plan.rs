//! Setting agents up and undoing that: first the plan, then a button that carries out exactly that plan.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_router::params::ParamsMap;
use serde::{Deserialize, Serialize};
use skilltree_model::{Agent, AgentSetup, KeptBecause, Name, SetupChange, SetupReport, SetupStep, count_of};

use super::context::context_bars;
use crate::components::{
    Choice, Loaded, Post, Postable, Search, Select, badge, hidden, hidden_with, load, refusal, when, with_code,
};
use crate::error::PageResult;
use crate::links::{self, parameter};
use crate::live::Follow;
use crate::undo::Done;

/// No profile may have this name.
const NO_PROFILE: &str = "*";
const EVERY_AGENT: &str = "all";
const NAMES_SHOWN: usize = 12;

/// What the address asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wish {
    is_undo: bool,
    /// An agent's id, or [`EVERY_AGENT`].
    agent: String,
    /// A profile's name, [`NO_PROFILE`], or nothing to keep each agent's own.
    #[serde(default)]
    profile: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    report: SetupReport,
    /// Tells this plan from the one that the same wish would lead to after something has changed.
    fingerprint: String,
    profiles: Vec<Name>,
}

impl Wish {
    pub fn read(query: &ParamsMap) -> Option<Self> {
        let undo = parameter(query, "undo");
        let (is_undo, agent) = (undo.is_some(), undo.or_else(|| parameter(query, "setup"))?);
        Some(Self { is_undo, agent, profile: parameter(query, "profile").unwrap_or_default() })
    }

    pub fn key(&self) -> String {
        format!("{} {}", self.is_undo, self.agent)
    }
}

/// None stands for every agent on this machine.
pub fn setup_link(agent: Option<Agent>) -> String {
    links::address(links::AGENTS, &[("setup", Some(agent.map_or(EVERY_AGENT, Agent::as_str)))])
}

pub fn undo_link(agent: Agent) -> String {
    links::address(links::AGENTS, &[("undo", Some(agent.as_str()))])
}

#[cfg(feature = "ssr")]
impl Wish {
    async fn run(&self, visit: &crate::Visit, dry_run: bool) -> skilltree_model::Result<SetupReport> {
        use skilltree_model::{ProfileChoice, SetupRequest};

        let (installs, machine) = (visit.host()?.installs, skilltree_library::Machine::from_environment()?);
        let agents = if self.agent == EVERY_AGENT { Vec::new() } else { vec![self.agent.parse()?] };
        if self.is_undo {
            return installs.undo_setup(&machine, &agents, dry_run).await;
        }
        let profile = match self.profile.as_str() {
            "" => ProfileChoice::Keep,
            NO_PROFILE => ProfileChoice::Drop,
            name => ProfileChoice::Use(name.parse()?),
        };
        installs.set_up(&machine, &SetupRequest { agents, profile, dry_run }, &|_| {}).await
    }
}

#[cfg(feature = "ssr")]
fn fingerprint(report: &SetupReport) -> String {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    BuildHasherDefault::<DefaultHasher>::default().hash_one(format!("{report:?}")).to_string()
}

#[server(endpoint = "setup_plan", input = Json)]
async fn setup_plan(wish: Wish) -> PageResult<Plan> {
    let visit = crate::Visit::current()?;
    let report = wish.run(&visit, true).await?;
    let profiles = visit.owner()?.access.profiles().await?.into_iter().map(|profile| profile.name).collect();
    Ok(Plan { fingerprint: fingerprint(&report), report, profiles })
}

#[server(endpoint = "carry_out_setup")]
async fn carry_out_setup(wish: Wish, plan: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let planned = wish.run(&visit, true).await?;
    if fingerprint(&planned) != plan {
        let cause = "the plan has changed since it was shown, so nothing was done";
        return Err(skilltree_model::Error::invalid(cause, "read the new plan, and try again").into());
    }
    let report = wish.run(&visit, false).await?;
    let (failed, done): (Vec<_>, Vec<_>) = report.agents.iter().partition(|setup| setup.error.is_some());
    if let Some(error) = failed.first().and_then(|setup| setup.error.clone()).filter(|_| done.is_empty()) {
        return Err(error.into());
    }
    let names = done.iter().map(|setup| setup.agent.label()).collect::<Vec<_>>().join(", ");
    let restart = if done.len() == 1 { "Restart it." } else { "Restart them." };
    let mut sentences = vec![match wish.is_undo {
        true => format!("Took back the set-up of {names}. {restart} The library keeps its copies of the skills."),
        false => format!("Set up {names}. {restart}"),
    }];
    sentences.extend(report.import.as_ref().map(|import| format!("Imported {}.", import.tally())));
    let is_new = |note: &String| planned.agents.iter().all(|setup| !setup.notes.contains(note));
    sentences.extend(done.iter().flat_map(|setup| setup.notes.clone()).filter(is_new));
    for AgentSetup { agent, error, .. } in failed {
        sentences.extend(
            error.as_ref().map(|error| format!("{} was left as it was: {}.", agent.label(), error.with_hint())),
        );
    }
    leptos_axum::redirect(links::AGENTS, false);
    Ok(Done::saying(sentences.join(" ")))
}

/// The plan for one wish, of which only the profile may change.
pub fn plan(wish: Memo<Wish>) -> AnyView {
    // The plan comes with the wish that it is for, so that the button never sends one with the other's profile.
    let data = load(Follow::Library, move || wish.get(), |wish| async { Ok((setup_plan(wish.clone()).await?, wish)) });
    let Wish { is_undo, agent, .. } = wish.get_untracked();
    let name = agent.parse().map_or("your agents", Agent::label);
    let (heading, text) = match is_undo {
        true => (
            format!("Undo the set-up of {name}"),
            "Every skill goes back into the agent's own list. The library keeps its copies.",
        ),
        false => (
            format!("Set up {name}"),
            "Skilltree imports the agent's skills, connects it, and puts the skills on demand. No skill is moved or \
             edited, and you can undo it here. This is the plan; nothing has been changed yet.",
        ),
    };
    view! {
        <h1>{heading}</h1>
        <p class="quiet">{text}</p>
        <Loaded data view=content />
    }
    .into_any()
}

fn content(data: Memo<(Plan, Wish)>) -> AnyView {
    let Wish { is_undo, agent, .. } = data.get_untracked().1;
    let has_changes = move || data.read().0.report.changes_something();
    let profile = {
        let agent = agent.clone();
        move || profile_form(&agent, data)
    };
    view! {
        {when(move || !is_undo, profile)}
        {move || imports(&data.read().0.report)}
        {move || data.read().0.report.agents.iter().map(agent_plan).collect_view()}
        {move || (!has_changes()).then(|| view! { <p class="callout">"There is nothing to change."</p> })}
        <Post to=CarryOutSetup::target() class="actions">
            {hidden("wish[is_undo]", is_undo)}
            {hidden("wish[agent]", agent)}
            {hidden_with("wish[profile]", move || data.read().1.profile.clone())}
            {hidden_with("plan", move || data.read().0.fingerprint.clone())}
            <button class="button primary" hidden=move || !has_changes()>{if is_undo { "Undo the set-up" } else { "Set up" }}</button>
            <a class="button" href=links::AGENTS>{move || if has_changes() { "Cancel" } else { "Back to the agents" }}</a>
        </Post>
    }
    .into_any()
}

fn profile_form(agent: &str, data: Memo<(Plan, Wish)>) -> AnyView {
    let choices = Signal::derive(move || {
        let fixed = [Choice::new("", "As it is now"), Choice::new(NO_PROFILE, "None: it reads every skill")];
        fixed.into_iter().chain(data.read().0.profiles.iter().map(|name| Choice::new(name, name))).collect()
    });
    let agent = hidden("setup", agent);
    view! {
        <Search action=links::AGENTS class="inline-form" instant="profile">
            {agent}
            <label>"Profile" <Select name="profile" choices initial=Signal::derive(move || data.read().1.profile.clone()) /></label>
            <button class="button without-script">"Show the plan"</button>
        </Search>
    }
    .into_any()
}

fn imports(report: &SetupReport) -> Option<AnyView> {
    let folders = report.folders.iter().map(|folder| view! { <li><code>{folder.clone()}</code></li> });
    let view = view! {
        <section class="plan" aria-label="Import">
            <h2>"Import"</h2>
            <p>{format!("{} will be imported, and these folders watched for changes:", count_of(report.new_skills, "new skill"))}</p>
            <ul>{folders.collect_view()}</ul>
        </section>
    };
    (!report.folders.is_empty()).then(|| view.into_any())
}

fn agent_plan(setup: &AgentSetup) -> AnyView {
    let step = |step: &SetupStep| {
        let (tone, verb) = match step.change {
            SetupChange::Added => ("good", "add"),
            SetupChange::Updated => ("good", "update"),
            SetupChange::Removed => ("unsure", "remove"),
            SetupChange::Unchanged => ("", "as it is"),
            SetupChange::Kept => ("", "yours, so it stays"),
        };
        view! { <li>{badge(tone, verb)} <span>{step.part.label()}</span> <code class="quiet">{step.path.clone()}</code></li> }
    };
    let kept = KeptBecause::ALL.iter().filter_map(|reason| {
        let mut names: Vec<&str> = setup.kept.iter().filter(|it| it.reason == *reason).map(|it| &*it.name).collect();
        let more = names.split_off(names.len().min(NAMES_SHOWN)).len();
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        let text = format!("Stays installed ({}): {}{more}.", reason.label(), names.join(", "));
        (!names.is_empty()).then(|| view! { <p class="quiet">{text}</p> })
    });
    let (installed, on_demand) = (setup.skills.installed, setup.skills.on_demand);
    let skills = (installed + on_demand > 0)
        .then(|| view! { <p>{format!("Its skills afterwards: {installed} installed, {on_demand} on demand.")}</p> });
    view! {
        <section class="plan" aria-label=setup.agent.label()>
            <h2>{setup.agent.label()}</h2>
            {setup.error.clone().map(refusal)}
            <ul class="steps-of-plan">{setup.steps.iter().map(step).collect_view()}</ul>
            {skills}
            {kept.collect_view()}
            {setup.context.map(|it| context_bars([("Before", it.before_bytes), ("After", it.after_bytes)]))}
            {setup.notes.iter().map(|note| view! { <p class="quiet">{with_code(note)}</p> }).collect_view()}
        </section>
    }
    .into_any()
}
