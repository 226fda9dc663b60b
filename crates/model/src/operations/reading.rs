//! Finding skills and reading them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::schema::Cursor;
use crate::{Detail, FileInfo, RouteRequest, ScopeFilter, SkillId, SkillRef};

/// Find the skill for a task. `status` is matched, needs_clarification (choose among `candidates`) or no_match.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RouteQuery {
    /// The task, in the skills' language (usually English)
    pub query: String,
    #[serde(default)]
    pub scope: ScopeFilter,
    /// Also load the matched skill
    #[serde(default)]
    pub load: bool,
    #[serde(default)]
    pub detail: Detail,
}

impl From<RouteQuery> for RouteRequest {
    fn from(RouteQuery { query, scope, .. }: RouteQuery) -> Self {
        Self { query, scope }
    }
}

/// Load a skill by its id, and follow its instructions. Its files and scripts are in `folder`.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetSkill {
    pub id: String,
    pub revision: Option<String>,
    #[serde(default)]
    pub cursor: Cursor,
    #[serde(default)]
    pub detail: Detail,
}

/// Read one of a skill's files, as utf8 or base64. A long file comes in pages: go on from `nextOffset`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetSkillFile {
    /// The skill's id
    pub id: String,
    /// Relative to the skill, such as references/guide.md
    pub path: String,
    /// An earlier revision, or its first digits
    pub revision: Option<String>,
    /// The byte to start at
    #[serde(default)]
    pub offset: u64,
    #[serde(default)]
    #[schemars(skip)]
    pub page_bytes: usize,
}

/// A stretch of a file. `bytes` and `sha256` describe the whole file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FilePage {
    #[serde(flatten)]
    pub file: FileInfo,
    pub encoding: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<u64>,
    pub content: String,
}

/// List skills, or search them by keywords. To choose one for a task, use route_query.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListSkills {
    /// Keywords
    pub query: Option<String>,
    pub scope: ScopeFilter,
    /// A category's id, such as build
    pub category: Option<String>,
    #[schemars(range(min = 1))]
    pub limit: Option<usize>,
    /// The last `nextCursor`
    pub cursor: Cursor,
}

/// Browse the library as category > branch > skill. A large tree gives counts in place of children.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct GetSkillTree {
    pub scope: ScopeFilter,
    /// A category or branch to open, such as build/testing
    pub node: Option<String>,
    /// The last `nextCursor`
    pub cursor: Cursor,
    #[schemars(skip)]
    pub depth: Option<usize>,
    #[schemars(skip)]
    pub max_nodes: Option<usize>,
}

/// As much of the tree as fits in an agent's context.
impl Default for GetSkillTree {
    fn default() -> Self {
        Self { scope: ScopeFilter::All, node: None, cursor: Cursor(0), depth: None, max_nodes: Some(140) }
    }
}

/// A skill's revisions, newest first.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetSkillHistory {
    /// The skill's id
    pub id: SkillId,
    /// The last `nextCursor`
    #[serde(default)]
    pub cursor: Cursor,
}

/// Compare two revisions; by default, the last two.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DiffSkill {
    /// The skill's id
    pub id: SkillId,
    pub from: Option<String>,
    pub to: Option<String>,
    /// The last `nextCursor`
    #[serde(default)]
    pub cursor: Cursor,
}

/// Which of these revisions the caller can no longer load. A bridge erases its folders of those.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FindUnserved {
    #[schemars(skip)]
    pub skills: Vec<SkillRef>,
}

impl FindUnserved {
    pub const MOST_SKILLS: usize = 500;
}
