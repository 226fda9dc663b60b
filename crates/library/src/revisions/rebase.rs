//! Carrying a draft over to a revision that was saved after it was begun.

use skilltree_model::{Base, Draft, FileContent, Result, RevisionId, SkillId};

use super::Revisions;
use super::typed::restore_form;
use crate::core::Caller;

impl Revisions {
    /// The same changes, with `newer` as their base. A file that the draft needs and `newer` lacks comes back.
    pub async fn rebase_draft(
        &self,
        caller: &Caller,
        id: &SkillId,
        mut draft: Draft,
        newer: &RevisionId,
    ) -> Result<Draft> {
        let newer_files = self.files_at(caller, id, newer.as_str()).await?;
        let is_kept = |path: &_| newer_files.iter().any(|file| file.path == *path);
        draft.remove.retain(is_kept);
        let Base::Revision(base) = std::mem::replace(&mut draft.intent.base, newer.into()) else { return Ok(draft) };
        if draft.files.iter().all(|file| is_kept(file.from.as_ref().unwrap_or(&file.path))) {
            return Ok(draft);
        }
        // A purged base has no files to give back, and the draft is refused only if it needs one.
        let base_files = self.files_at(caller, id, &base).await.unwrap_or_default();
        for file in &mut draft.files {
            let source = file.from.as_ref().unwrap_or(&file.path);
            let Some(old) = base_files.iter().find(|old| old.path == *source && !is_kept(source)) else { continue };
            let original = self.store.read_file(old, 0..u64::MAX).await?;
            let bytes = match file.content.take() {
                None => original,
                Some(FileContent::Typed(text)) => restore_form(&original, &text),
                Some(content) => content.into_bytes(&file.path)?,
            };
            (file.from, file.content) = (None, Some(FileContent::Base64(FileContent::base64(&bytes))));
            file.executable.get_or_insert(old.executable);
        }
        Ok(draft)
    }
}
