//! A folder that Claude Code, Codex and `skills` read as a plugin marketplace.
//!
//! It is often a Git repository with other files in it, so a record says what Skilltree wrote.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skilltree_bundle::package::{Batch, Staged, clear_leftovers, executables, remove};
use skilltree_bundle::{hash_bytes, revision_id};
use skilltree_model::{BundlePath, ContentHash, Error, FileInfo, Name, Problem, Result, RevisionId, SkillId};

use crate::files::{self, Readers};

const RECORD: &str = ".claude-plugin/skilltree.json";
const CATALOG: &str = ".claude-plugin/marketplace.json";
const VERSION: u64 = 1;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Record {
    catalog: Option<ContentHash>,
    plugins: BTreeMap<Name, Plugin>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Plugin {
    /// Agents fetch a plugin again only when its version changes.
    release: u32,
    manifest: Option<ContentHash>,
    skills: BTreeMap<SkillId, Written>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Written {
    revision: RevisionId,
    executables: Vec<BundlePath>,
}

/// One update of a marketplace: every skill is put, and then it is finished.
pub struct Marketplace {
    root: PathBuf,
    before: Record,
    after: Record,
    batch: Batch,
    /// The plugins whose folders have been cleared of what an interrupted export left.
    cleared: BTreeSet<Name>,
    staged: Vec<(Staged, Name, SkillId, Written)>,
    problems: Vec<Problem>,
}

impl Marketplace {
    /// `skills` is about how many will be put.
    pub fn open(root: &Path, skills: usize) -> Result<Self> {
        let before: Record =
            files::read_versioned(&root.join(RECORD), VERSION, "export to a new folder")?.unwrap_or_default();
        if before.catalog.is_none() && root.join(CATALOG).exists() {
            let cause = format!("{} is a marketplace that Skilltree did not write", root.display());
            return Err(Error::invalid(cause, "choose another folder; nothing was changed"));
        }
        let (after, cleared, staged, problems) = Default::default();
        Ok(Self { root: root.to_owned(), before, after, batch: Batch::of(skills), cleared, staged, problems })
    }

    /// Prepares one skill of a plugin, unless someone else wrote or edited its folder.
    pub async fn put(
        &mut self,
        plugin: &Name,
        name: &SkillId,
        files: &[FileInfo],
        read: impl AsyncFn(&FileInfo, u64) -> Result<Vec<u8>>,
    ) -> Result<()> {
        if self.cleared.insert(plugin.clone()) {
            clear_leftovers(&self.inside(&skills_path(plugin))?);
        }
        let (folder, revision) = (self.inside(&skill_path(plugin, name))?, revision_id(files));
        let replaceable = Vec::from_iter(self.earlier(plugin, name).map(|it| it.revision));
        match self.batch.stage(&revision, files, &folder, &replaceable, read).await {
            Ok(staged) => {
                let written = Written { revision, executables: executables(files) };
                self.staged.push((staged, plugin.clone(), name.clone(), written));
                Ok(())
            }
            Err(error) => self.record(plugin, name, Err(error)),
        }
    }

    /// Puts the skills in their places, removes the others, and writes the manifests. Returns what was left as it is.
    pub fn finish(mut self, name: &str, descriptions: &BTreeMap<Name, String>) -> Result<Vec<Problem>> {
        for (staged, plugin, skill, written) in std::mem::take(&mut self.staged) {
            let outcome = self.batch.commit(staged).map(|_| written);
            self.record(&plugin, &skill, outcome)?;
        }
        let mut entries = Vec::new();
        for (plugin, before) in self.before.plugins.clone() {
            self.remove_dropped(&plugin, &before)?;
        }
        for (plugin, description) in descriptions {
            let before = self.before.plugins.get(plugin).cloned().unwrap_or_default();
            let mut after = self.after.plugins.remove(plugin).unwrap_or_default();
            after.release = before.release + u32::from(after.skills != before.skills);
            let version = format!("1.0.{}", after.release);
            let manifest =
                json!({ "name": plugin, "version": version, "description": description, "author": { "name": name } });
            after.manifest = self.replace(&manifest_path(plugin), before.manifest, Some(&manifest))?;
            self.after.plugins.insert(plugin.clone(), after);
            entries
                .push(json!({ "name": plugin, "source": format!("./plugins/{plugin}"), "description": description }));
        }
        let description = "Skills from a Skilltree library.";
        let catalog = json!({ "name": name, "owner": { "name": name }, "metadata": { "description": description }, "plugins": entries });
        self.after.catalog = self.replace(CATALOG, self.before.catalog.clone(), Some(&catalog))?;
        files::write_versioned(&self.inside(RECORD)?, VERSION, &self.after, Readers::Everyone)?;
        Ok(self.problems)
    }

    fn earlier(&self, plugin: &Name, name: &SkillId) -> Option<Written> {
        self.before.plugins.get(plugin)?.skills.get(name).cloned()
    }

    /// A folder that is not ours to replace keeps its earlier record.
    fn record(&mut self, plugin: &Name, name: &SkillId, outcome: Result<Written>) -> Result<()> {
        let written = match outcome {
            Ok(written) => Some(written),
            Err(Error::Invalid { .. }) => {
                self.note_foreign(skill_path(plugin, name));
                self.earlier(plugin, name)
            }
            Err(error) => return Err(error),
        };
        self.after.plugins.entry(plugin.clone()).or_default().skills.extend(written.map(|it| (name.clone(), it)));
        Ok(())
    }

    fn remove_dropped(&mut self, plugin: &Name, before: &Plugin) -> Result<()> {
        let kept = self.after.plugins.get(plugin).cloned();
        for (name, written) in &before.skills {
            let path = skill_path(plugin, name);
            let (folder, is_kept) = (self.inside(&path)?, kept.as_ref().is_some_and(|it| it.skills.contains_key(name)));
            if !is_kept && folder.exists() && remove(&folder, &written.revision, &written.executables).is_err() {
                self.note_foreign(path);
            }
        }
        if kept.is_none() {
            let manifest = self.replace(&manifest_path(plugin), before.manifest.clone(), None)?;
            // Its number goes on, should the plugin come back.
            self.after
                .plugins
                .insert(plugin.clone(), Plugin { release: before.release, manifest, ..Plugin::default() });
            for folder in ["/skills", "/.claude-plugin", ""] {
                fs::remove_dir(self.root.join(format!("plugins/{plugin}{folder}"))).ok();
            }
        }
        Ok(())
    }

    /// Writes or deletes a file that is absent or still as `written`. Returns the hash to keep in the record.
    fn replace(
        &mut self,
        path: &str,
        written: Option<ContentHash>,
        new: Option<&Value>,
    ) -> Result<Option<ContentHash>> {
        let (file, new) = (self.inside(path)?, new.map(|new| format!("{new:#}\n")));
        // Git may have changed its line ends.
        let hash = |text: &String| hash_bytes(text.replace("\r\n", "\n").as_bytes());
        let (there, wanted) = (files::read(&file)?.as_ref().map(hash), new.as_ref().map(hash));
        match new {
            _ if there == wanted => {}
            _ if there.is_some() && there != written => {
                self.note_foreign(path.to_owned());
                return Ok(written);
            }
            Some(text) => files::write(&file, &text, Readers::Everyone)?,
            None => fs::remove_file(&file).map_err(|cause| Error::file(&file, cause))?,
        }
        Ok(wanted)
    }

    /// Others commit to the folder too, and a link of theirs must not lead a write out of it.
    fn inside(&self, path: &str) -> Result<PathBuf> {
        let file = self.root.join(path);
        match file.ancestors().take_while(|it| *it != self.root).find(|it| it.is_symlink()) {
            Some(link) => Err(Error::invalid(format!("{} is a link", link.display()), "remove it, and export again")),
            None => Ok(file),
        }
    }

    fn note_foreign(&mut self, path: String) {
        let message = "someone else wrote or edited it, so it was left as it is".to_owned();
        self.problems.push(Problem { path, message });
    }
}

fn skills_path(plugin: &Name) -> String {
    format!("plugins/{plugin}/skills")
}

fn skill_path(plugin: &Name, name: &SkillId) -> String {
    format!("{}/{name}", skills_path(plugin))
}

fn manifest_path(plugin: &Name) -> String {
    format!("plugins/{plugin}/.claude-plugin/plugin.json")
}
