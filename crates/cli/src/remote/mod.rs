//! Another machine's library, with the rights of a key.

mod connection;

use std::path::Path;

use serde::de::DeserializeOwned;
use skilltree_bundle::package::{Package, read_header};
use skilltree_mcp::Handler;
use skilltree_model::operations::{GetSkill, GetSkillFile, ListWorkflows, ProposeSkillUpdate, PublishSkill, SentFile};
use skilltree_model::workflow::{RunList, RunQuery};
use skilltree_model::{Error, FileContent, FileInfo, Intent, Proposed, Published, Result, Skill, SkillId, SkillRef};

pub use self::connection::Remote;
use crate::backend::{Backend, FETCHED_BYTES, Local};

impl Backend for Remote {
    async fn call<Request: Handler<Reply: DeserializeOwned>>(&self, request: Request) -> Result<Request::Reply> {
        self.request(request).await
    }

    fn local(&self) -> Result<&Local> {
        let cause = "no key may do this, so it does not work with `--server`";
        Err(Error::invalid(cause, "run it on the machine that holds the library"))
    }

    async fn load_skill(&self, wanted: &SkillRef) -> Result<Skill> {
        let skill = self.call(GetSkill { id: wanted.to_string(), ..Default::default() }).await?;
        let is_pinned = wanted.revision.iter().all(|digits| skill.summary.revision.starts_with(digits));
        if skill.summary.id != wanted.id || !is_pinned {
            return Err(self.unexpected(format!("it sent {} for {wanted}", skill.summary.pinned())));
        }
        Ok(skill)
    }

    async fn file_bytes(&self, skill: &SkillRef, file: &FileInfo, offset: u64) -> Result<Vec<u8>> {
        let (id, path) = (skill.to_string(), file.path.to_string());
        let page = self.call(GetSkillFile { id, path, revision: None, offset, page_bytes: FETCHED_BYTES }).await?;
        FileContent::encoded(page.content, &page.encoding)?.into_bytes(&file.path)
    }

    async fn publish_from(&self, folder: &Path, Intent { id, base, message }: Intent) -> Result<Published> {
        let (id, files, notes) = read_folder(folder, id)?;
        let request = PublishSkill { id, expected_revision: base, files, remove: Vec::new(), replace: true, message };
        let published = self.call(request).await?;
        Ok(Published { notes: with_local_notes(published.notes, notes), ..published })
    }

    async fn propose_from(&self, folder: &Path, Intent { id, base, message }: Intent) -> Result<Proposed> {
        let (id, files, notes) = read_folder(folder, id)?;
        let request =
            ProposeSkillUpdate { id, expected_revision: base, files, remove: Vec::new(), replace: true, message };
        let proposed = self.call(request).await?;
        Ok(Proposed { notes: with_local_notes(proposed.notes, notes), ..proposed })
    }

    async fn list_runs(&self, RunQuery { workflow, limit, .. }: RunQuery) -> Result<RunList> {
        let mut list = self.call(ListWorkflows { workflow, ..Default::default() }).await?;
        let has_more = list.has_more_runs || limit.is_some_and(|limit| limit < list.runs.len());
        list.runs.truncate(limit.unwrap_or(usize::MAX));
        Ok(RunList { runs: list.runs, has_more })
    }
}

/// The id to send, the files and the notes. They are checked here, so that a secret never leaves this machine.
fn read_folder(folder: &Path, id: Option<SkillId>) -> Result<(Option<SkillId>, Vec<SentFile>, Vec<String>)> {
    let package = Package::from_folder(folder)?;
    let file = |file: &FileInfo| {
        let (content, encoding) = (Some(FileContent::base64(&package.bytes(file)?)), Some("base64".to_owned()));
        Ok(SentFile { path: file.path.clone(), content, encoding, executable: Some(file.executable) })
    };
    let files = package.bundle.files.iter().map(file).collect::<Result<_>>()?;
    // The server does not know the folder, whose name stands in where the frontmatter has none.
    let declared = package.bundle.files.iter().find(|file| file.path.is_instructions()).map(|file| package.bytes(file));
    let (declared, _) = read_header(&declared.transpose()?.unwrap_or_default(), "")?;
    Ok((id.or((declared != package.bundle.id).then_some(package.bundle.id)), files, package.notes))
}

/// Both machines note the same repairs, but only this one knows what it left out.
fn with_local_notes(mut notes: Vec<String>, mut local: Vec<String>) -> Vec<String> {
    local.retain(|note| !notes.contains(note));
    notes.append(&mut local);
    notes
}
