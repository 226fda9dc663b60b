//! The tools that the page offers to an agent in the browser. The page follows what they do.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::Navigate;
use crate::error::PageResult;

/// A JSON list of everything that `registerTool` takes but the function.
#[server(endpoint = "page_tools", input = Json)]
pub async fn page_tools() -> PageResult<String> {
    crate::Visit::current()?;
    Ok(tools::TOOLS.iter().map(|tool| tool.definition.clone()).collect::<serde_json::Value>().to_string())
}

/// Takes and returns JSON text. A failure is a result too, since a thrown error would lose its message.
pub async fn call_page_tool(name: String, input: String, navigate: &Navigate) -> String {
    match page_tool(name, input).await {
        Ok((result, address)) => {
            address.inspect(|address| navigate(address));
            result
        }
        Err(error) => error.0.to_json().to_string(),
    }
}

/// The result, and the address that shows it.
#[server(endpoint = "page_tool", input = Json)]
async fn page_tool(name: String, input: String) -> PageResult<(String, Option<String>)> {
    Ok(match tools::call(&crate::Visit::current()?, &name, &input).await {
        Ok((result, address)) => (result.to_string(), Some(address)),
        Err(error) => (error.to_json().to_string(), None),
    })
}

#[cfg(feature = "ssr")]
mod tools {
    use std::pin::Pin;
    use std::sync::LazyLock;

    use serde_json::{Map, Value, json};
    use skilltree_library::{Caller, Library};
    use skilltree_mcp::Handler;
    use skilltree_model::operations::{GetSkill, GetSkillTree, InputSchema, RouteQuery};
    use skilltree_model::{Error, Result, Route, RouteStatus, TreeNode, shorten};

    use crate::links::{self, TreeAddress};

    pub static TOOLS: LazyLock<[PageTool; 3]> = LazyLock::new(|| {
        let route = "Find the skill in the user's library that fits a task, and light its path on the page. The status \
                     is matched, needs_clarification or no_match. Load a match with open_skill.";
        let browse = "Browse the user's library of skills as category > branch > skill, and show that part on the \
                      page. A large tree gives counts in place of children.";
        let open = "Show one skill on the page, and return its instructions and list of files.";
        [
            tool("route_query", route, &["query", "scope"], show_route),
            tool("browse_skill_tree", browse, &["scope", "node", "cursor"], show_tree),
            tool("open_skill", open, &["id"], |_: GetSkill, skill| links::skill(skill.summary.id.as_str())),
        ]
    });

    /// A reply, and the address that shows it.
    type Shown = Pin<Box<dyn Future<Output = Result<(Value, String)>> + Send>>;
    type Call = dyn Fn(Library, Caller, Map<String, Value>) -> Shown + Send + Sync;

    pub struct PageTool {
        name: &'static str,
        pub definition: Value,
        call: Box<Call>,
    }

    /// An operation with only these `arguments`. `show` gives the address of the page that goes with its reply.
    fn tool<Request: Handler + Clone>(
        name: &'static str,
        description: &str,
        arguments: &[&str],
        show: fn(Request, &mut Request::Reply) -> String,
    ) -> PageTool {
        let schema = InputSchema::<Request>::derive().only(arguments);
        let hints = json!({ "readOnlyHint": true, "untrustedContentHint": true });
        let definition =
            json!({ "name": name, "description": description, "inputSchema": schema.flat(), "annotations": hints });
        let call = move |library, caller, input| -> Shown {
            let request = schema.read(input);
            Box::pin(async move {
                let request = request?;
                let mut reply = request.clone().run(&library, &caller).await?;
                let address = show(request, &mut reply);
                Ok((json!(reply), address))
            })
        };
        PageTool { name, definition, call: Box::new(call) }
    }

    /// The browser checks no input against a tool's schema.
    pub async fn call(visit: &crate::Visit, name: &str, input: &str) -> Result<(Value, String)> {
        let input: Option<Map<_, _>> = serde_json::from_str(input)
            .map_err(|_| Error::invalid("the input is not an object", "see the tool's input schema"))?;
        let tool = TOOLS.iter().find(|tool| tool.name == name);
        let tool = tool.ok_or_else(|| Error::not_found(format!("tool `{}`", shorten(name, 40)), "reload the page"))?;
        (tool.call)(visit.library.clone(), visit.caller.agent_in_browser(), input.unwrap_or_default()).await
    }

    fn show_route(request: RouteQuery, route: &mut Route) -> String {
        if let Some(id) = &route.selected_skill {
            route.message = format!("{id} fits this task. Load it with open_skill and follow it.");
        } else if route.status == RouteStatus::NeedsClarification {
            route.message = format!("{} Load that one with open_skill, or say more about the task.", route.question());
        }
        TreeAddress { scope: request.scope, route: Some(route.id.clone()), ..TreeAddress::default() }.href()
    }

    fn show_tree(GetSkillTree { scope, node, cursor, .. }: GetSkillTree, _: &mut TreeNode) -> String {
        let open = node.or_else(|| Some(TreeNode::ROOT.to_owned()));
        TreeAddress { scope, open, from: cursor.0, ..TreeAddress::default() }.href()
    }
}
