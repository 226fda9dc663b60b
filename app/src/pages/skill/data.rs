//! What a skill's page asks of the server.

use jiff::Timestamp;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::{Event, FileInfo, Skill, SkillId};

use crate::components::SubjectNames;
use crate::error::PageResult;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillData {
    /// Without its instructions, which are in `content` when they are the open file.
    pub skill: Skill,
    /// `ID`, or `ID@REV` where the address pins a revision.
    pub reference: String,
    pub file: FileInfo,
    pub content: Content,
    pub teaching: skilltree_model::Teaching,
    pub names: SubjectNames,
    pub recent: Vec<Event>,
    pub now: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content {
    /// Sanitized HTML.
    Rendered(String),
    Text(String),
    Picture,
    /// Too large, or not text.
    DownloadOnly,
}

#[server(endpoint = "skill_page", input = Json)]
pub async fn skill_page(id: String, file: Option<String>, as_source: bool) -> PageResult<SkillData> {
    use skilltree_model::{ActivityQuery, BundlePath, SkillRef};

    use crate::server::{picture_type, render_markdown};

    let visit = crate::Visit::current()?;
    let (library, caller) = (&visit.library, &visit.caller);
    let wanted: SkillRef = id.parse()?;
    let mut skill = library.show(caller, &wanted).await?;
    let instructions = std::mem::take(&mut skill.instructions);
    let path: BundlePath = file.as_deref().unwrap_or("SKILL.md").parse()?;
    let (file, text) = visit.file_as_text(&wanted, &path).await?;
    let text = if path.is_instructions() { Some(instructions) } else { text };
    let content = match text {
        _ if picture_type(&path).is_some() => Content::Picture,
        Some(text) if path.is_markdown() && !as_source => {
            let (_, body) = skilltree_library::split_frontmatter(&text);
            Content::Rendered(render_markdown(body, &id, &path, &skill.files))
        }
        Some(text) => Content::Text(text),
        None => Content::DownloadOnly,
    };
    let teaching = library.teaching(caller, Some(&wanted.id)).await?;
    let recent = ActivityQuery { skill: Some(wanted.id), limit: Some(4), ..ActivityQuery::default() };
    Ok(SkillData {
        skill,
        reference: id,
        file,
        content,
        teaching,
        names: SubjectNames::of(&visit.outline(Default::default()).await?),
        recent: library.activity(caller, &recent).await?.events,
        now: Timestamp::now(),
    })
}

#[server(endpoint = "move_skill")]
pub async fn move_skill(id: SkillId, category: String, branch: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    visit.library.move_skill(&visit.caller, &id, &category, Some(&branch)).await?;
    Ok(())
}
