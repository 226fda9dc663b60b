//! Whether this machine's agents can start the library, and have the skills that were synced for them.

use std::path::Path;

use skilltree_model::{AgentStatus, SetupState, SyncedPlace, count_of};

use super::Diagnosis;
use crate::{Caller, Library, Machine};

const CHECK: &str = "agents";

impl Library {
    pub(super) async fn diagnose_agents(&self, machine: &Machine) -> Vec<Diagnosis> {
        let overview = match self.agent_overview(&Caller::owner(), machine).await {
            Ok(overview) => overview,
            Err(error) => return vec![Diagnosis::failure(CHECK, &error)],
        };
        let mut found: Vec<_> = overview.agents.iter().filter_map(|status| diagnose_agent(status, machine)).collect();
        if found.is_empty() {
            found.push(Diagnosis::ok(CHECK, "none is set up on this machine; `skilltree connect AGENT` does that"));
        }
        found.extend(overview.places.iter().map(diagnose_place));
        found
    }
}

fn diagnose_agent(AgentStatus { agent, command, setup }: &AgentStatus, machine: &Machine) -> Option<Diagnosis> {
    let name = agent.label();
    let is_gone = |program: &String| Path::new(program).is_absolute() && !Path::new(program).is_file();
    Some(match setup {
        SetupState::NotSetUp => return None,
        SetupState::SetUp { .. } => match skilltree_agents::configured_program(machine, *agent).filter(is_gone) {
            Some(program) => {
                Diagnosis::fault(CHECK, format!("{name} starts {program}, which is gone"), format!("run `{command}`"))
            }
            None => Diagnosis::ok(CHECK, format!("{name} starts this library")),
        },
        SetupState::Elsewhere => Diagnosis::warning(
            CHECK,
            format!("{name} uses another library"),
            format!("if it should use this one, run `{command}`"),
        ),
        SetupState::Unreadable { reason } => Diagnosis::warning(
            CHECK,
            format!("{name}'s configuration cannot be read: {reason}"),
            format!("mend that file, then run `{command}`"),
        ),
    })
}

fn diagnose_place(SyncedPlace { project, command, copies }: &SyncedPlace) -> Diagnosis {
    const CHECK: &str = "sync";
    let place = project.as_deref().unwrap_or("the agents' global folders");
    match copies.as_ref().map(|copies| copies.iter().filter(|copy| copy.state.is_drift()).count()) {
        Ok(0) => Diagnosis::ok(CHECK, format!("{place}: as the lock file says")),
        Ok(drifted) => Diagnosis::warning(
            CHECK,
            format!("{place}: {} not as the lock file says", count_of(drifted, "folder")),
            format!("run `{command}`"),
        ),
        Err(error) => Diagnosis::warning(CHECK, format!("{place}: {error}"), error.hint()),
    }
}
