//! The folders of the skills that an agent loads through the bridge.

use std::time::Duration;

use rmcp::model::{ContentBlock, MetaObject, ServerResult};
use serde_json::json;
use skilltree_mcp::{LAYOUT_FIELD, TOP_FOLDER, path_for_agent};
use skilltree_model::operations::FindUnserved;
use skilltree_model::{Error, FileInfo, Layout, PlacedSkill, Result};

use crate::backend::Backend;
use crate::output::report_error;
use crate::remote::Remote;

/// No folder is old sooner than this.
const HOUR: Duration = Duration::from_secs(3600);

/// If a reply loads a skill, writes the skill's folder here and names it in the reply.
pub async fn deliver(remote: &Remote, result: &mut ServerResult) {
    match result {
        ServerResult::CallToolResult(result) => {
            deliver_in(remote, &mut result.meta, result.content.iter_mut().collect(), true).await;
        }
        ServerResult::GetPromptResult(result) => {
            let blocks = result.messages.iter_mut().map(|message| &mut message.content).collect();
            deliver_in(remote, &mut result.meta, blocks, false).await;
        }
        _ => {}
    }
}

async fn deliver_in(
    remote: &Remote,
    meta: &mut Option<MetaObject>,
    blocks: Vec<&mut ContentBlock>,
    starts_with_json: bool,
) {
    let Some(layout) = meta.as_mut().and_then(|meta| meta.remove(LAYOUT_FIELD)) else { return };
    let written = async {
        let layout = serde_json::from_value(layout).map_err(|cause| remote.connection.unexpected(cause))?;
        write_folder(remote.clone(), layout).await
    };
    let (top, _) = tokio::join!(written, erase_unserved(remote));
    // A step of a run is taken only once, so the request is not repeated. The agent still has get_skill_file.
    let top =
        top.inspect_err(report_error).unwrap_or_else(|_| "(no folder could be written; use get_skill_file)".to_owned());
    let quoted = json!(top).to_string();
    for (place, block) in blocks.into_iter().enumerate() {
        if let ContentBlock::Text(block) = block {
            let path = if place == 0 && starts_with_json { &quoted[1..quoted.len() - 1] } else { &top };
            block.text = block.text.replace(TOP_FOLDER, path);
        }
    }
}

/// Returns the folder that holds the skill's own, as an agent should be told it.
pub async fn write_folder(remote: Remote, layout: Layout) -> Result<String> {
    // The writer blocks on files, and its future cannot move between threads.
    let (root, runtime) = (remote.folders.root().to_owned(), tokio::runtime::Handle::current());
    let writing = tokio::task::spawn_blocking(move || {
        let read = async |skill: &PlacedSkill, file: &FileInfo, at| remote.file_bytes(&skill.pinned(), file, at).await;
        runtime.block_on(remote.folders.lay_out(&layout, read))
    });
    Ok(path_for_agent(&writing.await.map_err(|cause| Error::file(&root, cause))??))
}

/// Erases the folders that hold a revision which the server no longer gives this key.
pub async fn erase_unserved(remote: &Remote) -> Result<()> {
    for skills in remote.folders.skills().chunks(FindUnserved::MOST_SKILLS) {
        match remote.call(FindUnserved { skills: skills.to_vec() }).await {
            Err(Error::KeyRefused) => remote.folders.erase(skills)?,
            unserved => remote.folders.erase(&unserved?)?,
        }
    }
    Ok(())
}

/// Also catches a folder that was still being written when the server announced a change.
pub async fn clear_old_hourly(remote: Remote) {
    loop {
        remote.folders.clear_old();
        tokio::time::sleep(HOUR).await;
        erase_unserved(&remote).await.ok();
    }
}
