//! The library as category → branch → skill. An edge is a subject, not an order of execution.

use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{ScopeFilter, SkillId};

word_enum! {
    NodeType as "a kind of node" {
        Root = "root",
        Category = "category",
        Branch = "branch",
        Skill = "skill",
        Workflow = "workflow",
    }
}

impl NodeType {
    pub fn is_leaf(self) -> bool {
        matches!(self, Self::Skill | Self::Workflow)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TreeNode {
    /// `root`, a category, `category/branch`, or the id of a skill or workflow.
    pub id: String,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: NodeType,
    /// The number of skills beneath; absent on a skill.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// The number of workflows beneath, if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workflows: Option<usize>,
    /// The opening of a skill's description.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// Absent where `count` stands in for them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub children: Option<Vec<TreeNode>>,
    /// Where the next page of a long branch begins.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

impl TreeNode {
    pub const ROOT: &str = "root";

    pub fn children(&self) -> &[TreeNode] {
        self.children.as_deref().unwrap_or_default()
    }

    /// The number of skills and workflows beneath.
    pub fn leaves(&self) -> usize {
        self.count.unwrap_or_default() + self.workflows.unwrap_or_default()
    }
}

/// Which part of the tree to return.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeQuery {
    pub scope: ScopeFilter,
    /// A category or branch; the root if absent.
    pub node: Option<String>,
    /// How many levels below the node to return; all if absent.
    pub depth: Option<usize>,
    /// The most nodes to return. Whole levels are replaced by counts to fit, and a long branch is paged.
    pub max_nodes: Option<usize>,
    /// How many of a branch's skills to pass over.
    pub offset: usize,
    /// Skills that a branch lists before its others, such as a route's candidates.
    pub first: Vec<SkillId>,
    /// Keywords. Only the skills that have them are in the tree, best first within their branch.
    pub words: Option<String>,
}

/// A category (`build`) or branch (`build/testing`), and what it is called.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedSubject {
    pub id: String,
    pub name: String,
}
