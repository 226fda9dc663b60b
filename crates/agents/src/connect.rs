//! Connects an agent, and undoes that. Every file is read, and may be refused, before any is written.

use std::path::Path;

use serde_json::Value;
use skilltree_model::{Agent, ConnectRequest, Error, Name, ProfileChoice, Result, SetupPart, SetupState, SetupStep};

use crate::edits::{Edits, Setting, read_setting};
use crate::launch::Launch;
use crate::ledger::Ledger;
use crate::listing::{AgentList, Shown};
use crate::machine::Machine;
use crate::{hiding, hook, permission, server};

/// How an agent's configuration stands to this library, whoever wrote it.
#[derive(Clone, Debug)]
pub struct Connection {
    pub state: SetupState,
    pub profile: Option<Name>,
    /// The server that its entry names, if it names one and does not start a library itself.
    pub url: Option<String>,
    /// The team's server whose skills it gets too.
    pub server: Option<String>,
    pub is_permitted: bool,
    pub hook_awaits_review: bool,
}

/// Which parts of an agent's set-up to take back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Undo {
    Everything,
    Hook,
    /// What `setup` added, and every skill that was put on demand.
    Setup,
}

impl Ledger {
    pub async fn connect(
        &mut self,
        machine: &Machine,
        launch: &Launch,
        request: &ConnectRequest,
    ) -> Result<Vec<SetupStep>> {
        let ConnectRequest { agent, profile, hook, .. } = request;
        if *hook && hook::setting(machine, *agent).is_none() {
            let cause = "only Claude Code, Codex and Gemini CLI take the prompt hook";
            return Err(Error::invalid(cause, "leave out `--hook`"));
        }
        if request.undo {
            return self.disconnect(machine, *agent, if *hook { Undo::Hook } else { Undo::Everything }).await;
        }
        let mut steps = self.edit(*agent, false, |edits| add_parts(edits, machine, launch, profile, *hook))?;
        steps.extend(self.join(machine, launch, *agent).await?);
        Ok(steps)
    }

    /// Connects an agent with the hook, and gives its skills the places in its list that `shown` says.
    pub async fn set_up(
        &mut self,
        machine: &Machine,
        launch: &Launch,
        profile: &ProfileChoice,
        list: &AgentList,
        shown: &[Shown],
    ) -> Result<Vec<SetupStep>> {
        let mut steps = self.edit(list.agent, true, |edits| {
            add_parts(edits, machine, launch, profile, true)?;
            hiding::apply(edits, machine, list, shown)
        })?;
        steps.extend(self.join(machine, launch, list.agent).await?);
        Ok(steps)
    }

    /// It needs no library, so it works when that is gone or damaged.
    pub async fn disconnect(&mut self, machine: &Machine, agent: Agent, undo: Undo) -> Result<Vec<SetupStep>> {
        let goes = |ledger: &Ledger, (file, _): &Setting, part| match (undo, ledger.written(file, agent, part)) {
            (Undo::Hook, _) => part == SetupPart::Hook,
            (Undo::Everything, written) => written.is_some() || part == SetupPart::Server,
            (Undo::Setup, written) => written.is_some_and(|it| it.by_setup || part == SetupPart::OnDemand),
        };
        let server = server::setting(machine, agent);
        let leaves = goes(self, &server, SetupPart::Server);
        let permissions = permission::wanted(machine, agent, &[]).into_iter().map(|(setting, _)| setting);
        // Skills come back first, so that none is out of reach if a later file cannot be written.
        let hidden = hiding::settings(machine, agent).map(|setting| (setting, SetupPart::OnDemand));
        let hidden = hidden.chain(hook::start_setting(machine, agent).map(|setting| (setting, SetupPart::StartHook)));
        let plain: Vec<_> = hidden.chain(permissions.map(|setting| (setting, SetupPart::Permission))).collect();
        let mut steps = self.edit(agent, false, |edits| {
            let ledger = edits.ledger;
            for (setting, part) in plain.iter().filter(|(setting, part)| goes(ledger, setting, *part)) {
                edits.set(setting, *part, &Value::Null)?;
            }
            if let Some(setting) =
                hook::setting(machine, agent).filter(|setting| goes(ledger, setting, SetupPart::Hook))
            {
                hook::remove(edits, &setting)?;
            }
            if leaves { server::disconnect(edits, &server) } else { Ok(()) }
        })?;
        if undo != Undo::Hook {
            self.choices.remove(&agent);
        }
        if leaves {
            steps.extend(self.place_bootstrap(machine, agent, false).await?);
        }
        self.remove_empty_folders();
        self.save().map(|()| steps)
    }

    async fn join(&mut self, machine: &Machine, launch: &Launch, agent: Agent) -> Result<Vec<SetupStep>> {
        if self.is_locked() {
            // Gemini CLI passes over a permitted folder that does not exist when it starts.
            let Connection { profile, server, .. } = connection(machine, launch, agent);
            launch
                .keeping_server(server.as_deref())
                .loaded_folders(profile.as_ref())
                .iter()
                .try_for_each(|it| it.create())?;
        }
        self.place_bootstrap(machine, agent, true).await
    }
}

fn add_parts(
    edits: &mut Edits<'_>,
    machine: &Machine,
    launch: &Launch,
    choice: &ProfileChoice,
    hook: bool,
) -> Result<()> {
    if edits.ledger.is_locked() {
        launch.provide_program()?;
    }
    let agent = edits.agent;
    let servers = server::setting(machine, agent);
    let launch = &launch.keeping_server(server::server_in(&edits.get(&servers)?[server::NAME]));
    let profile = server::connect(edits, &servers, launch, choice)?;
    let loaded = launch.loaded_folders(profile.as_ref());
    for (setting, wanted) in permission::wanted(machine, agent, &loaded.iter().map(|it| it.root()).collect::<Vec<_>>())
    {
        edits.set(&setting, SetupPart::Permission, &wanted)?;
    }
    hook::set_start_hook(edits, machine, launch)?;
    // A hook from before must follow the server to a new program, library or profile.
    let has_hook = |(file, _): &Setting| {
        edits.ledger.written(file, agent, SetupPart::Hook).is_some() && hook::program(machine, agent).is_some()
    };
    match hook::setting(machine, agent).filter(|setting| hook || has_hook(setting)) {
        Some(setting) => hook::add(edits, &setting, launch, profile.as_ref()),
        None => Ok(()),
    }
}

pub fn connection(machine: &Machine, launch: &Launch, agent: Agent) -> Connection {
    let entry = read_setting(&server::setting(machine, agent)).map(|servers| servers[server::NAME].clone());
    let (hook, launch) =
        (hook::program(machine, agent), &launch.keeping_server(entry.as_ref().ok().and_then(server::server_in)));
    let is_gone = |program: &&str| Path::new(program).is_absolute() && !Path::new(program).is_file();
    let state = match &entry {
        Err(error) => SetupState::Unreadable { reason: error.to_string() },
        Ok(Value::Null) => SetupState::NotSetUp,
        Ok(entry) if !server::starts_library(entry, launch) => SetupState::Elsewhere,
        Ok(entry) if entry["enabled"] == false || entry["disabled"] == true => {
            SetupState::Broken { reason: "its `skilltree` server is switched off".to_owned() }
        }
        Ok(entry) => match entry["command"].as_str().into_iter().chain(hook.as_deref()).find(is_gone) {
            Some(program) => SetupState::Broken { reason: format!("it starts {program}, which is gone") },
            None => SetupState::SetUp { hook: hook.is_some() },
        },
    };
    let entry = entry.unwrap_or_default();
    Connection {
        server: launch.server.clone().filter(|_| state.is_connected()),
        state,
        profile: server::profile_in(&entry),
        url: server::url_in(&entry).map(str::to_owned),
        is_permitted: permission::is_given(machine, agent, &entry),
        hook_awaits_review: hook::awaits_review(machine, agent),
    }
}
