//! What an installed copy of a skill is made from, on this machine or on a teammate's.

use std::collections::BTreeMap;

use skilltree_bundle::package::read_header;
use skilltree_bundle::shared_path;
use skilltree_model::{Error, FileInfo, Installable, NeededSkill, Result, RevisionId, SkillRef, TeamSkill, limits};

use super::Loading;
use crate::core::store::SkillRecord;
use crate::core::{Caller, Visibility};

impl Loading {
    /// For a teammate who installs the skill.
    pub async fn team_skill(&self, caller: &Caller, wanted: &SkillRef) -> Result<TeamSkill> {
        let (visibility, skill) = (&caller.visibility, self.store.find(&caller.visibility, &wanted.id).await?);
        if skill.summary.is_workflow && wanted.revision.is_none() {
            let cause = format!("`{}` is a workflow", wanted.id);
            return Err(Error::invalid(cause, "an agent runs it from the server with start_run"));
        }
        let (revision, _) = self.store.resolve_revision(visibility, &skill, wanted.revision.as_deref()).await?;
        let installable = self.installable(visibility, &skill, &revision).await?;
        Ok(TeamSkill { installable, needed: self.needed_skills(visibility, &skill, &revision).await? })
    }

    pub(crate) async fn needed_skills(
        &self,
        visibility: &Visibility,
        skill: &SkillRecord,
        revision: &RevisionId,
    ) -> Result<Vec<NeededSkill>> {
        let needed = self.needed_by(visibility, skill, revision).await?.into_iter();
        Ok(needed.map(|it| NeededSkill { id: it.summary.id, name: it.name, revision: it.summary.revision }).collect())
    }

    pub(crate) async fn installable(
        &self,
        visibility: &Visibility,
        skill: &SkillRecord,
        revision: &RevisionId,
    ) -> Result<Installable> {
        let stored = self.store.revision(revision).await?;
        let (name, _) = read_header(stored.instructions.as_bytes(), skill.summary.id.as_str())?;

        // Other documents name a sibling by a path that is still right, so they are read only for shared files.
        let has_shared = stored.files.iter().any(|file| shared_path(&file.path).is_some());
        let is_document = |file: &&FileInfo| {
            let is_own =
                file.path.is_markdown() && shared_path(&file.path).is_none() && file.bytes <= limits::SKILL_MD_BYTES;
            file.path.is_instructions() || (has_shared && is_own)
        };
        let mut relinked = BTreeMap::new();
        for file in stored.files.iter().filter(is_document) {
            let text = match file.path.is_instructions() {
                true => stored.instructions.clone(),
                false => String::from_utf8(self.store.read_file(file, 0..file.bytes).await?).unwrap_or_default(),
            };
            let new = self.relinked(visibility, skill, &stored.files, &file.path, &text).await?;
            relinked.extend((new != text).then(|| (file.path.clone(), new)));
        }
        let (files, instructions, description) = (stored.files, stored.instructions, stored.description);
        let (skill, revision) = (visibility.summary_of(skill), revision.clone());
        Ok(Installable { name, skill, revision, files, instructions, description, relinked })
    }
}
