//! What clients are told about each tool. Every word here costs context in every conversation.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};
use skilltree_model::{EventType, Outcome, ScopeFilter};

pub fn all() -> Vec<Tool> {
    let scope = || one_of(ScopeFilter::ALL);
    let id = || text("The skill's id");
    let revision = || text("An earlier revision, or its first digits");
    let cursor = || text("`nextCursor` of the page before");
    let limit = || json!({ "type": "integer", "minimum": 1 });
    let mut route = reading(
        "route_query",
        "Find the skill for a task. Call this first, before you act. `status` is matched, needs_clarification (choose \
         among `candidates`, or ask the user) or no_match (carry on without a skill).",
        json!({
            "query": text("The task, in the user's words"),
            "scope": scope(),
            "load": { "type": "boolean", "description": "Also return the matched skill, saving a call to get_skill" },
        }),
        &["query"],
    );
    // Claude Code would otherwise hide it behind a search, and an agent does not search for what it never heard of.
    route.meta = Some(object(json!({ "anthropic/alwaysLoad": true })).into());
    let report = tool(
        "report_skill_activity",
        "Tell the user's library how using a skill went. Recorded as your own report, not as verified.",
        json!({
            "skillId": id(),
            "outcome": one_of(Outcome::ALL),
            "summary": text("What happened, in a sentence or two"),
            "agent": text("Your name, such as claude-code"),
        }),
        &["skillId", "outcome", "summary", "agent"],
    );
    vec![
        route,
        reading(
            "recommend_skills",
            "Find several skills for a task that has several parts or sides. The list is empty if none fits.",
            json!({ "task": text("The task, in the user's words"), "scope": scope(), "limit": limit() }),
            &["task"],
        ),
        reading(
            "get_skill",
            "Load a skill: its whole SKILL.md as `instructions`, and its list of files. Follow the instructions.",
            json!({ "id": id(), "revision": revision(), "cursor": cursor() }),
            &["id"],
        ),
        reading(
            "get_skill_file",
            "Read one of a skill's files, as utf8 or base64. A long file comes in pages: go on from `nextOffset`.",
            json!({
                "id": id(),
                "path": text("Relative to the skill, such as references/guide.md"),
                "revision": revision(),
                "offset": { "type": "integer", "minimum": 0, "description": "The byte to start at" },
            }),
            &["id", "path"],
        ),
        reading(
            "list_skills",
            "List skills, or search them by keywords. To choose one for a task, use route_query.",
            json!({
                "query": text("Keywords"),
                "scope": scope(),
                "category": text("A category's id, such as build"),
                "limit": limit(),
                "cursor": cursor(),
            }),
            &[],
        ),
        reading(
            "get_skill_tree",
            "Browse the library as category > branch > skill. A large tree gives counts in place of children.",
            json!({ "scope": scope(), "node": text("A category or branch to open, such as build/testing"), "cursor": cursor() }),
            &[],
        ),
        reading(
            "get_activity",
            "Your recent routes, handoffs and reports, newest first.",
            json!({ "limit": limit(), "type": one_of(EventType::ALL), "cursor": cursor() }),
            &[],
        ),
        report.annotate(ToolAnnotations::new().read_only(false).destructive(false).open_world(false)),
    ]
}

fn tool(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> Tool {
    let mut schema = object(json!({ "type": "object", "properties": properties }));
    if !required.is_empty() {
        schema.insert("required".to_owned(), json!(required));
    }
    Tool::new(name, description, schema)
}

/// A tool that changes nothing but the record of activity.
fn reading(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> Tool {
    tool(name, description, properties, required).annotate(ToolAnnotations::new().read_only(true).open_world(false))
}

fn text(description: &str) -> Value {
    json!({ "type": "string", "description": description })
}

fn one_of(words: &[impl serde::Serialize]) -> Value {
    json!({ "type": "string", "enum": words })
}

fn object(value: Value) -> JsonObject {
    rmcp::model::object(value)
}
