//! What the editor asks of the server. Endpoints below `editor/` take requests as large as an upload.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::{BundlePath, Diff, Draft, FileInfo, Published, SkillId, SkillRef, SkillSummary, SpecProblem};

use crate::error::PageResult;

/// What the editor starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// Absent for a new skill.
    pub skill: Option<SkillSummary>,
    pub files: Vec<FileInfo>,
    pub instructions: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Saved {
    Published(Published),
    /// Someone else saved first.
    Conflict(Conflict),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub newest: skilltree_model::HistoryEntry,
    /// From the newest revision to the draft.
    pub diff: Diff,
}

#[server(endpoint = "editor_page", input = Json)]
pub async fn editor_page(id: Option<String>) -> PageResult<Start> {
    let visit = crate::Visit::current()?;
    let Some(id) = id else {
        let template = skilltree_library::as_typed(include_str!("template.md"));
        return Ok(Start { skill: None, files: Vec::new(), instructions: template });
    };
    let skill = visit.library.show(&visit.caller, &id.parse::<SkillId>()?.into()).await?;
    skilltree_library::refuse_workflow(&skill.summary)?;
    let instructions = skilltree_library::as_typed(&skill.instructions);
    Ok(Start { skill: Some(skill.summary), files: skill.files, instructions })
}

/// A file as a text box holds it, unless it is too long or not text.
#[server(endpoint = "editor/text", input = Json)]
pub async fn file_text(skill: SkillRef, path: BundlePath) -> PageResult<Option<String>> {
    let (_, text) = crate::Visit::current()?.file_as_text(&skill, &path).await?;
    Ok(text.as_deref().map(skilltree_library::as_typed))
}

#[server(endpoint = "editor/check", input = Json)]
pub async fn check_instructions(text: String, id: Option<SkillId>) -> PageResult<Vec<SpecProblem>> {
    Ok(skilltree_library::spec_problems(&text, id.as_ref()))
}

/// Sanitized HTML. Links and pictures lead to the files of the saved `skill`.
#[server(endpoint = "editor/preview", input = Json)]
pub async fn preview(text: String, path: BundlePath, skill: String, files: Vec<FileInfo>) -> PageResult<String> {
    Ok(crate::server::render_markdown(skilltree_library::split_frontmatter(&text).1, &skill, &path, &files))
}

#[server(endpoint = "editor/save", input = Json)]
pub async fn save_draft(draft: Draft) -> PageResult<Saved> {
    let crate::Visit { library, caller, .. } = crate::Visit::current()?;
    match library.publish(&caller, draft.clone()).await {
        Err(skilltree_model::Error::Stale { skill, .. }) => {
            let diff = library.diff_draft(&caller, &skill, draft).await?;
            Ok(Saved::Conflict(Conflict {
                newest: library.history(&caller, &skill).await?.entries.swap_remove(0),
                diff,
            }))
        }
        result => Ok(Saved::Published(result?)),
    }
}
