//! Each skill's own tool.

use std::sync::LazyLock;

use rmcp::model::{JsonObject, Tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use skilltree_library::{frontmatter_json, split_frontmatter, tool_name};
use skilltree_model::operations::InputSchema;
use skilltree_model::{Error, Result, Skill, SkillId, SkillSummary, shorten};

use super::files::{FileUri, resources_of, skills};
use crate::session::Session;
use crate::tools::{Effect, describe};

const USAGE: &str = "\
Carry out `task` yourself by following `instructions`. When they refer to one of the skill's files, read it from \
`resources`: at its `path` if it has one, as an MCP resource, or with fetch_resource. If `metadata.allowed_tools` names \
any tools, keep to those.";

static SCHEMA: LazyLock<InputSchema<UseSkill>> = LazyLock::new(InputSchema::derive);

#[derive(Deserialize, JsonSchema)]
struct UseSkill {
    /// What you are trying to do
    task: String,
}

pub async fn list(session: &Session) -> Result<Vec<Tool>> {
    let pattern = describe("", &SCHEMA, Effect::Reads);
    let tool = |skill: SkillSummary| {
        let mut tool = pattern.clone();
        tool.name = tool_name(&skill.id).into();
        tool.description = Some(format!("[SKILL] {} Call this to get its instructions.", skill.description).into());
        tool
    };
    Ok(skills(session).await?.into_iter().map(tool).collect())
}

pub async fn use_skill(session: &Session, tool: &str, arguments: JsonObject) -> Result<Value> {
    let UseSkill { task } = SCHEMA.read(arguments)?;
    let id = skill_for_tool(session, tool).await?;
    let skill = session.library.skills.hand_off(&session.caller, &id.clone().into()).await?;
    let folder = session.library.loading.mirrored_folder(&session.caller, &id).await?;
    tracing::debug!("handed off {id}");
    let resource = |address: FileUri| {
        let mut entry = json!({ "uri": address.uri(), "name": address.name(), "mime_type": address.mime_type() });
        if let Some(folder) = &folder {
            entry["path"] = folder.join(address.path.as_str()).to_string_lossy().into();
        }
        entry
    };
    let mut result = json!({
        "skill": id,
        "task": task,
        "metadata": metadata(&skill),
        "resources": resources_of(&skill).map(resource).collect::<Vec<_>>(),
        "instructions": split_frontmatter(&skill.instructions).1.trim_start(),
        "usage": USAGE,
    });
    if let Some(folder) = folder {
        result["directory"] = folder.to_string_lossy().into();
    }
    Ok(result)
}

/// A skill whose tool has a shortened name answers to its whole slug too.
async fn skill_for_tool(session: &Session, tool: &str) -> Result<SkillId> {
    if let Ok(id) = tool.parse() {
        return Ok(id);
    }
    let id = skills(session).await?.into_iter().map(|skill| skill.id).find(|id| tool_name(id) == tool);
    id.ok_or_else(|| Error::not_found(format!("tool `{}`", shorten(tool, 80)), "list the tools again"))
}

fn metadata(skill: &Skill) -> Value {
    // Frontmatter that needed repair was reported when it was read, and still gave a name and a description.
    let mut extra = frontmatter_json(&skill.instructions).unwrap_or_default();
    let [_, _, license, hyphenated, underscored] =
        ["name", "description", "license", "allowed-tools", "allowed_tools"].map(|key| extra.shift_remove(key));
    let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    let mut allowed_tools: Vec<String> = match hyphenated.or(underscored) {
        Some(Value::Array(tools)) => tools.iter().map(as_text).collect(),
        Some(Value::String(tools)) => tools.split(',').map(|tool| tool.trim().to_owned()).collect(),
        _ => Vec::new(),
    };
    allowed_tools.retain(|tool| !tool.is_empty());
    json!({
        "name": skill.summary.title,
        "description": skill.summary.description,
        "license": license.filter(|license| !license.is_null()).as_ref().map(as_text),
        "allowed_tools": allowed_tools,
        "extra": extra,
    })
}
