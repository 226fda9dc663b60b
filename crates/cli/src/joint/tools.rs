//! Which library answers each tool, and how the two answers become one.

use std::sync::LazyLock;

use futures_util::future::try_join;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResult, ClientRequest, ContentBlock, JsonObject, ServerResult,
    object,
};
use serde_json::{Value, json};
use skilltree_mcp::{Answer, HALF_PAGE_FIELD, Handler, route_reply, tool_failure};
use skilltree_model::operations::*;
use skilltree_model::{ActivityQuery, AgentReport, Detail, RecommendRequest};

use super::routes::{JointRoute, TEAM_PREFIX};
use super::sides::{Side, Sides};

static ROUTE_SCHEMA: LazyLock<InputSchema<RouteQuery>> = LazyLock::new(InputSchema::derive);

pub async fn call(sides: &Sides, name: &str, arguments: JsonObject) -> Answer<CallToolResult> {
    match name {
        RouteQuery::NAME => route(sides, arguments).await,
        ListSkills::NAME | GetSkillTree::NAME | RecommendRequest::NAME | ActivityQuery::NAME | ListWorkflows::NAME => {
            Ok(success(&browse(sides, name, arguments).await?))
        }
        GetSkill::NAME | GetSkillFile::NAME | GetSkillHistory::NAME | DiffSkill::NAME => {
            by_skill(sides, name, arguments, "id").await
        }
        AgentReport::NAME => by_skill(sides, name, arguments, "skillId").await,
        StartRun::NAME => by_skill(sides, name, arguments, "workflow").await,
        GetRunStep::NAME | ReportRunStep::NAME | UpdateRun::NAME => {
            call_on(sides, side_of_run(sides, &arguments).await?, name, arguments).await
        }
        // An agent has no right to change the user's own library, so every other tool is the team's.
        _ => {
            let mut arguments = arguments;
            if let Some(Value::String(id)) = arguments.get_mut("id") {
                *id = id.trim_start_matches(TEAM_PREFIX).to_owned();
            }
            call_on(sides, Side::Team, name, arguments).await
        }
    }
}

async fn call_on(sides: &Sides, side: Side, name: &str, arguments: JsonObject) -> Answer<CallToolResult> {
    let request = CallToolRequest::new(CallToolRequestParams::new(name.to_owned()).with_arguments(arguments));
    match sides.ask(side, ClientRequest::CallToolRequest(request)).await {
        Ok(Ok(ServerResult::CallToolResult(result))) => Ok(result),
        Ok(Ok(_)) => Ok(tool_failure(sides.team.connection.unexpected("no tool's result"))),
        Ok(Err(refusal)) => Err(refusal),
        Err(error) => Ok(tool_failure(error)),
    }
}

async fn route(sides: &Sides, arguments: JsonObject) -> Answer<CallToolResult> {
    let ((library, caller), team) = (sides.own.library_for(&sides.context).await?, sides.team_connection());
    let routed = async {
        let request = ROUTE_SCHEMA.read(arguments)?;
        let (team, own) = tokio::join!(
            try_join(team.request(request.clone()), team.request(GetMembership {})),
            try_join(request.clone().run(&library, &caller), GetMembership {}.run(&library, &caller)),
        );
        Ok((request, JointRoute::new(own?, team)))
    };
    let (RouteQuery { load, detail, .. }, joint) = match routed.await {
        Ok(routed) => routed,
        Err(error) => return Ok(tool_failure(error)),
    };
    let mut shadowed = Vec::new();
    for id in &joint.from_team {
        shadowed.extend((sides.side_of(id.as_str(), None).await.0 == Side::Own).then(|| id.clone()));
    }
    let mut result = success(&Value::Null);
    let selected = joint.route.selected_skill.as_ref().filter(|_| load);
    if let Some(id) = selected {
        let prefix = if shadowed.contains(id) { TEAM_PREFIX } else { "" };
        let arguments = object(json!({ "id": format!("{prefix}{id}"), "detail": detail }));
        result = by_skill(sides, GetSkill::NAME, arguments, "id").await?;
        if result.is_error == Some(true) {
            return Ok(result);
        }
    }
    let skill = json_of(&result);
    let has_instructions = selected.is_some() && (detail == Detail::Full || result.content.len() > 1);
    let mut reply = route_reply(joint.route.clone(), detail, has_instructions);
    joint.label(&mut reply, &shadowed);
    if selected.is_some() {
        reply["skill"] = skill;
    }
    Ok(with_json(result, &reply))
}

/// For a tool that names a skill in the argument `field`.
async fn by_skill(sides: &Sides, name: &str, mut arguments: JsonObject, field: &str) -> Answer<CallToolResult> {
    let text = |name| arguments.get(name).and_then(Value::as_str).map(str::to_owned);
    // The user's own library can say what is wrong with the arguments, whether or not the team's is there.
    let Some(typed) = text(field) else { return call_on(sides, Side::Own, name, arguments).await };
    let (side, id) = sides.side_of(&typed, text("revision").as_deref()).await;
    arguments.insert(field.to_owned(), id.into());
    let result = call_on(sides, side, name, arguments).await?;
    let mut reply = json_of(&result);
    if name != GetSkill::NAME || result.is_error == Some(true) || !reply.is_object() {
        return Ok(result);
    }
    reply["library"] = side.name().into();
    if id != typed {
        reply["id"] = format!("{TEAM_PREFIX}{}", reply["id"].as_str().unwrap_or(id)).into();
    }
    Ok(with_json(result, &reply))
}

async fn side_of_run(sides: &Sides, arguments: &JsonObject) -> Answer<Side> {
    let Some(run) = arguments.get("run").and_then(|run| run.as_str()?.trim().parse().ok()) else {
        return Ok(Side::Own);
    };
    let (library, caller) = sides.own.library_for(&sides.context).await?;
    Ok(if library.workflows.run_detail(&caller, &run, Some(0)).await.is_ok() { Side::Own } else { Side::Team })
}

/// Each library's reply under its name, on half a page. A cursor names the library that it goes on in.
pub async fn browse(sides: &Sides, name: &str, mut arguments: JsonObject) -> Answer<Value> {
    let mut wanted = vec![Side::Own, Side::Team];
    if let Some(Value::String(cursor)) = arguments.get_mut("cursor")
        && let Some((side, rest)) = cursor.clone().split_once(':')
        && wanted.iter().any(|it| it.name() == side)
    {
        wanted.retain(|it| it.name() == side);
        *cursor = rest.to_owned();
    }
    let mut sides = sides.clone();
    if wanted.len() > 1 {
        sides.context.meta.insert(HALF_PAGE_FIELD.to_owned(), true.into());
    }
    let ask = async |side: Side| {
        let mut reply = json_of(&call_on(&sides, side, name, arguments.clone()).await?);
        name_cursors(&mut reply, side);
        Answer::Ok((side.name(), reply))
    };
    let mut replies = Vec::new();
    for side in wanted {
        replies.push(ask(side).await?);
    }
    Ok(replies.into_iter().collect())
}

fn name_cursors(reply: &mut Value, side: Side) {
    if let Some(Value::String(cursor)) = reply.get_mut("nextCursor") {
        *cursor = format!("{}:{cursor}", side.name());
    }
    let children = reply.get_mut("children").and_then(Value::as_array_mut);
    children.into_iter().flatten().for_each(|child| name_cursors(child, side));
}

fn success(reply: &Value) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(reply.to_string())])
}

/// Every tool's result begins with a block of JSON.
fn json_of(result: &CallToolResult) -> Value {
    let first = result.content.first().and_then(ContentBlock::as_text);
    first.and_then(|block| serde_json::from_str(&block.text).ok()).unwrap_or_default()
}

fn with_json(mut result: CallToolResult, reply: &Value) -> CallToolResult {
    result.content.splice(..result.content.len().min(1), [ContentBlock::text(reply.to_string())]);
    result
}
