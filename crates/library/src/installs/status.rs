//! How this machine's agents stand. Nothing here writes.

use skilltree_agents::{Launch, Ledger, Machine, Place, Service, Shown, Switch, connection};
use skilltree_model::workflow::{RunQuery, RunStatus};
use skilltree_model::{
    Agent, AgentOverview, AgentStatus, AgentWarning, Result, SetupState, Status, SyncRequest, SyncedPlace, Waiting,
    count_of, grouped,
};

use super::copies::places_with_locks;
use super::lists::AgentView;
use super::{Installs, sync_command};

/// A smaller saving is not worth telling anyone to run `setup` for.
const WORTH_SAVING_BYTES: usize = 1_000;
const RUNS_COUNTED: usize = 100;

impl Installs {
    /// Each agent's connection, its skills and what they cost.
    pub async fn agent_statuses(&self, machine: &Machine) -> Result<Vec<AgentStatus>> {
        self.statuses_of(machine, Agent::ALL, &[]).await
    }

    /// The agents, the synced folders and the clients. `origins` are the addresses of the server that is asking.
    pub async fn agent_overview(&self, machine: &Machine, origins: &[String]) -> Result<AgentOverview> {
        let agents = self.statuses_of(machine, Agent::ALL, origins).await?;
        Ok(AgentOverview {
            agents,
            others: machine.other_agents(),
            places: self.synced_places(machine).await?,
            clients: self.store.clients().await?,
        })
    }

    /// The agents that start this library together with a team's server.
    pub fn agents_with_server(&self, machine: &Machine, server: &str) -> Vec<Agent> {
        let Ok(launch) = self.launch().map(|launch| launch.with_server(Some(server.to_owned()))) else {
            return Vec::new();
        };
        Agent::ALL.iter().copied().filter(|agent| connection(machine, &launch, *agent).server.is_some()).collect()
    }

    /// It reads only the record of installs.
    pub fn has_set_up_an_agent(&self, machine: &Machine) -> bool {
        Ledger::read(machine).is_ok_and(|ledger| !ledger.agents_set_up().is_empty())
    }

    /// The agents that this machine has, and what waits for the owner.
    pub async fn status(&self, machine: &Machine) -> Result<Status> {
        let AgentOverview { mut agents, mut places, .. } = self.agent_overview(machine, &[]).await?;
        agents.retain(|agent| agent.found);
        places.retain(|place| place.copies.as_ref().map_or(true, |it| it.iter().any(|copy| copy.state.is_drift())));
        let runs = self
            .workflows
            .runs(&self.owner, &RunQuery { only_open: true, limit: Some(RUNS_COUNTED), workflow: None })
            .await?;
        let waiting = Waiting {
            held: self.review.held().await?.into_iter().map(|skill| skill.id).collect(),
            conflicts: self.imports.conflicts().await?.into_iter().map(|conflict| conflict.id).collect(),
            proposals: self.proposals.count_waiting(&self.owner).await?,
            runs: runs.runs.iter().filter(|run| matches!(run.status, RunStatus::Waiting | RunStatus::Failed)).count(),
            syncs: places.into_iter().map(|place| place.command).collect(),
        };
        Ok(Status { agents, waiting })
    }

    pub(super) async fn notes_after_connecting(&self, machine: &Machine, agent: Agent) -> Result<Vec<String>> {
        let launch = self.launch()?;
        let statuses = self.statuses_of(machine, &[agent], &[]).await?;
        let mut notes: Vec<String> = statuses.iter().flat_map(|it| &it.warnings).map(ToString::to_string).collect();
        if agent == Agent::Gemini {
            notes.push("Gemini CLI starts MCP servers only in folders that you have told it to trust.".to_owned());
        }
        let secrets = launch.secrets_in_environment();
        if !secrets.is_empty() {
            notes.push(format!(
                "{} gets {} only if it is started from this shell. Otherwise it needs the value in {}.",
                agent.label(),
                secrets.join(" and "),
                self.data_dir.join(".env").display(),
            ));
        }
        Ok(notes)
    }

    async fn statuses_of(&self, machine: &Machine, agents: &[Agent], origins: &[String]) -> Result<Vec<AgentStatus>> {
        // A ledger that cannot be read shows as the failure of the global place.
        let (launch, ledger) = (self.launch()?, Ledger::read(machine).unwrap_or_default());
        let (views, found) = (self.agent_views(machine, &ledger, agents, |own| own).await?, machine.agents());
        let set_up = ledger.agents_set_up();
        let status = |mut view: AgentView| {
            if view.connection.url.as_ref().is_some_and(|url| origins.iter().any(|origin| is_at(url, origin))) {
                view.connection.state = SetupState::OverHttp;
            }
            status_of(&view, &launch, found.contains(&view.list.agent), set_up.contains(&view.list.agent))
        };
        Ok(views.into_iter().map(status).collect())
    }

    async fn synced_places(&self, machine: &Machine) -> Result<Vec<SyncedPlace>> {
        // A ledger that cannot be read shows as the failure of the global place.
        let places = places_with_locks(machine).unwrap_or_else(|_| vec![Place::global(machine)]);
        let mut synced = Vec::new();
        for place in places {
            let copies = self.check_sync(&place, &SyncRequest::default()).await.map(|report| report.copies);
            let project = place.project.as_ref().map(|project| project.display().to_string());
            synced.push(SyncedPlace { project, command: sync_command(&self.launch()?, &place, &[]), copies });
        }
        Ok(synced)
    }
}

fn is_at(url: &str, origin: &str) -> bool {
    let origin_of =
        |url: &str| url.trim_end_matches('/').trim_end_matches("/mcp").replacen("//localhost", "//127.0.0.1", 1);
    origin_of(url) == origin_of(origin)
}

fn status_of(view: &AgentView, launch: &Launch, found: bool, can_undo: bool) -> AgentStatus {
    let (list, shown, profile) = (&view.list, view.list.shown(), view.connection.profile.clone());
    let setup = match (&view.connection.state, &profile) {
        (SetupState::SetUp { .. }, Some(profile)) if view.served.is_none() => {
            SetupState::Broken { reason: format!("its profile `{profile}` is gone") }
        }
        (state, _) => state.clone(),
    };
    let installed = list.skills.iter().filter(|skill| skill.shown == Shown::Whole);
    let connect = ["connect", list.agent.as_str()].into_iter().chain(view.served.is_none().then_some("--no-profile"));
    AgentStatus {
        agent: list.agent,
        found,
        can_undo,
        command: launch.typed(&connect.collect::<Vec<_>>()),
        skills: view.counts(&shown, setup.is_connected()),
        installed_skills: installed.map(|skill| skill.name.clone()).collect(),
        context: list.context(&shown, setup.is_connected()),
        warnings: warnings(view, launch, setup.is_connected()),
        server: view.connection.server.clone(),
        setup,
        profile,
    }
}

fn warnings(view: &AgentView, launch: &Launch, is_connected: bool) -> Vec<AgentWarning> {
    let (list, agent) = (&view.list, view.list.agent);
    let (name, setup) = (agent.label(), launch.typed(&["setup", "--agent", agent.as_str()]));
    let mut warnings = Vec::new();
    let mut warn = |message: String, hint: String| warnings.push(AgentWarning { message, hint });

    let is_lost = |service| service == Service::NotServed || (service == Service::Served && !is_connected);
    let lost = view.count(|skill, facts| skill.switch == Switch::Ours && is_lost(facts.service));
    if lost > 0 {
        let command = if is_connected { setup.clone() } else { format!("{setup} --undo") };
        let message = format!("Skilltree cannot serve {} that it took out of {name}'s list", count_of(lost, "skill"));
        warn(message, format!("`{command}` puts them back"));
    }
    // The commands below would replace an entry that the user wrote for HTTP.
    if !is_connected || view.connection.state == SetupState::OverHttp {
        return warnings;
    }
    if !view.connection.is_permitted {
        let message = format!("{name} asks before each call to Skilltree, and makes none without a terminal");
        warn(message, format!("`{}` permits the reading tools", launch.typed(&["connect", agent.as_str()])));
    }
    if view.connection.hook_awaits_review {
        let message = format!("{name} runs the prompt hook only after you have reviewed it");
        warn(message, "start `codex` in a terminal, and trust the hook when it asks".to_owned());
    }
    let planned: Vec<Shown> = list.choose(&view.facts).iter().map(|choice| choice.shown).collect();
    let twice = view.count(|skill, facts| skill.shown == Shown::Whole && facts.service == Service::Served);
    let listed = format!("{} listed twice: by {name} itself, and by Skilltree", skills_are(twice));
    match list.context(&list.shown(), true).zip(list.context(&planned, true)) {
        Some((now, then)) if now.skills_bytes >= then.skills_bytes + WORTH_SAVING_BYTES => {
            let saving = grouped(now.skills_bytes - then.skills_bytes);
            warn(
                listed,
                format!("`{setup}` puts them on demand, which saves about {saving} bytes in each conversation"),
            );
        }
        None if view.count(|skill, facts| skill.can_hide() && facts.service == Service::Served) > 0 => {
            warn(
                listed,
                format!(
                    "{name} has no setting that Skilltree could hide them with, so remove any that you want on demand"
                ),
            );
        }
        _ => {}
    }
    if !list.twice.is_empty() {
        let message =
            format!("{} in two of {name}'s folders, such as `{}`", skills_are(list.twice.len()), list.twice[0]);
        warn(message, "remove one copy of each".to_owned());
    }
    warnings
}

fn skills_are(count: usize) -> String {
    format!("{} {}", count_of(count, "skill"), if count == 1 { "is" } else { "are" })
}
