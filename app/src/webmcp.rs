//! The tools that the page offers to an agent in the browser. The page follows what they do.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::Navigate;
use crate::error::PageResult;

/// A JSON list of everything that `registerTool` takes but the function.
pub const PAGE_TOOLS: &str = include_str!("webmcp.json");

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
    Ok(match run(&crate::Visit::current()?, &name, &input).await {
        Ok((result, address)) => (result.to_string(), Some(address)),
        Err(error) => (error.to_json().to_string(), None),
    })
}

/// The browser checks no input against a tool's schema.
#[cfg(feature = "ssr")]
async fn run(visit: &crate::Visit, name: &str, input: &str) -> skilltree_model::Result<(serde_json::Value, String)> {
    use serde_json::{Map, json};
    use skilltree_model::{Arguments, Error, RouteRequest, SkillId, TreeNode, TreeQuery, shorten};

    use crate::links::{self, TreeAddress};

    let arguments: Option<Map<_, _>> = serde_json::from_str(input)
        .map_err(|_| Error::invalid("the input is not an object", "see the tool's input schema"))?;
    let arguments = Arguments::new(arguments.unwrap_or_default());
    let (library, agent) = (&visit.library, &visit.caller.agent_in_browser());
    Ok(match name {
        "browse_skill_tree" => {
            let query = TreeQuery::for_agent(&arguments)?;
            let open = Some(query.node.clone().unwrap_or_else(|| TreeNode::ROOT.to_owned()));
            let address = TreeAddress { scope: query.scope, open, from: query.offset, ..TreeAddress::default() };
            (json!(library.tree(agent, &query).await?), address.href())
        }
        "open_skill" => {
            let id: SkillId = arguments.required("id")?;
            let address = links::skill(id.as_str());
            (json!(library.hand_off(agent, &id.into()).await?), address)
        }
        "route_query" => {
            let request = RouteRequest { query: arguments.required("query")?, scope: arguments.or_default("scope")? };
            let mut route = library.route(agent, &request).await?;
            route.message = route.message.replace(" with get_skill", " with open_skill");
            let address = TreeAddress { scope: request.scope, route: Some(route.id.clone()), ..TreeAddress::default() };
            (json!(route), address.href())
        }
        _ => return Err(Error::not_found(format!("tool `{}`", shorten(name, 40)), "reload the page")),
    })
}
