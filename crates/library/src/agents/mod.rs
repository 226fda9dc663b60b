//! Setting agents up, handing skills to them, and installing skills in their folders.

mod choice;
mod following;
mod generate;
mod install;
mod lists;
mod loading;
mod plan;
mod setup;
mod status;
mod suggesting;
mod supply;
mod sync;

use skilltree_agents::Ledger;
pub use skilltree_agents::{Launch, Place, http_recipes, stdio_recipes};
use skilltree_model::{ConnectReport, ConnectRequest, ProfileChoice, Result};

pub use self::generate::GenerateRequest;
pub use self::loading::ArchiveLink;
pub use self::setup::undo_setup;
use crate::{Caller, JEV_VARIABLES, Library, Machine};

impl Library {
    /// Notes that a client is connected. Called when it starts, not for each tool call.
    pub async fn note_client(&self, caller: &Caller) -> Result<()> {
        Ok(self.store().in_passing(self.store().note_client(&caller.name, caller.channel)).await?)
    }

    /// Makes an agent on this machine start this library, or undoes that.
    pub async fn connect(&self, caller: &Caller, machine: &Machine, request: &ConnectRequest) -> Result<ConnectReport> {
        caller.require_owner("set an agent up")?;
        let &ConnectRequest { agent, dry_run, .. } = request;
        self.check_profile(caller, &request.profile).await?;
        let steps = Ledger::open(machine, dry_run)?.connect(machine, &self.launch()?, request).await?;
        let notes =
            if request.undo || dry_run { Vec::new() } else { self.notes_after_connecting(machine, agent).await? };
        Ok(ConnectReport { agent, dry_run, steps, notes })
    }

    async fn check_profile(&self, caller: &Caller, choice: &ProfileChoice) -> Result<()> {
        match choice {
            ProfileChoice::Use(profile) => self.profile(caller, profile).await.map(drop),
            ProfileChoice::Keep | ProfileChoice::Drop => Ok(()),
        }
    }

    fn launch(&self) -> Result<Launch> {
        Ok(Launch::new(&self.0.data_dir)?.with_secrets(&JEV_VARIABLES))
    }
}

fn sync_command(launch: &Launch, place: &Place, flags: &[&str]) -> String {
    let project = place.project.as_ref().map(|project| project.to_string_lossy());
    let project = project.iter().flat_map(|project| ["--project", project]);
    launch.typed(&["sync"].into_iter().chain(flags.iter().copied()).chain(project).collect::<Vec<_>>())
}
