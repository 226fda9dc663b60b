//! What belongs in an installed copy: a revision's files, adapted where they would not work there as they are.

use std::collections::BTreeMap;

use skilltree_agents::{Installed, Locked, Place};
use skilltree_bundle::package::{read_header, with_required_fields};
use skilltree_bundle::{hash_bytes, shared_path};
use skilltree_model::{Agent, BundlePath, Error, FileInfo, Result, RevisionId, SkillId, SkillSummary, limits};

use super::Installs;
use crate::core::Visibility;

/// The new text of each file that is adapted.
pub(super) type ChangedFiles = BTreeMap<BundlePath, String>;

pub(super) struct InstallableSkill {
    /// Of its folder.
    pub name: SkillId,
    skill: SkillSummary,
    locked: RevisionId,
    files: Vec<FileInfo>,
    instructions: String,
    description: String,
    relinked: ChangedFiles,
}

impl Installs {
    pub(super) async fn supply(
        &self,
        visibility: &Visibility,
        id: &SkillId,
        locked: &Locked,
    ) -> Result<InstallableSkill> {
        let Some(skill) = self.holder(visibility, id, &locked.revision).await? else {
            if self.store.skill(id).await?.is_some() {
                self.installable(visibility, id).await?;
            }
            let what = format!("revision {} of `{id}` in this library", locked.revision.short());
            let get = if locked.source.is_some() { "let `sync` fetch it from its source" } else { "import it" };
            let hint = format!("{get}, choose another with `--skill {id}`, or drop it with `--remove {id}`");
            return Err(Error::not_found(what, hint));
        };
        self.store.resolve_revision(visibility, &skill, Some(locked.revision.as_str())).await?;
        let revision = self.store.revision(&locked.revision).await?;
        let (name, _) = read_header(revision.instructions.as_bytes(), id.as_str())?;

        // Other documents name a sibling by a path that is still right, so they are read only for shared files.
        let has_shared = revision.files.iter().any(|file| shared_path(&file.path).is_some());
        let is_document = |file: &&FileInfo| {
            let is_own =
                file.path.is_markdown() && shared_path(&file.path).is_none() && file.bytes <= limits::SKILL_MD_BYTES;
            file.path.is_instructions() || (has_shared && is_own)
        };
        let mut relinked = ChangedFiles::new();
        for file in revision.files.iter().filter(is_document) {
            let text = match file.path.is_instructions() {
                true => revision.instructions.clone(),
                false => String::from_utf8(self.store.read_file(file, 0..file.bytes).await?).unwrap_or_default(),
            };
            let new = self.loading.relinked(visibility, &skill, &revision.files, &file.path, &text).await?;
            relinked.extend((new != text).then(|| (file.path.clone(), new)));
        }
        let (files, instructions, description) = (revision.files, revision.instructions, revision.description);
        Ok(InstallableSkill {
            name,
            skill: skill.summary,
            locked: locked.revision.clone(),
            files,
            instructions,
            description,
            relinked,
        })
    }
}

impl InstallableSkill {
    /// The library's current revision, if that is another.
    pub fn newer(&self) -> Option<RevisionId> {
        Some(self.skill.revision.clone()).filter(|current| *current != self.locked && !self.skill.is_workflow)
    }

    /// The copy for a folder that these agents read.
    pub fn for_folder(&self, place: &Place, agents: &[Agent]) -> Result<(Installed, ChangedFiles)> {
        let Self { files, instructions, description, .. } = self;
        let mut wanted = Installed::new(Some(self.skill.id.clone()), files, place.project.clone());
        let mut changed = self.relinked.clone();
        let stored = files.iter().map(|file| &file.path).find(|path| path.is_instructions());
        let stored = stored.ok_or_else(|| Error::not_found("SKILL.md in this revision", "run `skilltree doctor`"))?;
        let mut text = changed.remove(stored).unwrap_or_else(|| instructions.clone());
        // Claude Code alone loads a skill without these fields.
        if agents != [Agent::ClaudeCode] {
            text = with_required_fields(&text, self.name.as_str(), description);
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
        wanted.adapted = (!changed.is_empty()).then(|| files.iter().map(adapt).collect());
        Ok((wanted, changed))
    }
}
