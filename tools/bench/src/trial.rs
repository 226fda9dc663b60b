//! One library of one size, in a temporary folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use skilltree_soak::Home;

use crate::corpus::Corpus;

const SAMPLE: usize = 300;
const FOR_DOWNLOADS: [&str; 4] = ["HF_ENDPOINT", "HTTPS_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"];

pub struct Trial<'a> {
    pub corpus: &'a Corpus,
    pub uses_model: bool,
    pub home: Home,
    names: Vec<String>,
}

impl<'a> Trial<'a> {
    pub fn prepare(binary: &Path, cache: &Path, corpus: &'a Corpus, size: usize, uses_model: bool) -> Result<Self> {
        let mut home = Home::new(binary)?;
        home.set("SKILL_TREE_CACHE_DIR", cache);
        home.set("SKILL_TREE_MODEL", if uses_model { "" } else { "off" });
        for name in FOR_DOWNLOADS {
            std::env::var_os(name).into_iter().for_each(|value| home.set(name, value));
        }
        let mut trial = Self { corpus, uses_model, home, names: Vec::new() };
        trial.names = corpus.write(&trial.skills(), size)?;
        Ok(trial)
    }

    pub fn size(&self) -> usize {
        self.names.len()
    }

    pub fn peers_home(&self) -> PathBuf {
        self.home.path("peers")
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
}
