//! Setting agents up, and installing skills in their folders.

mod choice;
mod generate;
mod plan;
mod sync;

pub use skilltree_agents::{Launch, Place, http_recipes, stdio_recipes};
use skilltree_agents::{Ledger, setup_state};
use skilltree_model::{
    Agent, AgentOverview, AgentStatus, ConnectReport, ConnectRequest, Result, SyncRequest, SyncedPlace,
};

pub use self::generate::GenerateRequest;
use crate::{Caller, Library, Machine, blocking};

impl Library {
    /// Notes that a client is connected. Called when it starts, not for each tool call.
    pub async fn note_client(&self, caller: &Caller) -> Result<()> {
        Ok(self.store().note_client(&caller.name, caller.channel).await?)
    }

    /// Makes an agent on this machine start this library, or undoes that.
    pub async fn connect(&self, caller: &Caller, machine: &Machine, request: &ConnectRequest) -> Result<ConnectReport> {
        caller.require_owner("set an agent up")?;
        if let Some(profile) = &request.profile {
            self.profile(caller, profile).await?;
        }
        skilltree_agents::connect(machine, &self.launch()?, request).await
    }

    /// Each agent's set-up, the synced folders and the clients. Nothing is written.
    pub async fn agent_overview(&self, caller: &Caller, machine: &Machine) -> Result<AgentOverview> {
        caller.require_owner("see this machine's agents")?;
        let (launch, own_machine) = (self.launch()?, machine.clone());
        let status = move |&agent: &Agent| AgentStatus {
            agent,
            command: launch.typed(&["connect", agent.as_str()]),
            setup: setup_state(&own_machine, &launch, agent),
        };
        let agents = blocking(move || Agent::ALL.iter().map(status).collect()).await;
        Ok(AgentOverview { agents, places: self.synced_places(machine).await?, clients: self.store().clients().await? })
    }

    async fn synced_places(&self, machine: &Machine) -> Result<Vec<SyncedPlace>> {
        // A ledger that cannot be read shows as the failure of the global place.
        let projects = Ledger::read(machine).map(|ledger| ledger.projects()).unwrap_or_default();
        let mut places = vec![Place::global(machine)];
        places.extend(projects.iter().filter_map(|project| Place::project(machine, project).ok()));
        places.retain(|place| place.lock_file().exists());
        let mut synced = Vec::new();
        for place in places {
            let copies = self.check_sync(&place, &SyncRequest::default()).await.map(|report| report.copies);
            let project = place.project.as_ref().map(|project| project.display().to_string());
            synced.push(SyncedPlace { project, command: sync_command(&self.launch()?, &place, &[]), copies });
        }
        Ok(synced)
    }

    fn launch(&self) -> Result<Launch> {
        Launch::new(&self.0.data_dir)
    }
}

fn sync_command(launch: &Launch, place: &Place, flags: &[&str]) -> String {
    let project = place.project.as_ref().map(|project| project.to_string_lossy());
    let project = project.iter().flat_map(|project| ["--project", project]);
    launch.typed(&["sync"].into_iter().chain(flags.iter().copied()).chain(project).collect::<Vec<_>>())
}
