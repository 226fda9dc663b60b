//! What an agent gets when it loads a skill: few words, and a folder in which the skill works.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Home, Process, Server, TOKEN, eventually, status};

const WATER: &str = "---\nname: water\ndescription: Water the plants\n---\n\
    Read [soil](../../references/soil.md), FORMS.md and ../tools/notes.md. See also ../diary/SKILL.md.\n\
    Run ${CLAUDE_SKILL_DIR}/scripts/pour.sh, then ${CLAUDE_PLUGIN_ROOT}/scripts/rain.sh for $ARGUMENTS.\n";

/// A plugin of three skills, and a profile that lacks `diary`.
fn with_garden() -> Home {
    let home = Home::new();
    for (path, text) in [
        (".claude-plugin/plugin.json", r#"{"name": "garden"}"#),
        ("references/soil.md", "Loam"),
        ("scripts/rain.sh", "echo rain"),
        ("skills/water/SKILL.md", WATER),
        ("skills/water/forms.md", "A form"),
        ("skills/water/scripts/pour.sh", "echo pour"),
        ("skills/tools/SKILL.md", "---\nname: tools\ndescription: Choose tools\n---\nChoose.\n"),
        ("skills/tools/notes.md", "Spade"),
        ("skills/diary/SKILL.md", "---\nname: diary\ndescription: Keep a diary\nscope: personal\n---\nPrivate.\n"),
    ] {
        home.write(&format!("garden/{path}"), text);
    }
    home.succeed(&["import", "garden"]);
    home.succeed(&["profile", "create", "work", "--scope", "work"]);
    home
}

fn new_key(home: &Home) -> String {
    home.json(&["key", "create", "work"])["key"].as_str().unwrap().to_owned()
}

/// The profile's agent on stdio, and the same through the bridge.
fn agents(home: &Home, server: &Server) -> [Process; 2] {
    let mut bridge = home.command(&["--stdio", "--server", &server.url("")]);
    bridge.env("SKILL_TREE_TOKEN", new_key(home)).env("SKILL_TREE_DATA_DIR", home.path("elsewhere"));
    [Process::start(&mut home.command(&["--stdio", "--profile", "work"])), Process::start(&mut bridge)]
}

/// The short JSON and the instructions.
fn blocks(reply: &Value) -> (Value, String) {
    let text = |place: usize| reply["result"]["content"][place]["text"].as_str().unwrap_or_else(|| panic!("{reply}"));
    (serde_json::from_str(text(0)).unwrap(), text(1).to_owned())
}

fn load(agent: &mut Process, id: &str) -> (Value, String) {
    blocks(&agent.ask("get_skill", json!({ "id": id, "detail": "brief" })))
}

fn folder_of(agent: &mut Process, id: &str) -> PathBuf {
    load(agent, id).0["folder"].as_str().unwrap().into()
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{}: {cause}", path.as_ref().display()))
}

#[test]
fn every_reference_resolves_and_nothing_outside_the_grant_is_written() {
    let home = with_garden();
    let server = home.serve();
    for mut agent in agents(&home, &server) {
        let (brief, text) = load(&mut agent, "garden:water");
        let folder = PathBuf::from(brief["folder"].as_str().unwrap());
        assert_eq!(brief["note"], "`FORMS.md` is `forms.md`.");
        assert_eq!(read(folder.join("SKILL.md")), WATER);
        assert_eq!(
            [read(folder.join("../../references/soil.md")), read(folder.join("../tools/notes.md"))],
            ["Loam", "Spade"]
        );
        let scripts = text.split([' ', ',']).filter(|word| word.ends_with(".sh")).map(read);
        assert_eq!(scripts.collect::<Vec<_>>(), ["echo pour", "echo rain"]);
        assert!(!folder.join("../diary").exists());

        let mut file = |path| agent.ask("get_skill_file", json!({ "id": "water", "path": path })).to_string();
        for (path, answer) in [
            ("../tools/notes.md", "Spade"),
            ("../../references/soil.md", "Loam"),
            ("${CLAUDE_PLUGIN_ROOT}/scripts/rain.sh", "echo rain"),
            ("${CLAUDE_PLUGIN_ROOT}/skills/tools/notes.md", "Spade"),
            ("FORMS.md", "use `forms.md`"),
            ("pour.sh", "use `scripts/pour.sh`"),
            ("../diary/SKILL.md", "there is no file"),
        ] {
            assert!(file(path).contains(answer), "{path}: {}", file(path));
        }
        assert_eq!(agent.ask("get_skill", json!({ "id": "other:water" }))["result"]["isError"], true);
        let prompt =
            agent.request("prompts/get", json!({ "name": "use_skill", "arguments": { "id": "water the roses" } }));
        let expected = format!("{}/scripts/rain.sh for the roses.", brief["pluginRoot"].as_str().unwrap());
        assert!(prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap().contains(&expected), "{prompt}");
    }
}

#[test]
fn neither_a_run_nor_an_edit_spoils_the_next_load_and_an_edit_is_not_overwritten() {
    let home = with_garden();
    let mut agent = Process::start(&mut home.command(&["--stdio"]));
    let first = folder_of(&mut agent, "water");
    fs::create_dir(first.join("scripts/__pycache__")).unwrap();
    assert_eq!(folder_of(&mut agent, "water"), first);
    assert!(!first.join("scripts/__pycache__").exists());

    let mut folder = first;
    for changed in ["forms.md", "output.txt", "../tools/notes.md"] {
        fs::write(folder.join(changed), "A typo").unwrap();
        let next = folder_of(&mut agent, "water");
        assert_eq!([read(next.join("forms.md")), read(next.join("../tools/notes.md"))], ["A form", "Spade"]);
        assert!(!next.join("output.txt").exists());
        assert_eq!(read(folder.join(changed)), "A typo");
        folder = next;
    }
    fs::remove_dir_all(home.path("data/loaded")).unwrap();
    assert_eq!(read(folder_of(&mut agent, "water").join("forms.md")), "A form");
}

#[test]
fn a_purge_erases_the_folders_and_an_archive_takes_them_away() {
    let home = with_garden();
    let server = home.serve();
    let [mut local, mut bridge] = agents(&home, &server);
    let [here, there] = [&mut local, &mut bridge].map(|agent| folder_of(agent, "water"));
    let old = home.json(&["show", "tools"])["revision"].as_str().unwrap().to_owned();
    home.write("garden/skills/tools/notes.md", "Rake");
    home.succeed(&["update"]);
    drop(local);
    home.succeed(&["purge", "tools", &old]);
    assert!(!here.exists());
    assert_eq!(read(folder_of(&mut bridge, "water").join("../tools/notes.md")), "Rake");
    assert!(!there.exists());

    let mut local = Process::start(&mut home.command(&["--stdio"]));
    let folder = folder_of(&mut local, "tools");
    home.succeed(&["archive", "tools"]);
    eventually(|| !folder.exists());
}

#[test]
fn a_folder_that_was_not_loaded_for_a_week_is_cleared() {
    let home = with_garden();
    let mut agent = Process::start(&mut home.command(&["--stdio"]));
    let [old, recent] = ["tools", "diary"].map(|id| folder_of(&mut agent, id));
    let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(8 * 24 * 3600);
    fs::File::options().write(true).open(old.join("../../.skills")).unwrap().set_modified(long_ago).unwrap();
    let _next = Process::start(&mut home.command(&["--stdio"]));
    eventually(|| !old.exists());
    assert!(recent.exists());
}

#[test]
fn over_http_an_address_gives_one_revision_for_as_long_as_its_key_may_have_it() {
    let home = with_garden();
    let (server, key) = (home.serve(), new_key(&home));
    let load = |key: &str| {
        let reply = server.mcp("get_skill", json!({ "id": "water", "detail": "brief" })).bearer_auth(key).send();
        blocks(&reply.unwrap().json().unwrap())
    };
    let (brief, text) = load(&key);
    let address = brief["archive"].as_str().unwrap();
    assert!(brief["folder"].is_null() && text.contains("[soil](.shared/2/references/soil.md)"), "{brief} {text}");
    let bytes = server.client.get(address).send().unwrap().bytes().unwrap();
    let archive = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
    assert!(
        ["water/scripts/pour.sh", "water/.shared/2/references/soil.md"]
            .iter()
            .all(|it| archive.index_for_name(it).is_some())
    );

    let revision = brief["revision"].as_str().unwrap();
    for (from, to) in
        [("/water@", "/diary@"), (&format!("@{revision}"), ""), ("until=1", "until=2"), ("proof=", "proof=0")]
    {
        assert_eq!(status(server.client.get(address.replace(from, to))), 404, "{to}");
    }
    home.succeed(&["profile", "remove", "work", "--scope", "work"]);
    assert_eq!(status(server.client.get(address)), 404);
    assert_eq!(status(server.client.get(load(TOKEN).0["archive"].as_str().unwrap())), 200);
}

/// A client of the older protocol, which names itself once.
pub fn greet(agent: &mut Process, name: &str, capabilities: Value) {
    let client = json!({ "name": name, "version": "1" });
    let params = json!({ "protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client });
    agent.send(&json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params }));
    agent.read();
    agent.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
}

fn ask_as_older_client(agent: &mut Process, tool: &str, arguments: Value) -> Value {
    agent.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } }));
    agent.read()
}

#[test]
fn replies_are_short_and_each_page_fits_its_client() {
    let home = with_garden();
    let text = format!(
        "---\nname: long\ndescription: Translate long texts\n---\n{}{}",
        "日本語 \"quoted\"\n".repeat(2_000),
        "x".repeat(9_000)
    );
    home.write("skills/long/SKILL.md", &text);
    (0..60).for_each(|number| home.write(&format!("skills/long/references/chapter-{number}.md"), "Text"));
    home.succeed(&["import", "skills"]);
    let server = home.serve();
    for (name, most) in [("Visual Studio Code", 8_192), ("codex-mcp-client", 11_000), ("cursor-vscode", 31_000)] {
        for mut agent in agents(&home, &server) {
            greet(&mut agent, name, json!({}));
            let route = ask_as_older_client(&mut agent, "route_query", json!({ "query": "translate long texts" }));
            assert!(route["result"]["content"].to_string().len() < 500, "{route}");
            let (mut whole, mut cursor, mut largest) = (String::new(), json!("0"), 0);
            while !cursor.is_null() {
                let reply = ask_as_older_client(&mut agent, "get_skill", json!({ "id": "long", "cursor": cursor }));
                let (brief, page) = blocks(&reply);
                assert!(brief.to_string().len() < 1_000, "{brief}");
                largest = largest.max(reply["result"]["content"].to_string().len());
                (whole, cursor) = (whole + &page, brief["nextCursor"].clone());
            }
            assert!(whole == text && largest <= most && largest > most * 3 / 4, "{name}: {largest}");
        }
    }
}

#[test]
fn a_client_that_starts_us_elsewhere_gets_the_project_of_its_root() {
    let home = Home::new();
    home.skill("bonsai", "Prune a bonsai");
    home.write("my garden/notes", "");
    home.succeed(&["import", "skills", "--project", "my garden"]);
    let mut agent = Process::start(&mut home.command(&["--stdio"]));
    greet(&mut agent, "Visual Studio Code", json!({ "roots": {} }));
    let question = agent.read();
    assert_eq!(question["method"], "roots/list");
    let uri = format!("file://{}", home.path("my%20garden").display());
    agent.send(&json!({ "jsonrpc": "2.0", "id": question["id"], "result": { "roots": [{ "uri": uri }] } }));
    assert_eq!(blocks(&ask_as_older_client(&mut agent, "get_skill", json!({ "id": "bonsai" }))).0["id"], "bonsai");
}
