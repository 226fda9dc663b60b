//! What the editor asks of the server. Endpoints below `editor/` take requests as large as an upload.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::health::Finding;
use skilltree_model::{Base, BundlePath, Draft, FileInfo, Published, SkillId, SkillRef, SkillSummary, SpecProblem};

use crate::components::Changes;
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
    /// What to save over, to replace the newest revision.
    pub base: Base,
    /// The newest revision's files that the draft lacks.
    pub removed: Vec<BundlePath>,
    /// From the newest revision to the draft.
    pub changes: Changes,
}

#[server(endpoint = "editor_page", input = Json)]
pub async fn editor_page(id: Option<String>) -> PageResult<Start> {
    let visit = crate::Visit::current()?;
    let Some(id) = id else {
        let template = skilltree_model::skill_template("my-skill");
        return Ok(Start { skill: None, files: Vec::new(), instructions: template });
    };
    let skill = visit.library.skills.show(&visit.caller, &id.parse::<SkillId>()?.into()).await?;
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

/// The serious findings in what was typed.
#[server(endpoint = "editor/review", input = Json)]
pub async fn review_texts(texts: Vec<(BundlePath, String)>) -> PageResult<Vec<Finding>> {
    Ok(texts.iter().flat_map(|(path, text)| skilltree_review::review(path, text)).filter(Finding::is_serious).collect())
}

/// Sanitized HTML. Links and pictures lead to the files of the saved `skill`.
#[server(endpoint = "editor/preview", input = Json)]
pub async fn preview(text: String, path: BundlePath, skill: String, files: Vec<FileInfo>) -> PageResult<String> {
    Ok(crate::server::render_markdown(skilltree_library::split_frontmatter(&text).1, &skill, &path, &files))
}

#[server(endpoint = "editor/save", input = Json)]
pub async fn save_draft(draft: Draft) -> PageResult<Saved> {
    let visit = crate::Visit::current()?;
    match visit.library.revisions.publish(&visit.caller, draft.clone()).await {
        Err(skilltree_model::Error::Stale { skill, .. }) => {
            let diff = visit.library.revisions.diff_draft(&visit.caller, &skill, draft).await?;
            let removed = diff.files.iter().filter(|file| file.change == skilltree_model::FileChange::Removed);
            Ok(Saved::Conflict(Conflict {
                newest: visit.library.revisions.history(&visit.caller, &skill).await?.entries.swap_remove(0),
                base: diff.from.as_ref().map_or(Base::New, Base::from),
                removed: removed.map(|file| file.path.clone()).collect(),
                // The editor shows the draft's findings all along.
                changes: Changes::new(diff.files, Vec::new()),
            }))
        }
        result => Ok(Saved::Published(result?)),
    }
}
