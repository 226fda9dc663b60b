//! What the editor asks of the server. Endpoints below `editor/` take requests as large as an upload.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::health::Finding;
#[cfg(feature = "ssr")]
use skilltree_model::{Base, MergeOutcome, Permission, SyncedCopy};
use skilltree_model::{
    BundlePath, Draft, FileInfo, Proposed, Published, RevisionId, SkillId, SkillRef, SkillSummary, SpecProblem,
};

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
    Proposed(Box<Proposed>),
    /// Someone else saved first.
    Conflict(Conflict),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub newest: skilltree_model::HistoryEntry,
    /// From the newest revision to the draft.
    pub changes: Changes,
    pub overlaps: Option<Changes>,
}

#[server(endpoint = "editor_page", input = Json)]
pub async fn editor_page(id: Option<String>) -> PageResult<Start> {
    let visit = crate::Visit::current()?;
    let publishing = if id.is_some() { Permission::Update } else { Permission::Create };
    if !visit.caller.may(Permission::Propose) {
        visit.caller.require(publishing)?;
    }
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

/// `over` is a revision newer than the draft's base, which the visitor has seen and chosen to replace.
#[server(endpoint = "editor/save", input = Json)]
pub async fn save_draft(draft: Draft, over: Option<RevisionId>) -> PageResult<Saved> {
    let visit = crate::Visit::current()?;
    let revisions = &visit.library.revisions;
    let to_save = match draft.intent.id.as_ref().zip(over) {
        Some((id, over)) => revisions.rebase_draft(&visit.caller, id, draft.clone(), &over).await?,
        None => draft.clone(),
    };
    let base = to_save.intent.base.clone();
    let overlaps = match revisions.save_edit(&visit.caller, to_save).await? {
        MergeOutcome::Published(published) => {
            return Ok(Saved::Published(with_copies_refreshed(&visit, published, &base).await?));
        }
        MergeOutcome::Proposed(proposed) => return Ok(Saved::Proposed(proposed)),
        MergeOutcome::Conflicts { files, .. } => Changes::of_conflicts(files),
    };
    let id = draft.intent.id.clone().ok_or_else(|| skilltree_model::Error::missing_argument("id"))?;
    let newest = revisions.history(&visit.caller, &id).await?.entries.swap_remove(0);
    let diff = revisions
        .diff_draft(&visit.caller, &id, revisions.rebase_draft(&visit.caller, &id, draft, &newest.revision).await?)
        .await?;
    // The editor shows the draft's findings all along.
    Ok(Saved::Conflict(Conflict { newest, changes: Changes::new(diff.files, Vec::new()), overlaps }))
}

/// The installed copies follow an edit, as they do after `skilltree edit`.
#[cfg(feature = "ssr")]
async fn with_copies_refreshed(visit: &crate::Visit, mut published: Published, base: &Base) -> PageResult<Published> {
    let (Ok(host), Ok(machine)) = (visit.host(), skilltree_library::Machine::from_environment()) else {
        return Ok(published);
    };
    let from = match base {
        Base::Revision(digits) if published.changed => Vec::from_iter(digits.parse::<RevisionId>()),
        _ => return Ok(published),
    };
    let note = |copy: &SyncedCopy| {
        let outcome =
            if copy.state.is_drift() { "has an edit of its own, and was left as it is" } else { "is up to date" };
        Some(format!("the installed copy {} {outcome}", copy.path.as_ref()?))
    };
    match host.installs.refresh_copies(&machine, &published.id, &from).await {
        Ok(copies) => published.notes.extend(copies.iter().filter_map(note)),
        Err(error) => published.notes.push(format!("its installed copies were not updated: {}", error.with_hint())),
    }
    Ok(published)
}
