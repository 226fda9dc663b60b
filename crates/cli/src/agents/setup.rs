//! `setup`.

use clap::Args;
use skilltree_library::{Launch, Machine, undo_setup};
use skilltree_model::{
    Agent, AgentSetup, ContextChange, Error, KeptBecause, Result, SetupReport, SetupRequest, count_of, grouped,
};

use super::connect::{ProfileFlags, parse_agent, render_steps};
use crate::backend::{Backend, Local};
use crate::embedding::embed_or_warn;
use crate::progress::Progress;
use crate::question::Consent;
use crate::remote::Remote;
use crate::render::{first_of, indented};
use crate::{Output, Settings};

const NAMES_SHOWN: usize = 6;

#[derive(Debug, Args)]
pub struct SetupArguments {
    /// claude-code, claude-desktop, codex, cursor, vscode or gemini [default: all on this machine]
    #[arg(long = "agent", value_name = "AGENT", value_parser = parse_agent, value_delimiter = ',')]
    agents: Vec<Agent>,
    #[command(flatten)]
    profile: ProfileFlags,
    /// Take back all that setup wrote in the agents' settings; the library keeps its skills
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    consent: Consent,
}

impl SetupArguments {
    pub fn connects(&self) -> bool {
        !self.undo && !self.consent.dry_run
    }

    /// An undo works even if the settings or the library cannot be read.
    pub async fn run(self, settings: Result<Settings>, server: Option<&str>, output: Output) -> Result<()> {
        let (machine, consent) = (Machine::from_environment()?, self.consent);
        if self.undo {
            return undo(settings.ok(), &machine, &self.agents, consent, output).await;
        }
        let mut config = settings?.library;
        if let Some(address) = server {
            config = Remote::new(address, &config)?.config().clone();
        }
        let server = config.teams.chosen.as_ref().map(|team| team.address().to_owned());
        let launch = Launch::new(&config.data_dir)?.with_server(server);
        let local = Local::open(&config).await?;
        let request = SetupRequest { agents: self.agents, profile: self.profile.into(), dry_run: true };
        let result = set_up(&local, &launch, &machine, request, consent, output).await;
        local.close().await;
        crate::daily_backup_on_exit(&config).await;
        result
    }
}

/// Shows the plan if it is wanted, and says whether to carry it out.
async fn is_agreed(consent: Consent, plan: impl AsyncFnOnce() -> Result<SetupReport>, output: Output) -> Result<bool> {
    if !consent.needs_plan() {
        return Ok(true);
    }
    let plan = plan().await?;
    if !consent.dry_run && !plan.changes_something() {
        return Ok(true);
    }
    output.show(&plan, render)?;
    let is_given = consent.is_given("\nGo ahead?", output)?;
    if consent.dry_run { failure(&plan).map(|()| false) } else { Ok(is_given) }
}

async fn set_up(
    local: &Local,
    launch: &Launch,
    machine: &Machine,
    plan: SetupRequest,
    consent: Consent,
    output: Output,
) -> Result<()> {
    if !is_agreed(consent, async || local.host.installs.set_up(machine, &plan, &|_| {}).await, output).await? {
        return Ok(());
    }
    let bar = Progress::new();
    let report =
        local.host.installs.set_up(machine, &SetupRequest { dry_run: false, ..plan }, &|it| bar.update(it)).await?;
    drop(bar);
    output.show(&report, render)?;
    if !local.owner.embedding.is_embedded().await? {
        embed_or_warn(local).await;
    }
    if report.agents.iter().any(|agent| agent.error.is_none()) {
        output.remark(&format!(
            "\nRestart your agents. `{}` shows how they stand, and `{}` keeps a skill in their lists.\n\
             No skill was moved or edited. `skilltree setup --undo` gives every one back, even if the library is gone.\n\
             If Skilltree itself is gone, delete `skillOverrides` (Claude Code), `[[skills.config]]` (Codex) or\n\
             `skills.disabled` (Gemini CLI) from the files above.",
            launch.typed(&["status"]),
            launch.typed(&["install", "ID"]),
        ));
    }
    failure(&report)
}

async fn undo(
    settings: Option<Settings>,
    machine: &Machine,
    agents: &[Agent],
    consent: Consent,
    output: Output,
) -> Result<()> {
    if !is_agreed(consent, async || undo_setup(machine, agents, true).await, output).await? {
        return Ok(());
    }
    let mut report = undo_setup(machine, agents, false).await?;
    // Opening a library that is gone would create one.
    if let Some(config) = settings.map(|settings| settings.library).filter(|config| config.data_dir.is_dir()) {
        let stopped = async {
            let local = Local::open(&config).await?;
            let folders = local.host.installs.stop_watching_agents(machine).await;
            local.close().await;
            folders
        };
        let warn = |error: &Error| output.remark(&format!("The library may still watch the agents' folders: {error}."));
        report.folders = stopped.await.inspect_err(warn).unwrap_or_default();
    }
    output.show(&report, |report| report.agents.iter().map(render_agent).collect::<Vec<_>>().join("\n\n"))?;
    output.remark(match report.changes_something() {
        true => "\nEvery skill is back in its agent's own list. Restart your agents. The library keeps its copies.",
        false => "There was nothing to take back.",
    });
    failure(&report)
}

fn failure(report: &SetupReport) -> Result<()> {
    match report.agents.iter().find_map(|agent| agent.error.clone()) {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

fn render(report: &SetupReport) -> String {
    let mut sections = Vec::new();
    if !report.folders.is_empty() {
        let heading = match &report.import {
            Some(import) => format!("Imported {}. These folders are watched:", import.tally()),
            None => format!("To import: {}. These folders will be watched:", count_of(report.new_skills, "new skill")),
        };
        let mut lines: Vec<String> = report.folders.clone();
        let problems = report.import.as_ref().map_or(0, |import| import.problems.len());
        let findings = report.import.as_ref().map_or(0, |import| import.findings.len());
        lines.extend(
            (problems > 0)
                .then(|| format!("{} with the files; `skilltree update` lists them", count_of(problems, "problem"))),
        );
        lines.extend(
            (findings > 0).then(|| format!("{}; `skilltree check` shows them", count_of(findings, "serious finding"))),
        );
        sections.push(format!("{heading}\n{}", indented(&lines.join("\n"))));
    }
    sections.extend(report.agents.iter().map(render_agent));
    let plan = if report.dry_run && !report.agents.is_empty() { "The plan:\n\n" } else { "" };
    format!("{plan}{}", sections.join("\n\n"))
}

fn render_agent(setup: &AgentSetup) -> String {
    let mut lines = vec![render_steps(&setup.steps)];
    lines.extend(setup.error.as_ref().map(|error| format!("Left as it was: {}.", error.with_hint())));
    if setup.skills != Default::default() {
        lines.push(format!("Skills: {}.", setup.skills));
    }
    for reason in KeptBecause::ALL {
        let names: Vec<&str> = setup.kept.iter().filter(|it| it.reason == *reason).map(|it| it.name.as_str()).collect();
        lines.extend((!names.is_empty()).then(|| format!("  {}: {}", reason.label(), first_of(&names, NAMES_SHOWN))));
    }
    if let Some(ContextChange { before_bytes, after_bytes }) = setup.context {
        let [before, after] = [before_bytes, after_bytes].map(grouped);
        lines.push(format!("Context in each conversation: about {before} bytes before, and {after} after."));
    }
    lines.extend(setup.notes.iter().cloned());
    format!("{}\n{}", setup.agent.label(), indented(lines.join("\n").trim_start()))
}
