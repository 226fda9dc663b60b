//! Every agent that Skilltree can install skills for, and its folders: those of `agents.tsv`, and those that the user
//! has named.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use skilltree_model::{Agent, AgentFolders, Error, Result};

use crate::files::{self, Readers, below};
use crate::machine::Machine;

const TABLE: &str = include_str!("agents.tsv");
const VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
struct OwnAgents {
    agents: BTreeMap<Agent, OwnFolders>,
}

#[derive(Serialize, Deserialize)]
struct OwnFolders {
    global: PathBuf,
    project: Option<PathBuf>,
}

impl Machine {
    /// Those of the table, in order of name, and then the user's own.
    pub fn directory(&self) -> Result<Vec<AgentFolders>> {
        let own = self.own_agents()?.agents.into_iter().map(|(agent, OwnFolders { global, project })| AgentFolders {
            agent,
            label: agent.to_string(),
            project,
            global: Some(global),
            found: true,
            is_own: true,
        });
        Ok(self.built_in_agents().chain(own).collect())
    }

    /// Those on this machine that Skilltree cannot set up.
    pub fn other_agents(&self) -> Vec<AgentFolders> {
        let agents = self.directory().unwrap_or_else(|_| self.built_in_agents().collect());
        agents.into_iter().filter(|it| it.found && !it.agent.can_be_set_up()).collect()
    }

    pub(crate) fn built_in_agents(&self) -> impl Iterator<Item = AgentFolders> {
        TABLE.lines().filter_map(|line| self.row(line))
    }

    pub(crate) fn folders_of(&self, agent: Agent) -> Result<AgentFolders> {
        let line = TABLE.lines().find(|line| line.split('\t').next() == Some(agent.as_str()));
        if let Some(folders) = line.and_then(|line| self.row(line)) {
            return Ok(folders);
        }
        self.directory()?.into_iter().find(|it| it.agent == agent).ok_or_else(|| {
            let hint = "`skilltree agents --all` lists those that are known, and `skilltree agents add` names another";
            Error::not_found(format!("agent `{agent}`"), hint)
        })
    }

    /// Gives a name to a folder of skills that the table lacks. `project` is its folder within any project.
    pub fn add_agent(&self, agent: Agent, global: &Path, project: Option<&Path>) -> Result<()> {
        if !matches!(agent, Agent::Other(_)) || self.folders_of(agent).is_ok() {
            return Err(Error::invalid(format!("there is an agent `{agent}` already"), "choose another name"));
        }
        let is_inside = |path: &Path| path.components().all(|part| matches!(part, Component::Normal(_)));
        if project.is_some_and(|path| !is_inside(path) || !path.ends_with("skills")) {
            let cause = "the folder in a project must be a relative path that ends in `skills`";
            return Err(Error::invalid(cause, "give one such as `.my-agent/skills`"));
        }
        let global = std::path::absolute(global).map_err(|cause| Error::file(global, cause))?;
        let mut own = self.own_agents()?;
        own.agents.insert(agent, OwnFolders { global, project: project.map(Path::to_owned) });
        files::write_versioned(&self.own_agents_file(), VERSION, &own, Readers::Everyone)
    }

    /// Its folder, and what was installed there, stay.
    pub fn remove_agent(&self, agent: Agent) -> Result<()> {
        let mut own = self.own_agents()?;
        let unknown = || Error::not_found(format!("agent `{agent}` of your own"), "`skilltree agents` lists them");
        own.agents.remove(&agent).ok_or_else(unknown)?;
        files::write_versioned(&self.own_agents_file(), VERSION, &own, Readers::Everyone)
    }

    fn own_agents(&self) -> Result<OwnAgents> {
        Ok(files::read_versioned(&self.own_agents_file(), VERSION, "fix it, or delete it")?.unwrap_or_default())
    }

    fn own_agents_file(&self) -> PathBuf {
        below(&self.config(), "skilltree/agents.json")
    }

    /// None for a comment.
    fn row(&self, line: &str) -> Option<AgentFolders> {
        let [name, label, project, global, sign] = line.split('\t').collect::<Vec<_>>().try_into().ok()?;
        Some(AgentFolders {
            agent: Agent::any(name).ok()?,
            label: label.to_owned(),
            project: Some(project.into()),
            global: self.expand(global),
            found: self.expand(sign).is_some_and(|sign| sign.is_dir()),
            is_own: false,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_table_is_read() {
        let agents = Machine::at(Path::new("/home")).directory().unwrap();
        let rows: Vec<_> = TABLE.lines().filter(|line| !line.starts_with('#')).collect();
        assert_eq!((agents.len(), rows.len()), (79, 79));
        for (folders, row) in agents.iter().zip(rows) {
            assert!(row.starts_with(&format!("{}\t", folders.agent)), "{row}");
            assert_eq!(folders.global.is_none(), row.split('\t').nth(3) == Some("-"), "{row}");
        }
    }
}
