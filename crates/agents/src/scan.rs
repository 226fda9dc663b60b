//! Lists the skills and commands that agents already have.

use skilltree_bundle::Network;
use std::collections::HashMap;
use std::path::Path;

use skilltree_bundle::hash_bytes;
use skilltree_model::{Problem, Scan, ScannedSkill};

use crate::bootstrap::BOOTSTRAP_NAME;
use crate::folders::AgentFolder;
use crate::ledger::Ledger;
use crate::machine::Machine;
use crate::upstream::Upstreams;

/// Codex keeps its own built-in skills here.
pub const BUILT_IN: &str = ".system";

/// An agent's folder, and what in it is not this folder's to import.
#[derive(Clone, Debug)]
pub struct ScannedFolder {
    pub folder: AgentFolder,
    /// Its real path, as its skills give it.
    pub root: String,
    /// Built-in skills, Skilltree's own copies, and links to skills that an earlier folder has.
    pub skipped: Vec<String>,
}

/// Gives one entry for each real path. A skill that a project merely links to stays global.
pub fn scan(machine: &Machine, project: Option<&Path>) -> (Scan, Vec<ScannedFolder>) {
    let (mut scan, mut folders) = (Scan::default(), Vec::new());
    let mut positions: HashMap<String, usize> = HashMap::new();
    let ledger = Ledger::read(machine).unwrap_or_else(|error| {
        scan.problems.push(Problem::new(&machine.ledger_file(), error.with_hint()));
        Ledger::default()
    });
    for folder in machine.folders(project) {
        let found = match folder.source().discover(&Network::default()) {
            Ok(found) => found,
            Err(error) => {
                scan.problems.push(Problem::new(&folder.path, error.with_hint()));
                continue;
            }
        };
        // That an agent has no skills is no problem.
        scan.problems.extend(found.problems.into_iter().filter(|problem| problem.path != found.root));
        // One agent's whole folder may be a link to another's.
        let is_new = !folders.iter().any(|earlier: &ScannedFolder| earlier.root == found.root);
        let mut upstreams = if is_new { Upstreams::in_agent_folder(machine, &folder) } else { Upstreams::default() };
        scan.problems.append(&mut upstreams.problems);
        let built_in = Path::new(&found.root).join(BUILT_IN);
        let mut skipped = vec![built_in.display().to_string()];
        // Should `connect` put its skill here later, an update of this folder must not bring that in.
        let bootstrap = Path::new(&found.root).join(BOOTSTRAP_NAME);
        if !bootstrap.exists() {
            skipped.push(bootstrap.display().to_string());
        }
        for location in found.skills {
            let path = location.origin();
            if ledger.wrote(Path::new(&path)) {
                skipped.push(path);
            } else if let Some(&position) = positions.get(&path) {
                let agents = &mut scan.skills[position].agents;
                if !agents.contains(&folder.agent) {
                    agents.push(folder.agent.clone());
                }
                skipped.push(path);
            } else if !Path::new(&path).starts_with(&built_in) {
                let Ok((name, header)) = location.glance().map_err(|problem| scan.problems.push(problem)) else {
                    continue;
                };
                positions.insert(path.clone(), scan.skills.len());
                scan.skills.push(ScannedSkill {
                    key: format!("k{:.16}", hash_bytes(path.as_bytes())),
                    name,
                    description: header.description,
                    upstream: upstreams.of(Path::new(&path)).and_then(|upstream| upstream.source.address()),
                    path,
                    folder: found.root.clone(),
                    agents: vec![folder.agent.clone()],
                    project: folder.project.as_ref().map(|project| project.display().to_string()),
                    is_command: location.is_command(),
                    imported_as: None,
                });
            }
        }
        if is_new {
            folders.push(ScannedFolder { folder, root: found.root, skipped });
        }
    }
    scan.problems.sort();
    scan.problems.dedup();
    (scan, folders)
}
