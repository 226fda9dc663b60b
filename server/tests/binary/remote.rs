//! `--server` and the bridge, held against the same library on its own machine.

use serde_json::json;

use crate::loading::greet;
use crate::support::{Home, Process, Server, eventually, request};

/// More skills than fit on a model's page, two revisions of one, and a workflow.
fn library() -> Home {
    let home = Home::new();
    (0..170).for_each(|number| home.skill(&format!("filler-{number}"), "Fills more than a page"));
    home.succeed(&["import", "skills"]);
    home.succeed(&["examples", "on"]);
    home.skill("filler-1", "Fills a second revision");
    home.succeed(&["update"]);
    home.succeed(&[
        "workflow",
        "import",
        concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/workflows/ship-notes.json"),
    ]);
    home.succeed(&["profile", "create", "all", "--scope", "all", "--allow", "create,update,archive,propose,run"]);
    home
}

/// Another machine, with a key that may do all that a key can.
fn laptop(home: &Home) -> Home {
    let laptop = Home::new();
    let key = home.json(&["key", "create", "all"]);
    laptop.write("data/.env", format!("SKILL_TREE_TOKEN={}", key["key"].as_str().unwrap()));
    laptop
}

fn remotely(laptop: &Home, server: &Server, command: &[&str]) -> String {
    laptop.run(&[command, &["--server", &server.url("")]].concat())
}

#[test]
fn a_command_reads_and_fails_alike_on_either_machine() {
    let home = library();
    home.succeed(&["workflow", "start", "ship-notes"]);
    let (laptop, server, long) = (laptop(&home), home.serve(), "x".repeat(32_001));
    let compare = |command: &[&str], status: &str| {
        // Provenance is the owner's alone, and each route has an id of its own.
        let is_shared = |line: &&str| !line.starts_with("license  ") && !line.starts_with("route  ");
        let [here, there] = [home.run(command), remotely(&laptop, &server, command)];
        assert!(here.starts_with(status), "{command:?}: {here}");
        assert_eq!(Vec::from_iter(there.lines().filter(is_shared)), Vec::from_iter(here.lines().filter(is_shared)));
    };
    for command in ["show profile-csv", "route plan a trip to Lisbon"] {
        compare(&Vec::from_iter(command.split(' ')), "exit 0");
    }
    let succeeding = "list|list page|list page --limit 160|list --limit 0|list --scope personal --category life|tree|\
        tree --depth 1|tree life/travel|recommend plan a trip|history filler-1|diff filler-1|proposal list --all|\
        workflow list|workflow history ship-notes";
    // `_` is an empty argument.
    let failing = "show nothing|show plan-trip@0000|show plan-trip@_|history nothing|diff plan-trip 0000|\
        diff plan-trip _|tree cooking|tree _|route _|recommend _|route LONG|list LONG|fetch nothing --to copy|\
        restore plan-trip _|restore nothing 0000|archive plan-trip --expect 0000|archive plan-trip --expect new|\
        publish missing --expect new|activity --before yesterday|workflow confirm 0123456789ab";
    for (commands, status) in [(succeeding, "exit 0"), (failing, "exit 1")] {
        for command in commands.split('|') {
            let words: Vec<_> = command.split(' ').map(|word| word.replace('_', "").replace("LONG", &long)).collect();
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            compare(&words, status);
            compare(&[&words[..], &["--json"]].concat(), status);
        }
    }
    compare(&["workflow", "runs", "--json"], "exit 0");

    assert!(remotely(&laptop, &server, &["activity", "--skill", "profile-csv"]).contains("Handed off"));
    assert!(remotely(&laptop, &server, &["activity", "--agent", "codex"]).contains("can only be listed"));
    for command in ["key list", "list --archived", "unarchive plan-trip", "workflow start ship-notes", "embed"] {
        let said = remotely(&laptop, &server, &Vec::from_iter(command.split(' ')));
        assert!(said.starts_with("exit 1") && said.contains("does not work with `--server`"), "{said}");
    }
    assert!(!laptop.path("data/library.sqlite").exists());
}

#[test]
fn a_command_writes_alike_on_either_machine() {
    let (here, served) = (library(), library());
    let (laptop, server) = (laptop(&served), served.serve());
    let both = |command: &[&str], status: &str| {
        let said = here.run(command);
        assert!(said.starts_with(status), "{command:?}: {said}");
        assert_eq!(remotely(&laptop, &server, command), said);
    };
    let write = |description| [&here, &laptop].map(|home| home.skill("bonsai", description));
    write("Prune a bonsai");
    both(&["publish", "skills/bonsai", "--expect", "new", "--json"], "exit 0");
    let first = here.json(&["show", "bonsai"])["revision"].as_str().unwrap().to_owned();
    write("Prune and wire a bonsai");
    [&here, &laptop].iter().for_each(|home| home.write("skills/bonsai/.env", "TOKEN=1"));
    both(&["publish", "skills/bonsai", "--expect", "new"], "exit 1");
    both(&["publish", "skills/bonsai", "--expect", &first], "exit 0");
    write("Repot a bonsai");
    both(&["publish", "skills/bonsai", "--expect", &first], "exit 1");
    both(&["propose", "skills/bonsai", "--expect", &first, "-m", "Repot"], "exit 1");
    both(&["fetch", "bonsai", "--to", "copy"], "exit 0");
    both(&["restore", "bonsai", &first], "exit 0");
    both(&["fetch", "bonsai", "--to", "copy"], "exit 1");
    both(&["fetch", "bonsai", "--to", "copy", "--update"], "exit 0");
    both(&["archive", "bonsai"], "exit 0");
}

#[test]
fn an_idle_bridge_hears_of_changes_and_erases_what_is_gone() {
    let home = library();
    let (laptop, server) = (laptop(&home), home.serve());
    let mut bridge = Process::start(&mut laptop.command(&["--stdio", "--server", &server.url("")]));
    let old = home.json(&["history", "filler-1"])[1]["revision"].as_str().unwrap().to_owned();
    let [purged, archived] = [format!("filler-1@{old}"), "filler-2".to_owned()]
        .map(|id| std::path::PathBuf::from(bridge.call("get_skill", json!({ "id": id }))["folder"].as_str().unwrap()));
    home.succeed(&["purge", "filler-1", &old]);
    eventually(|| !purged.exists());
    assert!(archived.exists());

    greet(&mut bridge, "older", json!({}));
    bridge.request("ping", json!({}));
    home.succeed(&["archive", "filler-2"]);
    while bridge.read() != json!({ "jsonrpc": "2.0", "method": "notifications/resources/list_changed" }) {}
    eventually(|| !archived.exists());
}

#[test]
fn the_bridge_answers_as_the_server_does() {
    let home = library();
    let (laptop, server) = (laptop(&home), home.serve());
    let mut bridge = Process::start(&mut laptop.command(&["--stdio", "--server", &server.url("")]));
    let mut local = Process::start(&mut home.command(&["--stdio", "--profile", "all"]));
    let uri = json!({ "uri": "skill://plan-trip/SKILL.md" });
    for (method, params) in [
        ("server/discover", json!({})),
        ("tools/list", json!({})),
        ("tools/call", json!({ "name": "list_skills", "arguments": { "limit": "2" } })),
        ("tools/call", json!({ "name": "get_skill", "arguments": {} })),
        ("tools/call", json!({ "name": "find_unserved" })),
        ("prompts/list", json!({})),
        ("resources/list", json!({})),
        ("resources/templates/list", json!({})),
        ("resources/read", uri.clone()),
        ("resources/read", json!({ "uri": "skill://何" })),
        ("resources/directory/read", json!({ "uri": "skill://plan-trip" })),
        ("skills/list", json!({})),
        ("skills/get", uri),
        (
            "completion/complete",
            json!({ "ref": { "type": "ref/prompt", "name": "use_skill" }, "argument": { "name": "id", "value": "pl" } }),
        ),
        ("of/tomorrow", json!({})),
    ] {
        assert_eq!(bridge.request(method, params.clone()), local.request(method, params), "{method}");
    }
    bridge.send(&json!({ "id": 7, "method": 1 }));
    let refusal = bridge.read();
    assert_eq!((&refusal["id"], &refusal["error"]["code"]), (&json!(7), &json!(-32600)));

    bridge.send(&request("subscriptions/listen", json!({ "notifications": { "resourcesListChanged": true } })));
    assert_eq!(bridge.read()["method"], "notifications/subscriptions/acknowledged");
}
