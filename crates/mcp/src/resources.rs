//! The catalog and each skill's instructions, as resources.

use rmcp::model::{Resource, ResourceContents, ResourceTemplate};
use serde_json::json;
use skilltree_model::{Arguments, Error, Result, shorten};

use crate::tools::Tools;

const CATALOG: &str = "skill-tree://catalog";
const SKILLS: &str = "skill-tree://skills/";
const JSON: &str = "application/json";
const MARKDOWN: &str = "text/markdown";

/// Skills are reached through their template: clients put this whole list in front of the model.
pub fn list() -> Vec<Resource> {
    let description = "The skills in the library. For the next page, add ?cursor= and its nextCursor.";
    vec![Resource::new(CATALOG, "catalog").with_description(description).with_mime_type(JSON)]
}

pub fn templates() -> Vec<ResourceTemplate> {
    let skill = ResourceTemplate::new(format!("{SKILLS}{{id}}"), "skill");
    vec![skill.with_description("A skill's whole SKILL.md.").with_mime_type(MARKDOWN)]
}

pub async fn read(tools: &Tools<'_>, uri: &str) -> Result<ResourceContents> {
    if let Some(skill) = uri.strip_prefix(SKILLS) {
        let skill = tools.library.hand_off(&tools.caller, &skill.parse()?).await?;
        return Ok(ResourceContents::text(skill.instructions, uri).with_mime_type(MARKDOWN));
    }
    let (address, cursor) = uri.split_once("?cursor=").unwrap_or((uri, ""));
    if address != CATALOG {
        let hint = format!("read {CATALOG}, or {SKILLS} followed by a skill's id");
        return Err(Error::not_found(format!("resource {}", shorten(uri, 200)), hint));
    }
    let page = tools.list_skills(&Arguments::new(rmcp::model::object(json!({ "cursor": cursor })))).await?;
    Ok(ResourceContents::text(page, uri).with_mime_type(JSON))
}
