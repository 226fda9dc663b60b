//! A disposable library that holds what one folder holds, so that the same code serves it.

use std::path::Path;

use serde::Serialize;
use skilltree_bundle::{Source, expand_home, hash_bytes};
use skilltree_model::{Error, Problem, Result, SkillId};

use super::Imports;
use crate::config::Config;
use crate::core::Visibility;

/// Clients put `mcp__skilltree__` before a tool's name, and models take 64 characters in all.
const TOOL_NAME_CHARS: usize = 48;
const HASH_DIGITS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MirroredSkill {
    pub name: String,
    pub slug: SkillId,
    pub tool: String,
    /// Its folder, or its place in an archive.
    pub path: String,
}

/// What a mirror serves, and what was repaired, renamed or left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Mirrored {
    pub skills: Vec<MirroredSkill>,
    pub problems: Vec<Problem>,
}

impl Config {
    /// The mirror of `root`, kept in `cache`. It knows no other database and no provider.
    pub fn mirroring(root: &Path, cache: &Path) -> Result<Self> {
        let root = expand_home(root);
        let address = Source::Path(root.clone()).address().filter(|_| root.is_dir()).ok_or_else(|| {
            Error::not_found(format!("folder {}", root.display()), "name the folder that holds your skills")
        })?;
        // Each version has its own, so none meets a format that it cannot read.
        let name = hash_bytes(format!("{} {address}", env!("CARGO_PKG_VERSION")).as_bytes());
        let data_dir = cache.join("folders").join(format!("{name:.16}"));
        let data_dir = std::path::absolute(data_dir).map_err(|cause| Error::file(cache, cause))?;
        let nearest = data_dir.ancestors().find_map(|folder| Source::Path(folder.to_owned()).address());
        if nearest.is_some_and(|folder| Path::new(&folder).starts_with(&address)) {
            let cause = format!("the cache {} lies in the folder, to which nothing may be written", cache.display());
            return Err(Error::invalid(
                cause,
                "serve a narrower folder, or set SKILL_TREE_CACHE_DIR to one outside it",
            ));
        }
        Ok(Self { mirrored: Some(address.into()), ..Self::in_folder(data_dir) })
    }
}

impl Imports {
    /// Brings a mirror up to date with its folder.
    pub async fn mirror(&self) -> Result<Mirrored> {
        let problems = self.refresh_mirror().await?.problems;
        let view = self.catalog.browsing(&Visibility::All).await?;
        let skills = view.skills().iter().map(|skill| MirroredSkill {
            name: skill.summary.title.clone(),
            slug: skill.summary.id.clone(),
            tool: tool_name(&skill.summary.id),
            path: skill.origin.clone(),
        });
        Ok(Mirrored { skills: skills.collect(), problems })
    }
}

/// The name of a skill's own tool: its id, unless that is too long. No id has an underscore, so none is taken.
pub fn tool_name(id: &SkillId) -> String {
    if id.as_str().len() <= TOOL_NAME_CHARS {
        return id.to_string();
    }
    let kept = TOOL_NAME_CHARS - HASH_DIGITS - 1;
    format!("{id:.kept$}_{:.HASH_DIGITS$}", hash_bytes(id.as_str().as_bytes()))
}
