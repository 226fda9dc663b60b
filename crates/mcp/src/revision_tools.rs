//! The tools that read a skill's history or add to it. The library checks each caller's permission again.

use serde::Deserialize;
use skilltree_model::{Arguments, Base, BundlePath, Draft, DraftFile, Error, FileContent, Intent, Result};

use crate::paging::{Paged, page_of, to_json};
use crate::tools::Tools;

/// One of the `files` of a write. An unknown field is refused, since it was meant to have some effect.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SentFile {
    path: BundlePath,
    content: Option<String>,
    encoding: Option<String>,
    executable: Option<bool>,
}

impl Tools<'_> {
    pub async fn get_skill_history(&self, arguments: &Arguments) -> Result<String> {
        let mut history = self.library.history(&self.caller, &arguments.required("id")?).await?;
        let next_cursor = page_of(&mut history.entries, arguments.or_default("cursor")?, self.page_bytes);
        Ok(to_json(&Paged { page: history, next_cursor }))
    }

    pub async fn diff_skill(&self, arguments: &Arguments) -> Result<String> {
        let (from, to): (Option<String>, Option<String>) = (arguments.optional("from")?, arguments.optional("to")?);
        let mut diff =
            self.library.diff(&self.caller, &arguments.required("id")?, from.as_deref(), to.as_deref()).await?;
        for file in diff.files.iter_mut().filter(|file| to_json(file).len() > self.page_bytes) {
            file.patch.clear();
            file.notes.push("the patch is too long for a page; read both revisions with get_skill_file".to_owned());
        }
        let next_cursor = page_of(&mut diff.files, arguments.or_default("cursor")?, self.page_bytes);
        Ok(to_json(&Paged { page: diff, next_cursor }))
    }

    pub async fn publish_skill(&self, arguments: &Arguments) -> Result<String> {
        Ok(to_json(&self.library.publish(&self.caller, draft(arguments)?).await?))
    }

    pub async fn restore_skill(&self, arguments: &Arguments) -> Result<String> {
        let (id, revision): (_, String) = (arguments.required("id")?, arguments.required("revision")?);
        Ok(to_json(&self.library.restore(&self.caller, &id, &revision, Some(base(arguments)?)).await?))
    }

    pub async fn archive_skill(&self, arguments: &Arguments) -> Result<String> {
        Ok(to_json(&self.library.archive(&self.caller, &arguments.required("id")?, Some(base(arguments)?)).await?))
    }

    pub async fn propose_skill_update(&self, arguments: &Arguments) -> Result<String> {
        Ok(to_json(&self.library.propose(&self.caller, draft(arguments)?).await?))
    }

    pub async fn list_skill_proposals(&self, arguments: &Arguments) -> Result<String> {
        let mut proposals = self.library.proposals(&self.caller).await?;
        let next_cursor = page_of(&mut proposals, arguments.or_default("cursor")?, self.page_bytes);
        Ok(to_json(&Paged { page: serde_json::json!({ "proposals": proposals }), next_cursor }))
    }
}

fn base(arguments: &Arguments) -> Result<Base> {
    arguments.required("expectedRevision")
}

fn draft(arguments: &Arguments) -> Result<Draft> {
    let file = |SentFile { path, content, encoding, executable }| {
        let content = content.map(|content| FileContent::encoded(content, encoding.as_deref().unwrap_or_default()));
        Ok(DraftFile { path, from: None, content: content.transpose()?, executable })
    };
    let files: Vec<DraftFile> =
        arguments.structured::<Vec<SentFile>>("files")?.into_iter().map(file).collect::<Result<_>>()?;
    let remove: Vec<BundlePath> = arguments.structured("remove")?;
    if files.is_empty() && remove.is_empty() {
        return Err(Error::invalid("`files` is missing or empty", "send each changed file as {path, content}"));
    }
    let intent = Intent {
        id: arguments.optional("id")?,
        // Absent means new, as in Skillbox. That can never overwrite a skill.
        base: arguments.or_default("expectedRevision")?,
        message: arguments.or_default("message")?,
    };
    Ok(Draft { intent, files, remove, is_whole: arguments.or_default("replace")? })
}
