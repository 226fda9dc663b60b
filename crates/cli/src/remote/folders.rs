//! The folders of the skills that an agent loads through the bridge.

use std::time::Duration;

use serde_json::{Value, json};
use skilltree_mcp::{LAYOUT_FIELD, MOST_ASKED, TOP_FOLDER, UNSERVED_METHOD, path_for_agent};
use skilltree_model::{Error, FileInfo, Layout, PlacedSkill, Result, SkillRef};

use super::bridge::set_meta;
use super::{Remote, request_meta};
use crate::report_error;

/// A purge of an old revision sends no notice, so the server is asked this often, and at each load.
const TIDY_PAUSE: Duration = Duration::from_secs(15);

impl Remote {
    /// Sends a request. If its reply loads a skill, the skill's folder is written here and named in the reply.
    pub(super) async fn send_for_folder(&self, message: &Value) -> Result<Option<Value>> {
        let mut asking = message.clone();
        set_meta(&mut asking, LAYOUT_FIELD, true.into());
        let Some(mut reply) = self.send(&asking).await? else { return Ok(None) };
        let meta = reply.pointer_mut("/result/_meta").and_then(Value::as_object_mut);
        let Some(layout) = meta.and_then(|meta| meta.remove(LAYOUT_FIELD)) else { return Ok(Some(reply)) };
        let (top, _) = tokio::join!(self.write_folder(layout), self.tidy_folders());
        // A step of a run is taken only once, so the request is not repeated. The agent still has get_skill_file.
        let top = top
            .inspect_err(report_error)
            .unwrap_or_else(|_| "(no folder could be written; use get_skill_file)".to_owned());
        let escaped = json!(top).to_string();
        for (place, path) in [
            ("content/0/text", &escaped[1..escaped.len() - 1]),
            ("content/1/text", &top),
            ("messages/0/content/text", &top),
        ] {
            if let Some(Value::String(text)) = reply.pointer_mut(&format!("/result/{place}")) {
                *text = text.replace(TOP_FOLDER, path);
            }
        }
        Ok(Some(reply))
    }

    /// Runs for as long as the bridge does.
    pub(super) async fn keep_tidying_folders(self) {
        loop {
            self.folders.clear_old();
            // The agent's own requests tell it of a server that is away.
            self.tidy_folders().await.ok();
            tokio::time::sleep(TIDY_PAUSE).await;
        }
    }

    async fn write_folder(&self, layout: Value) -> Result<String> {
        let (layout, remote): (Layout, _) = (self.parse(layout)?, self.clone());
        // The writer blocks on files, and its future cannot move between threads.
        let runtime = tokio::runtime::Handle::current();
        let writing = tokio::task::spawn_blocking(move || {
            let read =
                async |skill: &PlacedSkill, file: &FileInfo, at| remote.read_file(&skill.pinned(), file, at).await;
            runtime.block_on(remote.folders.lay_out(&layout, read))
        });
        Ok(path_for_agent(&writing.await.map_err(|cause| Error::file(self.folders.root(), cause))??))
    }

    /// Erases the folders that hold a revision which the server no longer gives this key.
    async fn tidy_folders(&self) -> Result<()> {
        let skills = self.folders.skills();
        for batch in skills.chunks(MOST_ASKED) {
            let revisions: Vec<String> = batch.iter().map(ToString::to_string).collect();
            let params = json!({ "skills": revisions, "_meta": request_meta() });
            let unserved: Vec<SkillRef> = match self
                .send(&json!({ "jsonrpc": "2.0", "id": 1, "method": UNSERVED_METHOD, "params": params }))
                .await
            {
                Ok(reply) => self.parse(reply.unwrap_or_default()["result"]["unserved"].clone())?,
                Err(Error::KeyRefused) => batch.to_vec(),
                Err(error) => return Err(error),
            };
            self.folders.erase(&unserved)?;
        }
        Ok(())
    }
}
