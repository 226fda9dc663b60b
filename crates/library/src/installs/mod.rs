//! Setting agents up, and installing skills in their folders.

mod availability;
mod choice;
mod copies;
mod following;
mod generate;
mod install;
mod lists;
mod locked_sources;
mod marketplace;
mod plan;
mod setup;
mod status;
mod supply;
mod sync;
mod teams;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilltree_agents::{Launch, Ledger, Machine, Place};
use skilltree_model::{Agent, ConnectReport, ConnectRequest, ProfileChoice, Result};
use skilltree_router::jev::VARIABLES as JEV_VARIABLES;

pub use self::availability::AgentSkills;
pub(crate) use self::availability::AgentSkillsCache;
pub use self::generate::GenerateRequest;
pub use self::marketplace::ExportedMarketplace;
pub use self::setup::undo_setup;
use crate::core::store::Store;
use crate::core::{Core, LiveCatalog, Permit};
use crate::import::Imports;
use crate::loading::Loading;
use crate::organizer::Organizer;
use crate::proposals::Proposals;
use crate::revisions::{Review, Revisions};
use crate::team::Teams;
use crate::workflows::Workflows;

/// Sets up this machine's agents, and writes skills into their folders.
#[derive(Clone)]
pub struct Installs {
    owner: Permit,
    store: Arc<Store>,
    catalog: LiveCatalog,
    data_dir: PathBuf,
    loading: Loading,
    workflows: Workflows,
    revisions: Revisions,
    proposals: Proposals,
    review: Review,
    organizer: Organizer,
    imports: Imports,
    agent_skills: AgentSkillsCache,
    teams: Teams,
    asked: Arc<teams::Asked>,
}

impl Installs {
    pub(crate) fn new(
        core: &Core,
        owner: &Permit,
        (loading, workflows, revisions, proposals): (Loading, Workflows, Revisions, Proposals),
        review: Review,
        imports: Imports,
        agent_skills: AgentSkillsCache,
    ) -> Self {
        Self {
            owner: owner.clone(),
            store: core.store.clone(),
            catalog: core.catalog.clone(),
            data_dir: core.config.data_dir.clone(),
            loading,
            workflows,
            revisions,
            proposals,
            review,
            organizer: Organizer::new(core, owner),
            imports,
            agent_skills,
            teams: core.config.teams.clone(),
            asked: Arc::default(),
        }
    }

    /// Makes an agent on this machine start this library, or undoes that.
    pub async fn connect(&self, machine: &Machine, request: &ConnectRequest) -> Result<ConnectReport> {
        let &ConnectRequest { agent, dry_run, .. } = request;
        Agent::named(agent.as_str())?;
        self.check_profile(&request.profile).await?;
        let steps = Ledger::open(machine, dry_run)?.connect(machine, &self.launch()?, request).await?;
        let notes =
            if request.undo || dry_run { Vec::new() } else { self.notes_after_connecting(machine, agent).await? };
        Ok(ConnectReport { agent, dry_run, steps, notes })
    }

    /// Gives a name to a folder of skills that Skilltree does not know. `project` is its folder within any project.
    pub fn add_agent(&self, machine: &Machine, agent: Agent, global: &Path, project: Option<&Path>) -> Result<()> {
        machine.add_agent(agent, &skilltree_bundle::expand_home(global), project)
    }

    pub fn remove_agent(&self, machine: &Machine, agent: Agent) -> Result<()> {
        machine.remove_agent(agent)
    }

    async fn check_profile(&self, choice: &ProfileChoice) -> Result<()> {
        match choice {
            ProfileChoice::Use(profile) => self.store.rules_of(profile).await.map(drop),
            ProfileChoice::Keep | ProfileChoice::Drop => Ok(()),
        }
    }

    fn launch(&self) -> Result<Launch> {
        let server = self.teams.chosen.as_ref().map(|team| team.address().to_owned());
        Ok(Launch::new(&self.data_dir)?.with_secrets(&JEV_VARIABLES).with_server(server))
    }
}

fn sync_command(launch: &Launch, place: &Place, flags: &[&str]) -> String {
    let project = place.project.as_ref().map(|project| project.to_string_lossy());
    let project = project.iter().flat_map(|project| ["--project", project]);
    launch.typed(&["sync"].into_iter().chain(flags.iter().copied()).chain(project).collect::<Vec<_>>())
}
