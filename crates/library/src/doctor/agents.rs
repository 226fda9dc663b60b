//! Whether this machine's agents can start the library, and have the skills that were synced for them.

use skilltree_agents::Machine;
use skilltree_model::{AgentStatus, SetupState, SyncedPlace, count_of};

use super::{Diagnosis, Doctor};

const CHECK: &str = "agents";

impl Doctor<'_> {
    pub(super) async fn diagnose_agents(&self, machine: &Machine) -> Vec<Diagnosis> {
        let overview = match async { self.owner.host()?.installs.agent_overview(machine, &[]).await }.await {
            Ok(overview) => overview,
            Err(error) => return vec![Diagnosis::failure(CHECK, &error)],
        };
        let mut found: Vec<_> = overview.agents.iter().flat_map(diagnose_agent).collect();
        if found.is_empty() {
            found.push(Diagnosis::ok(CHECK, "none is set up on this machine; `skilltree setup` does that"));
        }
        found.extend(overview.places.iter().map(diagnose_place));
        found
    }
}

fn diagnose_agent(status: &AgentStatus) -> Vec<Diagnosis> {
    let (name, command) = (status.agent.label(), &status.command);
    let connection = match &status.setup {
        SetupState::NotSetUp => None,
        SetupState::SetUp { .. } | SetupState::OverHttp => {
            let profile = status.profile.as_ref().map(|profile| format!(" as `{profile}`")).unwrap_or_default();
            let cost = status.context.map(|it| format!(", in about {} of context", count_of(it.total_bytes(), "byte")));
            let message = format!("{name} starts this library{profile}: {}{}", status.skills, cost.unwrap_or_default());
            Some(Diagnosis::ok(CHECK, message))
        }
        SetupState::Broken { reason } => Some(Diagnosis::fault(
            CHECK,
            format!("{name} cannot use this library: {reason}"),
            format!("run `{command}`"),
        )),
        SetupState::Elsewhere => Some(Diagnosis::warning(
            CHECK,
            format!("{name} uses another library"),
            format!("if it should use this one, run `{command}`"),
        )),
        SetupState::Unreadable { reason } => Some(Diagnosis::warning(
            CHECK,
            format!("{name}'s configuration cannot be read: {reason}"),
            format!("fix that file, then run `{command}`"),
        )),
    };
    connection
        .into_iter()
        .chain(status.warnings.iter().map(|it| Diagnosis::warning(CHECK, &it.message, &it.hint)))
        .collect()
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
