//! What a skill's page shows.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::health::SimilarSkill;
use skilltree_model::{Conflict, Event, FileInfo, HistoryEntry, NamedSubject, Skill, SkillId, Teaching, UseOfSkill};

use crate::components::{Changes, SubjectNames};
use crate::error::PageResult;
use crate::pages::health::Reviewed;
use crate::undo::Done;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Address {
    /// `ID`, or `ID@REV` where the address pins a revision.
    pub reference: String,
    pub file: Option<String>,
    pub as_source: bool,
    pub lists_every_file: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillData {
    /// Without its instructions, and with only the files that are listed.
    pub skill: Skill,
    pub file_count: usize,
    pub reference: String,
    pub file: FileInfo,
    pub content: Content,
    /// None for a pinned revision, and for a teammate.
    pub health: Option<Reviewed>,
    /// With what leads from the owner's edit to the source's version.
    /// With all that differs, and the lines that overlap.
    pub conflict: Option<(Conflict, Changes, Option<Changes>)>,
    /// None for a teammate.
    pub owners: Option<OwnersPart>,
    pub workflows: Vec<SkillId>,
    pub history: Vec<HistoryEntry>,
    pub names: SubjectNames,
    pub recent: Vec<Event>,
}

/// What may name any skill or anyone's tasks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnersPart {
    pub teaching: Teaching,
    pub similar: Vec<SimilarSkill>,
    pub usage: UseOfSkill,
    pub places: Vec<NamedSubject>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content {
    /// Markdown as sanitized HTML.
    Rendered(String),
    /// Escaped and highlighted lines, as HTML.
    Source(String),
    Picture,
    /// Too large, or not text.
    DownloadOnly,
}

#[server(endpoint = "skill_page", input = Json)]
pub async fn skill_page(address: Address) -> PageResult<SkillData> {
    super::load::skill(&crate::Visit::current()?, address).await
}

#[server(endpoint = "move_skill")]
pub async fn move_skill(id: SkillId, category: String, branch: String) -> PageResult<Done> {
    crate::Visit::current()?.refile(id, &category, Some(&branch)).await
}
