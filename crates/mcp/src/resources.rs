//! The catalog and each skill's instructions, as resources.

use rmcp::model::{Resource, ResourceContents, ResourceTemplate};
use skilltree_model::operations::{Cursor, ListSkills};
use skilltree_model::{Changes, Error, Result, SkillId, SkillRef, shorten};

use crate::session::Session;
use crate::skills;
use crate::tools::Handler;

pub const CATALOG: &str = "skill-tree://catalog";
const SKILLS: &str = "skill-tree://skills/";
const JSON: &str = "application/json";
const MARKDOWN: &str = "text/markdown";

/// What is listed at any size of library: clients put the whole list in front of the model.
pub fn list() -> Vec<Resource> {
    let description = "The skills in the library. For the next page, add ?cursor= and its nextCursor.";
    vec![Resource::new(CATALOG, "catalog").with_description(description).with_mime_type(JSON)]
}

pub fn templates() -> Vec<ResourceTemplate> {
    let skill = ResourceTemplate::new(format!("{SKILLS}{{id}}"), "skill");
    vec![skill.with_description("A skill's whole SKILL.md.").with_mime_type(MARKDOWN)]
}

/// The skill that a URI of either scheme is about.
pub fn id_in(uri: &str) -> Option<SkillId> {
    skills::id_in(uri).or_else(|| Some(uri.strip_prefix(SKILLS)?.parse::<SkillRef>().ok()?.id))
}

/// Whether reading this URI may give something else after these changes.
pub fn is_changed(uri: &str, changes: &Changes) -> bool {
    match id_in(uri) {
        Some(id) => changes.skills.contains(&id),
        None => changes.catalog && uri.starts_with(CATALOG),
    }
}

pub async fn read(session: &Session, uri: &str) -> Result<ResourceContents> {
    if uri.starts_with(skills::SCHEME) {
        return skills::read_file(session, uri).await;
    }
    if let Some(skill) = uri.strip_prefix(SKILLS) {
        let skill = session.library.skills.hand_off(&session.caller, &skill.parse()?).await?;
        return Ok(ResourceContents::text(skill.instructions, uri).with_mime_type(MARKDOWN));
    }
    let (address, cursor) = uri.split_once("?cursor=").unwrap_or((uri, ""));
    if address != CATALOG {
        let hint = format!("read {CATALOG}, or {SKILLS} followed by a skill's id");
        return Err(Error::not_found(format!("resource {}", shorten(uri, 200)), hint));
    }
    let cursor = if cursor.is_empty() { Cursor(0) } else { Cursor::parse(cursor)? };
    let page = ListSkills { cursor, ..Default::default() }.reply(session).await?.json;
    Ok(ResourceContents::text(page, uri).with_mime_type(JSON))
}
