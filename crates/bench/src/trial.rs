//! One library of one size, in a temporary folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::corpus::Corpus;

const SAMPLE: usize = 300;

pub struct Trial<'a> {
    pub corpus: &'a Corpus,
    pub uses_model: bool,
    binary: &'a Path,
    cache: &'a Path,
    folder: TempDir,
    names: Vec<String>,
}

impl<'a> Trial<'a> {
    pub fn prepare(
        binary: &'a Path,
        cache: &'a Path,
        corpus: &'a Corpus,
        size: usize,
        uses_model: bool,
    ) -> Result<Self> {
        let mut trial = Self { corpus, uses_model, binary, cache, folder: tempfile::tempdir()?, names: Vec::new() };
        trial.names = corpus.write(&trial.skills(), size)?;
        Ok(trial)
    }

    pub fn size(&self) -> usize {
        self.names.len()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn peers_home(&self) -> PathBuf {
        self.path("peers")
    }

    /// One peer looks nowhere else.
    pub fn skills(&self) -> PathBuf {
        self.peers_home().join(".claude/skills")
    }

    /// Ids from all over the library.
    pub fn sample(&self) -> impl Iterator<Item = &str> {
        self.names.iter().step_by(self.size().div_ceil(SAMPLE)).map(String::as_str)
    }

    /// Distinct searches, each the last two words of a skill's name.
    pub fn keywords(&self) -> BTreeSet<String> {
        self.sample().map(|name| name.rsplit('-').take(2).collect::<Vec<_>>().join(" ")).collect()
    }

    /// Skilltree with its default settings, in this trial's own home.
    pub fn skilltree(&self) -> Command {
        let mut command = Command::new(self.binary);
        let is_setting =
            |name: &str| ["SKILL_TREE_", "TYPESAFE_", "XDG_", "JEV_"].iter().any(|it| name.starts_with(it));
        command.env_clear().envs(std::env::vars().filter(|(name, _)| !is_setting(name)));
        command.current_dir(self.folder.path()).env("HOME", self.path("home"));
        command.env("SKILL_TREE_DATA_DIR", self.path("data")).env("SKILL_TREE_CACHE_DIR", self.cache);
        command.envs((!self.uses_model).then_some(("SKILL_TREE_MODEL", "off")));
        command
    }
}
