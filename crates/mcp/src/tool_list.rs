//! What clients are told about each tool. Every word here costs context in every conversation.

use rmcp::model::{Tool, ToolAnnotations, object};
use serde_json::{Value, json};
use skilltree_library::Caller;
use skilltree_model::{Detail, EventType, Outcome, Permission, ScopeFilter};

/// The tools that a caller can use.
pub fn for_caller(caller: &Caller) -> Vec<Tool> {
    let permitted = for_writers().into_iter().filter(|(needs, _)| needs.iter().any(|need| caller.may(*need)));
    for_readers().into_iter().chain(permitted.map(|(_, tool)| tool)).collect()
}

fn for_readers() -> Vec<Tool> {
    let scope = || one_of(ScopeFilter::ALL);
    let revision = || text("An earlier revision, or its first digits");
    let limit = || json!({ "type": "integer", "minimum": 1 });
    let detail = || one_of(Detail::ALL);
    let route = reading(
        "route_query",
        "Find the skill for a task. `status` is matched, needs_clarification (choose among `candidates`) or no_match.",
        json!({
            "query": text("The task, in the user's words"),
            "scope": scope(),
            "load": { "type": "boolean", "description": "Also load the matched skill" },
            "detail": detail(),
        }),
        &["query"],
    );
    let load = reading(
        "get_skill",
        "Load a skill by its id, and follow its instructions. Its files and scripts are in `folder`.",
        json!({ "id": { "type": "string" }, "revision": { "type": "string" }, "cursor": { "type": "string" }, "detail": detail() }),
        &["id"],
    );
    // Claude Code would otherwise hide them behind a search, and an agent does not search for what it never heard of.
    let [route, load] = [route, load].map(|mut tool| {
        tool.meta = Some(object(json!({ "anthropic/alwaysLoad": true })).into());
        tool
    });
    let report = writing(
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
        load,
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
            json!({ "limit": limit(), "type": one_of(EventType::ALL), "skillId": id(), "cursor": cursor() }),
            &[],
        ),
        report,
        reading(
            "get_skill_history",
            "A skill's revisions, newest first.",
            json!({ "id": id(), "cursor": cursor() }),
            &["id"],
        ),
        reading(
            "diff_skill",
            "Compare two revisions; by default, the last two.",
            json!({ "id": id(), "from": { "type": "string" }, "to": { "type": "string" }, "cursor": cursor() }),
            &["id"],
        ),
    ]
}

/// Each with the permissions of which a caller needs one.
fn for_writers() -> Vec<(&'static [Permission], Tool)> {
    let base = || text("The `revision` that you loaded");
    let draft = |base: Value| {
        let file = json!({
            "path": text("Such as SKILL.md"),
            "content": text("The whole file"),
            "encoding": one_of(&["utf8", "base64"]),
            "executable": { "type": "boolean" },
        });
        json!({
            "id": id(),
            "expectedRevision": base,
            "files": { "type": "array", "items": { "type": "object", "properties": file, "required": ["path"] } },
            "remove": { "type": "array", "items": { "type": "string" }, "description": "Paths to delete" },
            "replace": { "type": "boolean", "description": "Delete every file that is not in `files`" },
            "message": text("What changed, and why"),
        })
    };
    let publish = writing(
        "publish_skill",
        "Create a skill, or publish its next revision. Send the files that are new or changed; the others are kept. \
         If the skill has changed since you loaded it, load it again and redo your change.",
        draft(text("The `revision` that you loaded, or `new` to create a skill")),
        &["expectedRevision"],
    );
    let restore = writing(
        "restore_skill",
        "Make an earlier revision current again. The history keeps both.",
        json!({ "id": id(), "revision": text("From get_skill_history"), "expectedRevision": base() }),
        &["id", "revision", "expectedRevision"],
    );
    let archive = tool(
        "archive_skill",
        "Hide a skill from every agent, you included. Only the owner can bring it back.",
        json!({ "id": id(), "expectedRevision": base() }),
        &["id", "expectedRevision"],
    );
    let propose = writing(
        "propose_skill_update",
        "Suggest a change to a skill. Send the files that are new or changed. Nothing changes until the owner accepts.",
        draft(base()),
        &["id", "expectedRevision", "message"],
    );
    let proposals = reading(
        "list_skill_proposals",
        "Your profile's proposals: open, stale (the skill changed; propose again), accepted or rejected.",
        json!({ "cursor": cursor() }),
        &[],
    );
    vec![
        (&[Permission::Create, Permission::Update], publish),
        (&[Permission::Update], restore),
        (&[Permission::Archive], archive.annotate(ToolAnnotations::new().destructive(true).open_world(false))),
        (&[Permission::Propose], propose),
        (&[Permission::Propose], proposals),
    ]
}

pub fn tool(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> Tool {
    let mut schema = object(json!({ "type": "object", "properties": properties }));
    if !required.is_empty() {
        schema.insert("required".to_owned(), json!(required));
    }
    Tool::new(name, description, schema)
}

/// A tool that changes nothing but the record of activity.
pub fn reading(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> Tool {
    tool(name, description, properties, required).annotate(ToolAnnotations::new().read_only(true).open_world(false))
}

/// A tool that adds to the library, and erases nothing.
pub fn writing(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> Tool {
    let annotations = ToolAnnotations::new().read_only(false).destructive(false).open_world(false);
    tool(name, description, properties, required).annotate(annotations)
}

fn id() -> Value {
    text("The skill's id")
}

pub fn cursor() -> Value {
    text("The last `nextCursor`")
}

pub fn text(description: &str) -> Value {
    json!({ "type": "string", "description": description })
}

pub fn one_of(words: &[impl serde::Serialize]) -> Value {
    json!({ "type": "string", "enum": words })
}
