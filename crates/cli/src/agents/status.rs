//! `status`.

use futures_util::future::join_all;
use serde::Serialize;
use skilltree_library::Machine;
use skilltree_model::{AgentContext, AgentStatus, Result, SetupState, Status, Waiting, count_of, grouped};

use super::team_status::TeamStatus;
use crate::Output;
use crate::backend::Backend;
use crate::remote::Remote;
use crate::render::{indented, some_of};

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    status: Status,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    teams: Vec<TeamStatus>,
}

pub async fn run(backend: &impl Backend, output: Output) -> Result<()> {
    let (local, machine) = (backend.own().await?, Machine::from_environment()?);
    let teams = async {
        match backend.server() {
            Some(_) => Ok(vec![TeamStatus::ask(backend).await]),
            None => Ok(join_all(Remote::logins(backend.config())?.iter().map(TeamStatus::ask)).await),
        }
    };
    let (status, teams) = tokio::try_join!(local.host.installs.status(&machine), teams)?;
    output.show(&Report { status, teams }, render)
}

fn render(Report { status, teams }: &Report) -> String {
    let mut sections: Vec<String> = status.agents.iter().map(render_agent).collect();
    if !status.agents.iter().any(|agent| agent.setup != SetupState::NotSetUp) {
        let server = teams.first().map(|team| format!(" --server {}", team.server)).unwrap_or_default();
        sections.push(format!("No agent is connected. `skilltree{server} setup` connects those on this machine."));
    }
    sections.extend(teams.iter().map(TeamStatus::render));
    sections.extend(
        render_waiting(&status.waiting)
            .or_else(|| teams.iter().all(TeamStatus::is_quiet).then(|| "Nothing needs your attention.".to_owned())),
    );
    sections.join("\n\n")
}

fn render_agent(status: &AgentStatus) -> String {
    let profile = status.profile.as_ref().map(|profile| format!(", as the profile `{profile}`")).unwrap_or_default();
    let mut lines = Vec::new();
    if let SetupState::Broken { reason } | SetupState::Unreadable { reason } = &status.setup {
        lines.push(format!("Cause: {reason}. To fix it, run `{}`.", status.command));
    }
    lines.push(format!("Skills: {}.", status.skills));
    lines.extend(status.server.iter().map(|server| format!("It also gets the skills of {server}.")));
    lines.extend(status.context.map(|context| format!("Context: {}.", render_context(context))));
    lines.extend(status.warnings.iter().map(ToString::to_string));
    format!("{}: {}{profile}\n{}", status.agent.label(), status.setup.label(), indented(&lines.join("\n")))
}

pub fn render_context(context: AgentContext) -> String {
    let [total, own, without] =
        [context.total_bytes(), context.skilltree_bytes, context.without_skilltree_bytes].map(grouped);
    match context.skilltree_bytes {
        0 => format!("about {total} bytes"),
        _ => format!("about {total} bytes, of which Skilltree takes {own}; without Skilltree, {without}"),
    }
}

fn render_waiting(Waiting { held, conflicts, proposals, runs, syncs }: &Waiting) -> Option<String> {
    let lines = [
        (!held.is_empty()).then(|| format!("Held for review: {}. Read each with `skilltree check ID`.", some_of(held))),
        (!conflicts.is_empty()).then(|| format!("In conflict: {}. See `skilltree conflicts`.", some_of(conflicts))),
        (*proposals > 0)
            .then(|| format!("{} to decide. See `skilltree proposal list`.", count_of(*proposals, "proposal"))),
        (*runs > 0).then(|| format!("{} to move on. See `skilltree workflow runs`.", count_of(*runs, "workflow run"))),
    ];
    let syncs = syncs.iter().map(|command| format!("Some installed copies are out of sync. See `{command} --check`."));
    let lines: Vec<String> = lines.into_iter().flatten().chain(syncs).collect();
    (!lines.is_empty()).then(|| format!("Waiting for you\n{}", indented(&lines.join("\n"))))
}
