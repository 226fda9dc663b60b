//! The reference pages are written from the program itself. `cargo xtask reference` does that; here they are compared.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use skilltree_model::Permission;

use crate::support::{Home, Process};

const GENERATED: &str = "<!-- Written by `cargo xtask reference`. Edit the program, not this page. -->";

fn assert_current(page: &str, text: &str) {
    let path = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR").unwrap()).join("../docs").join(page);
    if std::env::var_os("SKILL_TREE_REWRITE_REFERENCE").is_some() {
        fs::write(&path, text).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().replace("\r\n", "\n") == text;
    assert!(is_current, "docs/{page} is stale; run `cargo xtask reference`");
}

#[test]
fn the_page_on_commands_is_current() {
    let mut page = format!(
        "# Commands\n\n{GENERATED}\n\nResults go to stdout, and everything else to stderr. The exit status is 0 on \
         success, 1 on failure and 2 on misuse. Every command takes the global options.\n"
    );
    describe_command(&Home::new(), &[], &mut page);
    assert_current("cli.md", &page);
}

fn describe_command(home: &Home, words: &[&str], page: &mut String) {
    let help = home.run(&[words, &["--help"]].concat()).replace("skilltree.exe", "skilltree");
    let help = help.strip_prefix("exit 0\n").unwrap();
    let own = if words.is_empty() { help } else { help.split("\nGlobal options:").next().unwrap() };
    let lines: Vec<_> = own.trim_end().lines().map(str::trim_end).collect();
    let (level, name) = ("#".repeat(words.len().max(1) + 1), [&["skilltree"], words].concat().join(" "));
    write!(page, "\n{level} {name}\n\n```text\n{}\n```\n", lines.join("\n")).unwrap();

    let listed = lines.iter().skip_while(|line| !["Commands:", "Everyday commands:"].contains(line));
    let listed = listed.take_while(|line| !["Options:", "Arguments:"].contains(line)).filter(|it| it.starts_with("  "));
    for command in listed.filter_map(|line| line.split_whitespace().next()).filter(|command| *command != "help") {
        describe_command(home, &[words, &[command]].concat(), page);
    }
}

#[test]
fn the_page_on_tools_is_current() {
    let home = Home::new();
    home.run(&["workflow", "import", &format!("{}/../examples/workflows/ship-notes.json", env!("CARGO_MANIFEST_DIR"))]);
    let tools_with = |name: &str, allowed: &[&str]| {
        home.run(&[&["profile", "create", name, "--scope", "all"], allowed].concat());
        let arguments = ["--stdio", "--profile", name, "--allow-scripts", "--accept-no-sandbox"];
        let reply = Process::start(&mut home.command(&arguments)).request("tools/list", json!({}));
        reply["result"]["tools"].as_array().unwrap().clone()
    };
    let has = |tools: &[Value], tool: &Value| tools.iter().any(|listed| listed["name"] == tool["name"]);
    let permissions: Vec<_> = Permission::ALL.iter().map(|permission| permission.as_str()).collect();
    let everyones = tools_with("nothing", &[]);
    let granted: Vec<_> = permissions.iter().map(|name| (name, tools_with(name, &["--allow", name]))).collect();

    let mut page = format!(
        "# MCP tools\n\n{GENERATED}\n\nA result is compact JSON in a text block. A failure is a tool error with its \
         cause and the next step. An optional argument that is null or blank counts as absent. A caller is listed only \
         the tools that its [profile](access.md) lets it use.\n"
    );
    for tool in tools_with("everything", &["--allow", &permissions.join(",")]) {
        write!(page, "\n## {}\n\n{}\n", tool["name"].as_str().unwrap(), tool["description"].as_str().unwrap()).unwrap();
        if !has(&everyones, &tool) {
            let enough = granted.iter().filter(|(_, tools)| has(tools, &tool)).map(|(name, _)| format!("`{name}`"));
            write!(page, "\nNeeds the permission {}.\n", enough.collect::<Vec<_>>().join(" or ")).unwrap();
        }
        let rows = argument_rows(&tool["inputSchema"], "");
        if !rows.is_empty() {
            write!(page, "\n| Argument | Type | Required | Meaning |\n| --- | --- | --- | --- |\n{rows}").unwrap();
        }
    }
    assert_current("mcp.md", &page);
}

fn argument_rows(schema: &Value, prefix: &str) -> String {
    let mut rows = String::new();
    for (name, argument) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
        let meaning = argument["description"].as_str().unwrap_or_default().replace('\n', " ").replace('|', "\\|");
        let required = if is_required { "yes" } else { "" };
        writeln!(rows, "| `{prefix}{name}` | {} | {required} | {meaning} |", type_of(argument)).unwrap();
        rows += &argument_rows(&argument["items"], &format!("{prefix}{name}[]."));
    }
    rows
}

fn type_of(schema: &Value) -> String {
    match (schema["enum"].as_array(), schema["type"].as_str()) {
        (Some(words), _) => {
            words.iter().filter_map(Value::as_str).map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ")
        }
        (_, Some("array")) => format!("array of {}", type_of(&schema["items"])),
        (_, name) => name.unwrap_or("any").to_owned(),
    }
}
