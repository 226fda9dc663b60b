//! Finds the skills in a git repository.

use std::sync::Arc;

use skilltree_model::{Error, Result, SkillId, file_name};

use super::archive::search_contents;
use crate::discovery::Discovery;
use crate::git::{Git, GitAddress, Scratch, Wanted, fetch_files};

pub(crate) fn discover_in_git(address: &GitAddress, may_prompt: bool) -> Result<Discovery> {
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
    found.scratch.push(Arc::clone(&scratch));
    Ok(found.finished())
}

fn search(git: &Git<'_>, wanted: &Wanted) -> Result<Discovery> {
    let commit = fetch_files(git, wanted)?;
    let mut found = Discovery::of(git.address.to_string());
    search_contents(&commit.contents, &commit.folder, &mut found);
    found.commit = Some(commit.hash);
    Ok(found)
}

/// Keeps the skills that have this name, or a folder of this name, and says whether there are any.
fn keep_only(name: &str, found: &mut Discovery) -> bool {
    let id = SkillId::from_name(name);
    found
        .skills
        .retain(|skill| file_name(&skill.origin()) == name || skill.glance().is_ok_and(|(own, _)| Some(own) == id));
    // They are about the rest of the repository.
    (found.problems, found.excluded) = Default::default();
    !found.skills.is_empty()
}
