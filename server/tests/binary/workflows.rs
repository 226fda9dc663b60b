//! Workflows through the command line and MCP.

use serde_json::json;

use crate::support::{Home, Process};

const SHIP_NOTES: &str = r#"{"version":1,"name":"ship-notes","description":"Draft release notes, then review them.",
 "nodes":[{"id":"draft","skill":"release-notes","tool":"claude","constraints":"Under 300 words"},
          {"id":"review","skill":"copy-edit","tool":"codex"}],
 "edges":[{"from":"draft","to":"review","mode":"manual"}]}"#;

fn import(home: &Home, file: &str) {
    home.write("project/workflow.json", file);
    assert!(home.run(&["workflow", "import", "project/workflow.json"]).starts_with("exit 0\nImported ship-notes@"));
}

fn folders(home: &Home, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(home.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn an_invalid_draft_is_kept_but_neither_generated_nor_run() {
    let home = Home::new();
    import(&home, &SHIP_NOTES.replace("manual", "auto").replace("copy-edit", "proofread"));
    insta::assert_snapshot!(home.run(&["workflow", "validate", "ship-notes"]), @r"
    exit 1
    node review: the skill `proofread` is missing from the library
      to fix it: import it, or use the id of one that is there
    edge draft → review: it is `auto`, but crosses tools, from claude to codex
      to fix it: make it `manual`, or give both steps the same tool
    --- stderr
    error: `ship-notes` has 2 problems
    hint: fix it in the designer, or in its file and import that again
    ");
    for command in [
        &["workflow", "generate", "ship-notes", "--project", "project"][..],
        &["sync", "--skill", "ship-notes", "--project", "project"],
        &["workflow", "start", "ship-notes"],
    ] {
        assert!(home.run(command).starts_with("exit 1"), "{command:?}");
    }
    assert_eq!(folders(&home, "project"), ["workflow.json"]);
    import(&home, SHIP_NOTES);
    assert_eq!(home.run(&["workflow", "validate", "ship-notes"]), "exit 0\nship-notes is valid.\n");
}

#[test]
fn each_tool_gets_the_package_and_its_own_skills_and_an_edit_is_never_overwritten() {
    let home = Home::new();
    import(&home, SHIP_NOTES);
    let generate = ["workflow", "generate", "ship-notes", "--project", "project"];
    let preview = home.json(&[&generate[..], &["--dry-run"]].concat());
    assert_eq!((folders(&home, "project").len(), preview["copies"].as_array().unwrap().len()), (1, 4));

    assert!(home.run(&generate).starts_with("exit 0"));
    assert_eq!(folders(&home, "project/.claude/skills"), ["release-notes", "ship-notes"]);
    assert_eq!(folders(&home, "project/.agents/skills"), ["copy-edit", "ship-notes"]);
    let read = |path: &str| std::fs::read_to_string(home.path(&format!("project/{path}"))).unwrap();
    assert_eq!(read(".agents/skills/ship-notes/SKILL.md"), preview["files"]["SKILL.md"]);
    let exported = home.run(&["workflow", "export", "ship-notes"]);
    assert_eq!(exported, format!("exit 0\n{}", read(".claude/skills/ship-notes/workflow.json")));

    // A sync never moves a generated workflow, which may have become a draft.
    import(&home, &SHIP_NOTES.replace("manual", "auto"));
    assert!(home.run(&["sync", "--update", "--check", "--project", "project"]).starts_with("exit 0"));

    import(&home, &SHIP_NOTES.replace("300", "200"));
    home.write("project/.claude/skills/ship-notes/SKILL.md", "Mine.");
    assert!(home.run(&generate).contains("it was edited in place"));
    assert_eq!(read(".claude/skills/ship-notes/SKILL.md"), "Mine.");
    assert!(read(".agents/skills/ship-notes/workflow.json").contains("200"));
}

#[test]
fn a_dropped_tool_loses_only_the_copies_that_were_generated_for_it() {
    let generate = ["workflow", "generate", "ship-notes"];
    let choose = ["sync", "--skill", "copy-edit", "--agent", "codex"];
    let other = ["workflow", "generate", "other"];
    for (commands, left) in [
        (&[&generate[..]][..], &[][..]),
        (&[&choose, &generate], &["copy-edit"]),
        (&[&generate, &choose], &["copy-edit"]),
        (&[&generate, &other], &["copy-edit", "other"]),
    ] {
        let home = Home::new();
        import(&home, SHIP_NOTES);
        home.write("other.json", SHIP_NOTES.replace("ship-notes", "other"));
        home.json(&["workflow", "import", "other.json"]);
        commands.iter().for_each(|command| _ = home.json(command));

        import(&home, &SHIP_NOTES.replace("codex", "claude"));
        home.json(&[&generate[..], &["--tool", "claude"]].concat());
        assert!(home.path(".agents/skills/ship-notes").exists(), "only the tools that are named are touched");
        home.json(&generate);
        assert_eq!(folders(&home, ".agents/skills"), left, "{commands:?}");
        assert!(home.run(&["sync", "--check"]).starts_with("exit 0"));
    }
}

#[test]
fn nothing_moves_a_skill_that_a_generated_workflow_pins() {
    let home = Home::new();
    home.skill("proofread", "Finds typos.");
    let first = home.json(&["publish", "skills/proofread", "--expect", "new"])["revision"].to_string();
    import(&home, &SHIP_NOTES.replace(r#""copy-edit""#, &format!(r#""proofread","revision":{first}"#)));
    home.skill("proofread", "Finds more typos.");
    home.json(&["publish", "skills/proofread", "--expect", first.trim_matches('"')]);
    home.json(&["workflow", "generate", "ship-notes"]);
    home.json(&["sync", "--update"]);

    home.write("other.json", SHIP_NOTES.replace("ship-notes", "other").replace("copy-edit", "proofread"));
    home.json(&["workflow", "import", "other.json"]);
    assert!(
        home.run(&["workflow", "generate", "other"]).contains("`ship-notes` is generated here and pins `proofread`")
    );
    assert!(std::fs::read_to_string(home.path(".agents/skills/proofread/SKILL.md")).unwrap().contains("Finds typos."));
}

#[test]
fn the_run_tools_come_with_a_workflow_and_no_key_releases_a_step() {
    let home = Home::new();
    let mut agent = Process::start(&mut home.command(&["--stdio"]));
    let before = agent.tools();
    import(&home, SHIP_NOTES);
    let run_tools = ["list_workflows", "start_run", "get_run_step", "report_run_step", "update_run"];
    assert_eq!(agent.tools().strip_prefix(&before[..]).unwrap(), run_tools);
    assert_eq!(Process::start(&mut home.command(&["--stdio", "--profile", "reader"])).tools(), before);

    let started = agent.call("start_run", json!({ "workflow": "ship-notes", "tool": "claude" }));
    assert_eq!(started["skill"]["instructions"], home.json(&["show", "release-notes"])["instructions"]);
    let run = started["run"].as_str().unwrap();
    agent.call("report_run_step", json!({ "run": run, "step": "draft", "outcome": "completed", "summary": "Done." }));

    home.json(&["profile", "create", "all", "--scope", "all", "--allow", "create,update,archive,propose,run"]);
    let (key, server) = (home.json(&["key", "create", "all"]), home.serve());
    for verb in ["release", "confirm", "decline"] {
        let mut command = home.command(&["workflow", verb, run, "-m", "Yes", "--server", &server.url("")]);
        let output = command.env("SKILL_TREE_TOKEN", key["key"].as_str().unwrap()).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("only the library's owner may release"), "{output:?}");
    }
    assert_eq!(home.json(&["workflow", "runs"])[0]["status"], "waiting");
    assert_eq!(home.json(&["workflow", "release", run])["status"], "ready");
    assert_eq!(agent.call("get_run_step", json!({ "run": run, "tool": "codex" }))["step"]["id"], "review");
}

#[test]
fn a_person_finishes_their_own_step_and_chooses_its_branch() {
    let home = Home::new();
    let nodes = json!([{ "id": "look", "tool": "manual" }, { "id": "fix", "skill": "copy-edit", "tool": "cursor" }]);
    let edges = json!([{ "from": "look", "to": "fix", "mode": "manual", "when": "it has typos" }]);
    let file = json!({ "version": 1, "name": "ship-notes", "description": "Looks.", "nodes": nodes, "edges": edges });
    import(&home, &file.to_string());
    let started = home.json(&["workflow", "start", "ship-notes"]);
    let run = started["run"].as_str().unwrap();
    assert!(home.run(&["workflow", "finish", run, "look"]).contains("`fix` if it has typos"));
    assert_eq!(home.json(&["workflow", "finish", run, "look", "--branch", "none"])["status"], "completed");
    assert_eq!(home.json(&["workflow", "run", run])["steps"][1]["status"], "skipped");
}
