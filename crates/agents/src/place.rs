//! Where a sync happens: in the agents' global folders, or in one project's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use skilltree_model::{Agent, AgentFolders, Error, Result};

use crate::files::real_path;
use crate::lock::LOCK_NAME;
use crate::machine::Machine;

#[derive(Clone, Debug)]
pub struct Place {
    pub machine: Machine,
    /// Its real path.
    pub project: Option<PathBuf>,
}

impl Place {
    pub fn global(machine: &Machine) -> Self {
        Self { machine: machine.clone(), project: None }
    }

    pub fn project(machine: &Machine, folder: &Path) -> Result<Self> {
        let real = dunce::canonicalize(folder).map_err(|cause| Error::file(folder, cause))?;
        if !real.is_dir() {
            return Err(Error::file(folder, "a project must be a folder"));
        }
        if real == real_path(&machine.home) {
            return Err(Error::invalid("the home folder is no project", "name no project, to use the global folders"));
        }
        Ok(Self { machine: machine.clone(), project: Some(real) })
    }

    pub fn lock_file(&self) -> PathBuf {
        self.project.clone().unwrap_or_else(|| self.machine.config().join("skilltree")).join(LOCK_NAME)
    }

    /// The real path of the folder in which an agent looks for skills.
    pub fn skills_folder(&self, agent: Agent) -> Result<PathBuf> {
        if agent == Agent::ClaudeDesktop {
            let hint = "`skilltree connect claude-desktop` gives it the library over MCP";
            return Err(Error::invalid("Claude Desktop reads no folder of skills", hint));
        }
        let folder = self.folder_in(&self.machine.folders_of(agent)?).ok_or_else(|| match self.project {
            Some(_) => Error::invalid(format!("`{agent}` has no folder in a project"), "leave out `--project`"),
            None => Error::invalid(format!("`{agent}` has no global folder"), "name a project with `--project DIR`"),
        })?;
        let real = real_path(&folder);
        // A repository's links are a stranger's, as its lock file is.
        if self.project.as_ref().is_some_and(|project| !real.starts_with(project) || !real.ends_with("skills")) {
            let cause =
                format!("{} leads to {}, which is no `skills` folder of the project", folder.display(), real.display());
            return Err(Error::invalid(cause, "replace the link with a folder; nothing was changed"));
        }
        Ok(real)
    }

    fn folder_in(&self, folders: &AgentFolders) -> Option<PathBuf> {
        match &self.project {
            Some(project) => Some(project.join(folders.project.as_ref()?)),
            None => folders.global.clone(),
        }
    }

    /// The agent whose folder gets this one's copy of a skill that all of `agents` are to have.
    ///
    /// Gemini CLI reads Codex's folder too, and warns at each start of a name that is in both.
    pub fn host_among(&self, agent: Agent, agents: &BTreeSet<Agent>) -> Agent {
        let reads_codex = agent == Agent::Gemini && self.machine.gemini_home() == self.machine.home;
        if reads_codex && agents.contains(&Agent::Codex) { Agent::Codex } else { agent }
    }

    /// The agents that have been used on this machine; else the two whose folders reach most others too.
    pub fn usual_agents(&self) -> Vec<Agent> {
        let mut used = self.machine.agents();
        used.retain(|agent| *agent != Agent::ClaudeDesktop);
        used.extend(self.machine.other_agents().iter().filter(|it| self.folder_in(it).is_some()).map(|it| it.agent));
        if used.is_empty() { vec![Agent::ClaudeCode, Agent::Codex] } else { used }
    }
}
