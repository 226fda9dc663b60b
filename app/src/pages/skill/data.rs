//! What a skill's page shows.

use jiff::Timestamp;
use leptos::prelude::*;
use skilltree_model::{
    ActivityQuery, BundlePath, DayOfUse, Event, FileInfo, HistoryEntry, NamedSubject, Skill, SkillId, SkillRef,
    Teaching,
};

use crate::Visit;
use crate::components::SubjectNames;
use crate::error::PageResult;
use crate::server::{Markdown, highlight, is_picture};

pub struct SkillData {
    pub skill: Skill,
    /// `ID`, or `ID@REV` where the address pins a revision.
    pub reference: String,
    pub file: FileInfo,
    pub content: Content,
    pub teaching: Teaching,
    pub history: Vec<HistoryEntry>,
    pub usage: Vec<DayOfUse>,
    pub names: SubjectNames,
    pub places: Vec<NamedSubject>,
    pub recent: Vec<Event>,
    pub now: Timestamp,
}

#[derive(PartialEq)]
pub enum Content {
    /// Markdown as sanitized HTML.
    Rendered(String),
    /// Escaped and highlighted lines, as HTML.
    Source(String),
    Picture,
    /// Too large, or not text.
    DownloadOnly,
}

impl SkillData {
    pub async fn load(visit: &Visit, reference: String, file: Option<String>, as_source: bool) -> PageResult<Self> {
        let (library, caller) = (&visit.library, &visit.caller);
        let wanted: SkillRef = reference.parse()?;
        let skill = library.show(caller, &wanted).await?;
        let path: BundlePath = file.as_deref().unwrap_or("SKILL.md").parse()?;
        let (file, text) = visit.file_as_text(&wanted, &path).await?;
        let text = if path.is_instructions() { Some(skill.instructions.clone()) } else { text };
        let content = match text {
            Some(text) if path.is_markdown() && !as_source => {
                let aliases = skill.provenance.as_ref().map(|provenance| &provenance.path_aliases);
                let markdown = Markdown { skill: &reference, file: &path, files: &skill.files, aliases };
                Content::Rendered(markdown.render(skilltree_library::split_frontmatter(&text).1))
            }
            Some(text) if as_source || !is_picture(&path) => Content::Source(highlight::file(&text, &path)),
            _ if is_picture(&path) => Content::Picture,
            _ => Content::DownloadOnly,
        };
        let recent = ActivityQuery { skill: Some(wanted.id.clone()), limit: Some(4), ..ActivityQuery::default() };
        Ok(Self {
            skill,
            reference,
            file,
            content,
            teaching: library.teaching(caller, Some(&wanted.id)).await?,
            history: library.history(caller, &wanted.id).await?.entries,
            usage: library.usage(caller, &wanted.id).await?,
            names: SubjectNames::of(&visit.outline(Default::default()).await?),
            places: library.subjects(caller).await?,
            recent: library.activity(caller, &recent).await?.events,
            now: Timestamp::now(),
        })
    }
}

#[server(endpoint = "move_skill")]
pub async fn move_skill(id: SkillId, category: String, branch: String) -> PageResult<()> {
    let visit = Visit::current()?;
    visit.library.move_skill(&visit.caller, &id, &category, Some(&branch)).await?;
    Ok(())
}
