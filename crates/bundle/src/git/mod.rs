//! Finds the skills in a git repository.

mod address;
mod fetch;
mod link;
mod process;
mod scratch;
mod tree;

use std::sync::Arc;

use skilltree_model::{Error, Result, SkillId};

pub use self::address::GitAddress;
use self::address::Wanted;
pub(crate) use self::address::{is_address, without_credentials};
use self::process::Git;
pub(crate) use self::scratch::Scratch;
use crate::archive::{Contents, without_clutter};
use crate::discovery::Discovery;
use crate::layout::{PLUGIN_MANIFESTS, SKILLS_FOLDER, is_within, join, parents};

pub(crate) fn discover(address: &GitAddress, may_prompt: bool) -> Result<Discovery> {
    let scratch = Arc::new(Scratch::new().map_err(|cause| Error::file(&std::env::temp_dir(), cause))?);
    let git = Git::new(address, &scratch, may_prompt)?;
    let mut found = search(&git, &address.wanted)?;
    if let Wanted::Skill(name) = &address.wanted
        && !keep_only(name, &mut found)
    {
        // Other tools write a branch or a tag after the `@`.
        found = search(&git, &Wanted::Reference(name.clone())).map_err(|_| {
            Error::not_found(
                format!("skill, branch or tag `{name}` in that repository"),
                "import it whole to see its skills",
            )
        })?;
    }
    found.scratch = Some(Arc::clone(&scratch));
    Ok(found.finished())
}

fn search(git: &Git<'_>, wanted: &Wanted) -> Result<Discovery> {
    let fetched = git.fetch(wanted)?;
    let list = |folder| tree::members(git, &fetched.commit, folder).and_then(without_clutter);
    // The skills in a plugin's folder may need the rest of the plugin.
    let plugin = plugin_around(git, &fetched.commit, &fetched.folder)?;
    let (top, members) = match plugin.and_then(|plugin| Some((plugin, list(plugin).ok()?))) {
        Some(listed) => listed,
        None => (fetched.folder.as_str(), list(&fetched.folder)?),
    };
    let place = git.address.repository();
    let reference = fetched.reference.as_ref().map(|name| format!("#{name}")).unwrap_or_default();
    let closed = |folder: &str| if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let name = if top.is_empty() { &place } else { top }.rsplit(['/', ':']).next().unwrap_or_default().to_owned();
    let contents = Contents::new(format!("{place}{reference}!/{}", closed(top)), name, members);
    let below = fetched.folder[top.len()..].trim_start_matches('/');
    if !below.is_empty() && contents.at(below).is_empty() {
        return Err(tree::no_folder(&fetched.folder));
    }
    let mut found = Discovery::of(git.address.to_string());
    contents.search(&closed(below), &mut found);
    found.commit = Some(fetched.commit.clone());
    Ok(found)
}

/// The nearest plugin that has this folder among its skills.
fn plugin_around<'a>(git: &Git<'_>, commit: &str, folder: &'a str) -> Result<Option<&'a str>> {
    for plugin in parents(folder).rev().chain([""]).filter(|it| is_within(folder, &join(it, SKILLS_FOLDER))) {
        for manifest in PLUGIN_MANIFESTS {
            if git.attempt(&["cat-file", "-e", &format!("{commit}:{}", join(plugin, manifest))])?.is_ok() {
                return Ok(Some(plugin));
            }
        }
    }
    Ok(None)
}

/// Keeps the skills that have this name, or a folder of this name, and says whether there are any.
fn keep_only(name: &str, found: &mut Discovery) -> bool {
    let id = SkillId::from_name(name);
    found.skills.retain(|skill| {
        skill.origin().rsplit('/').next() == Some(name) || skill.glance().is_ok_and(|(own, _)| Some(own) == id)
    });
    // They are about the rest of the repository.
    (found.problems, found.excluded) = Default::default();
    !found.skills.is_empty()
}
