//! One operation that imports agents' skills, connects the agents and puts the skills on demand; and its undoing.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use skilltree_agents::{Ledger, Machine, Service, Shown, Undo};
use skilltree_model::{
    Agent, AgentSetup, ContextChange, Error, ImportProgress, KeptSkill, Result, ScannedSkill, SetupReport, SetupRequest,
};

use super::Installs;
use super::lists::AgentView;

impl Installs {
    /// An agent whose files cannot be edited is left as it was, with the reason in the report. The others are set up.
    pub async fn set_up(
        &self,
        machine: &Machine,
        request: &SetupRequest,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<SetupReport> {
        self.check_profile(&request.profile).await?;
        let agents = chosen_agents(machine, &request.agents)?;
        let views = async |ledger: &Ledger| {
            self.agent_views(machine, ledger, &agents, |own| request.profile.applied_to(own)).await
        };
        let mut planned = views(&Ledger::read(machine)?).await?;
        let skills = self.skills_to_import(machine, request, &planned).await?;
        let mut report = SetupReport {
            dry_run: request.dry_run,
            folders: skills.iter().map(|skill| skill.folder.clone()).collect::<BTreeSet<_>>().into_iter().collect(),
            new_skills: skills
                .iter()
                .filter(|it| it.imported_as.is_none())
                .map(|it| &it.name)
                .collect::<HashSet<_>>()
                .len(),
            ..SetupReport::default()
        };
        if !request.dry_run {
            report.import = self.import_and_watch(machine, &skills, progress).await?;
            self.await_folders(machine, &agents).await?;
        }

        let mut ledger = Ledger::open(machine, request.dry_run)?;
        if request.dry_run {
            let coming: HashSet<&Path> = skills.iter().map(|skill| Path::new(&skill.path)).collect();
            for view in
                planned.iter_mut().filter(|it| request.profile.applied_to(it.connection.profile.clone()).is_none())
            {
                view.expect_import(&coming);
            }
        } else {
            planned = views(&ledger).await?;
        }
        for view in &planned {
            report.agents.push(self.set_agent_up(machine, &mut ledger, request, view).await?);
        }
        Ok(report)
    }

    /// [`undo_setup`], after which the agents' folders are no longer watched unless another agent is still set up.
    pub async fn undo_setup(&self, machine: &Machine, agents: &[Agent], dry_run: bool) -> Result<SetupReport> {
        let mut report = undo_setup(machine, agents, dry_run).await?;
        if !dry_run {
            report.folders = self.stop_watching_agents(machine).await?;
        }
        Ok(report)
    }

    /// Those in every agent's folder, or in the named agents'. One that the user switched off wherever it is listed stays out.
    async fn skills_to_import(
        &self,
        machine: &Machine,
        request: &SetupRequest,
        views: &[AgentView],
    ) -> Result<Vec<ScannedSkill>> {
        let origins = |is_off: bool| -> HashSet<&Path> {
            let listed = views.iter().flat_map(|view| &view.list.skills);
            listed.filter(|skill| skill.is_switched_off_by_user() == is_off).map(|skill| &*skill.origin).collect()
        };
        let (off, on) = (origins(true), origins(false));
        let mut skills = self.imports.scan(machine, None).await?.skills;
        skills.retain(|skill| {
            let path = Path::new(&skill.path);
            on.contains(path) || (request.agents.is_empty() && !off.contains(path))
        });
        Ok(skills)
    }

    async fn set_agent_up(
        &self,
        machine: &Machine,
        ledger: &mut Ledger,
        request: &SetupRequest,
        view: &AgentView,
    ) -> Result<AgentSetup> {
        let (list, agent) = (&view.list, view.list.agent);
        if view.served.is_none() {
            let cause = format!("{}'s profile is gone", agent.label());
            return Ok(AgentSetup::new(agent, Err(Error::invalid(cause, "give `--profile NAME` or `--no-profile`"))));
        }
        let choices = list.choose(&view.facts);
        let shown: Vec<Shown> = choices.iter().map(|choice| choice.shown).collect();
        let mut setup =
            AgentSetup::new(agent, ledger.set_up(machine, &self.launch()?, &request.profile, list, &shown).await);
        if setup.error.is_some() {
            return Ok(setup);
        }
        let kept =
            list.skills.iter().zip(&choices).filter_map(|(skill, choice)| Some((choice.reason?, skill.name.clone())));
        setup.kept =
            kept.collect::<BTreeSet<_>>().into_iter().map(|(reason, name)| KeptSkill { name, reason }).collect();
        setup.skills = view.counts(&shown, true);
        if request.dry_run {
            // What the import will bring is not known yet, so a plan counts the agent's own skills alone.
            let hidden = list.skills.iter().zip(&shown).filter(|(it, shown)| it.can_hide() && **shown != Shown::Whole);
            setup.skills.on_demand = hidden.count();
        }
        let before = list.context(&list.shown(), view.connection.state.is_connected());
        setup.context = before.zip(list.context(&shown, true)).map(|(before, after)| ContextChange {
            before_bytes: before.total_bytes(),
            after_bytes: after.total_bytes(),
        });
        if before.is_some() && list.is_cheaper_than_skilltree() {
            setup
                .notes
                .push(format!("{}'s own list costs less than Skilltree does, so no skill is hidden.", agent.label()));
        }
        if !request.dry_run {
            setup.notes.extend(self.notes_after_connecting(machine, agent).await?);
        }
        Ok(setup)
    }
}

impl AgentView {
    /// For a plan: the skills that are about to be imported will be served.
    fn expect_import(&mut self, coming: &HashSet<&Path>) {
        for ((skill, key), facts) in self.list.skills.iter().zip(&self.keys).zip(&mut self.facts) {
            if key.is_none() && coming.contains(&*skill.origin) {
                facts.service = Service::Served;
            }
        }
    }
}

/// Takes back what `setup` wrote in agents' settings. It opens no library, so it works when that is gone or damaged.
pub async fn undo_setup(machine: &Machine, agents: &[Agent], dry_run: bool) -> Result<SetupReport> {
    let mut ledger = Ledger::open(machine, dry_run)?;
    let mut report = SetupReport { dry_run, ..SetupReport::default() };
    // In the opposite order to setting up, since Gemini CLI shares the bootstrap skill of Codex.
    for &agent in Agent::ALL.iter().rev().filter(|agent| agents.is_empty() || agents.contains(agent)) {
        let setup = AgentSetup::new(agent, ledger.disconnect(machine, agent, Undo::Setup).await);
        report.agents.extend((setup.error.is_some() || !setup.steps.is_empty()).then_some(setup));
    }
    report.agents.reverse();
    Ok(report)
}

fn chosen_agents(machine: &Machine, named: &[Agent]) -> Result<Vec<Agent>> {
    let agents: BTreeSet<Agent> =
        if named.is_empty() { machine.agents() } else { named.to_vec() }.into_iter().collect();
    if agents.is_empty() {
        return Err(Error::not_found("agent on this machine", "start your agent once, or name it with `--agent`"));
    }
    agents.into_iter().map(|agent| Agent::named(agent.as_str())).collect()
}
