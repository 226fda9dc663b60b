//! The tools that the page offers to an agent in the browser. The page follows what they do.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde_json::{Value, json};
use skilltree_model::{Arguments, Error, ScopeFilter, Skill, SkillId, TreeNode, TreeQuery};

use crate::Navigate;
use crate::error::PageResult;
use crate::links::{self, TreeAddress};

#[derive(Clone, Copy)]
pub enum PageTool {
    BrowseSkillTree,
    OpenSkill,
}

impl PageTool {
    pub const ALL: [Self; 2] = [Self::BrowseSkillTree, Self::OpenSkill];

    /// Everything that `registerTool` takes but the function.
    pub fn definition(self) -> Value {
        let (name, description, schema) = match self {
            Self::BrowseSkillTree => (
                "browse_skill_tree",
                "Browse the user's library of skills as category > branch > skill, and show that part on the page. A \
                 large tree gives counts in place of children.",
                json!({ "type": "object", "properties": {
                    "scope": { "type": "string", "enum": ScopeFilter::ALL },
                    "node": { "type": "string", "description": "A category or branch to open, such as build/testing" },
                    "cursor": { "type": "string", "description": "`nextCursor` of the page before" },
                }}),
            ),
            Self::OpenSkill => (
                "open_skill",
                "Show one skill on the page, and return its instructions and list of files.",
                json!({ "type": "object", "required": ["id"], "properties": {
                    "id": { "type": "string", "description": "The skill's id, from browse_skill_tree" },
                }}),
            ),
        };
        let annotations = json!({ "readOnlyHint": true, "untrustedContentHint": true });
        json!({ "name": name, "description": description, "inputSchema": schema, "annotations": annotations })
    }

    /// A failure is a result too, since a thrown error would lose its message. The browser checks no input.
    pub async fn call(self, input: Value, navigate: &Navigate) -> Value {
        match self.run(input).await {
            Ok((result, address)) => {
                navigate(&address);
                result
            }
            Err(error) => error.0.to_json(),
        }
    }

    async fn run(self, input: Value) -> PageResult<(Value, String)> {
        let arguments = match input {
            Value::Object(arguments) => Arguments::new(arguments),
            Value::Null => Arguments::new(Default::default()),
            _ => return Err(Error::invalid("the input is not an object", "see the tool's input schema").into()),
        };
        Ok(match self {
            Self::BrowseSkillTree => {
                let query = TreeQuery::for_agent(&arguments)?;
                let open = Some(query.node.clone().unwrap_or_else(|| TreeNode::ROOT.to_owned()));
                let address = TreeAddress { scope: query.scope, open, from: query.offset, ..TreeAddress::default() };
                (json!(browse_skill_tree(query).await?), address.href())
            }
            Self::OpenSkill => {
                let id: SkillId = arguments.required("id")?;
                let address = links::skill(id.as_str());
                (json!(open_skill(id).await?), address)
            }
        })
    }
}

#[server(endpoint = "browse_skill_tree", input = Json)]
async fn browse_skill_tree(query: TreeQuery) -> PageResult<TreeNode> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.tree(&visit.caller.agent_in_browser(), &query).await?)
}

#[server(endpoint = "open_skill", input = Json)]
async fn open_skill(id: SkillId) -> PageResult<Skill> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.hand_off(&visit.caller.agent_in_browser(), &id.into()).await?)
}
