//! What belongs in an installed copy: a revision's files, adapted where they would not work there as they are.

use std::collections::BTreeMap;
use std::sync::Arc;

use skilltree_agents::{Installed, Locked, Place};
use skilltree_bundle::hash_bytes;
use skilltree_bundle::package::with_required_fields;
use skilltree_model::{Agent, BundlePath, Error, FileInfo, Installable, Result, RevisionId, SkillId};

use super::Installs;
use super::teams::locked_at;
use crate::core::Visibility;
use crate::team::Team;

/// The new text of each file that is adapted.
pub(super) type ChangedFiles = BTreeMap<BundlePath, String>;

/// A locked revision, and where its files are read.
#[derive(Clone)]
pub(super) struct Supply {
    pub installable: Installable,
    /// None for this library.
    pub team: Option<Arc<dyn Team>>,
}

impl Installs {
    pub(super) async fn supply(&self, visibility: &Visibility, id: &SkillId, locked: &Locked) -> Result<Supply> {
        if let Some(team) = self.team_for(id, locked).await? {
            let installable = self.team_skill(&team, &locked_at(id, locked)).await?.installable.clone();
            return Ok(Supply { installable, team: Some(team) });
        }
        let Some(skill) = self.holder(visibility, id, &locked.revision).await? else {
            if let Some(server) = locked.server.as_ref().filter(|it| self.teams.own_address.as_ref() != Some(it)) {
                let server = shell_words::quote(server);
                return Err(Error::invalid(
                    format!("it comes from {server}, and you are not logged in there"),
                    format!("if that is your team's server, run `skilltree login {server}`, or in CI add `--server`"),
                ));
            }
            if self.store.skill(id).await?.is_some() {
                self.installable(visibility, id).await?;
            }
            let what = format!("revision {} of `{id}` in this library", locked.revision.short());
            let get = if locked.source.is_some() { "let `sync` fetch it from its source" } else { "import it" };
            let hint = format!("{get}, choose another with `--skill {id}`, or drop it with `--remove {id}`");
            return Err(Error::not_found(what, hint));
        };
        self.store.resolve_revision(visibility, &skill, Some(locked.revision.as_str())).await?;
        Ok(Supply { installable: self.loading.installable(visibility, &skill, &locked.revision).await?, team: None })
    }
}

impl Supply {
    /// The skill's current revision, if that is another.
    pub fn newer(&self) -> Option<RevisionId> {
        let Installable { skill, revision, .. } = &self.installable;
        Some(skill.revision.clone()).filter(|current| current != revision && !skill.is_workflow)
    }

    /// The copy for a folder that these agents read.
    pub fn for_folder(&self, place: &Place, agents: &[Agent]) -> Result<(Installed, ChangedFiles)> {
        let Installable { skill, files, .. } = &self.installable;
        let (adapted, changed) = self.adapted_for(agents)?;
        let mut wanted = Installed::new(Some(skill.id.clone()), files, place.project.clone());
        wanted.adapted = (!changed.is_empty()).then_some(adapted);
        Ok((wanted, changed))
    }

    /// The files as these agents get them, and the text of those that differ from the stored ones.
    pub fn adapted_for(&self, agents: &[Agent]) -> Result<(Vec<FileInfo>, ChangedFiles)> {
        let Installable { name, files, instructions, description, relinked, .. } = &self.installable;
        let mut changed = relinked.clone();
        let stored = files.iter().map(|file| &file.path).find(|path| path.is_instructions());
        let stored = stored.ok_or_else(|| Error::not_found("SKILL.md in this revision", "run `skilltree doctor`"))?;
        let mut text = changed.remove(stored).unwrap_or_else(|| instructions.clone());
        // Claude Code alone loads a skill without these fields.
        if agents != [Agent::ClaudeCode] {
            text = with_required_fields(&text, name.as_str(), description);
        }
        // No agent finds a `skill.md`, or reads one that is stored in UTF-16.
        let is_as_stored =
            |file: &FileInfo| file.path == BundlePath::instructions() && file.sha256 == hash_bytes(text.as_bytes());
        if !files.iter().any(is_as_stored) {
            changed.insert(BundlePath::instructions(), text);
        }
        let adapt = |file: &FileInfo| {
            let path = if file.path == *stored { BundlePath::instructions() } else { file.path.clone() };
            match changed.get(&path) {
                Some(text) => FileInfo { path, bytes: text.len() as u64, sha256: hash_bytes(text.as_bytes()), ..*file },
                None => file.clone(),
            }
        };
        Ok((files.iter().map(adapt).collect(), changed))
    }
}
