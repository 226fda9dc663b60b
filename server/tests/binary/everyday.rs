//! Editing, merging and removing skills, and installing them for any agent.

use serde_json::json;

use crate::support::Home;

const LINES: &str = "---\nname: bonsai\ndescription: Prune a bonsai tree\n---\nFirst.\n\nSecond.\n\nThird.\n";
const COPY: &str = ".claude/skills/bonsai/SKILL.md";

fn with_bonsai() -> Home {
    let home = Home::new();
    home.write("skills/bonsai/SKILL.md", LINES);
    home.skill("compost", "Turn the heap");
    home.succeed(&["import", "skills"]);
    home
}

fn instructions(home: &Home, id: &str) -> String {
    home.json(&["show", id])["instructions"].as_str().unwrap().to_owned()
}

/// Runs a command with an editor that is this shell script. `$1` is the file, and `$SKILLTREE` the program.
#[cfg(unix)]
pub fn with_editor(home: &Home, script: &str, arguments: &[&str]) -> (bool, String) {
    home.write("my editor.sh", script);
    let mut command = home.command(arguments);
    command.env("EDITOR", format!("sh '{}'", home.path("my editor.sh").display()));
    command.env("PATH", std::env::var_os("PATH").unwrap()).env("SKILLTREE", env!("CARGO_BIN_EXE_skilltree"));
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[cfg(unix)]
pub fn replacing(old: &str, new: &str) -> String {
    format!("sed 's/{old}/{new}/' \"$1\" > \"$1~\" && mv \"$1~\" \"$1\"\n")
}

/// Publishes a change as if someone else had made it.
fn publish_elsewhere(home: &Home, old: &str, new: &str) -> String {
    home.write("elsewhere/bonsai/SKILL.md", instructions(home, "bonsai").replace(old, new));
    let base = home.json(&["show", "bonsai"])["revision"].as_str().unwrap().to_owned();
    format!("publish elsewhere/bonsai --expect {base}")
}

fn change_in_library(home: &Home, old: &str, new: &str) {
    home.succeed(&publish_elsewhere(home, old, new).split(' ').collect::<Vec<_>>());
}

#[cfg(unix)]
#[test]
fn an_edit_is_published_and_reaches_the_installed_copies() {
    let home = with_bonsai();
    home.write("shop/README.md", "");
    home.succeed(&["install", "bonsai", "--agent", "claude-code"]);
    home.succeed(&["install", "bonsai", "--agent", "codex", "--project", "shop"]);

    let (is_ok, said) = with_editor(&home, &replacing("Second", "Changed"), &["edit", "bonsai", "-m", "Clearer"]);

    assert!(is_ok, "{said}");
    let expected = LINES.replace("Second", "Changed");
    assert_eq!([home.read(COPY), home.read("shop/.agents/skills/bonsai/SKILL.md")], [expected.clone(), expected]);
    assert_eq!(home.json(&["history", "bonsai"])[0]["message"], "Clearer");
    assert_eq!(home.read("skills/bonsai/SKILL.md"), LINES);
    home.succeed(&["sync", "--check"]);
}

#[cfg(unix)]
#[test]
fn an_invalid_edit_is_kept_and_opens_again() {
    let home = with_bonsai();
    let spoil = replacing("^description: .*", "description:") + &replacing("Third", "An hour of work");
    let (is_ok, said) = with_editor(&home, &spoil, &["edit", "bonsai"]);
    assert!(!is_ok && said.contains("description") && said.contains("your text is kept"), "{said}");
    assert_eq!(instructions(&home, "bonsai"), LINES);

    let (is_ok, said) = with_editor(&home, &replacing("^description:", "description: Mended"), &["edit", "bonsai"]);
    assert!(is_ok, "{said}");
    assert!(instructions(&home, "bonsai").contains("description: Mended\n---\nFirst.\n\nSecond.\n\nAn hour of work."));
    assert!(!home.path("data/drafts/edited/bonsai").exists());
}

#[cfg(unix)]
#[test]
fn an_edit_merges_with_a_change_made_meanwhile_and_marks_only_what_overlaps() {
    let home = with_bonsai();
    let meanwhile = |old, new| format!("\"$SKILLTREE\" {}\n", publish_elsewhere(&home, old, new));
    let (is_ok, said) =
        with_editor(&home, &(meanwhile("First", "One") + &replacing("Third", "Three")), &["edit", "bonsai"]);
    assert!(is_ok && said.contains("merged with revision"), "{said}");
    assert!(instructions(&home, "bonsai").ends_with("One.\n\nSecond.\n\nThree.\n"));

    let both = meanwhile("One.\n\nSecond", "Theirs.\n\nTwo") + &replacing("One", "Mine");
    let (is_ok, said) = with_editor(&home, &both, &["edit", "bonsai"]);
    assert!(!is_ok && said.contains("SKILL.md:5") && said.contains("< Theirs.\n  > Mine."), "{said}");
    let marked = "<<<<<<< in the library\nTheirs.\n=======\nMine.\n>>>>>>> your edit\n\nTwo.\n\nThree.\n";
    assert!(home.read("data/drafts/edited/bonsai/SKILL.md").ends_with(marked));

    assert!(with_editor(&home, "", &["edit", "bonsai"]).1.contains("still has the markers"));
    let resolve = "grep -v -e '^[<=>]' -e Theirs \"$1\" > \"$1~\" && mv \"$1~\" \"$1\"";
    assert!(with_editor(&home, resolve, &["edit", "bonsai"]).0);
    assert!(instructions(&home, "bonsai").ends_with("Mine.\n\nTwo.\n\nThree.\n"));
}

#[cfg(unix)]
#[test]
fn a_new_skill_starts_from_the_template_and_is_not_made_of_it_alone() {
    let home = with_bonsai();
    assert!(with_editor(&home, "", &["new", "water-plants"]).1.contains("no skill was created"));
    assert!(with_editor(&home, "", &["new", "bonsai"]).1.contains("skilltree edit bonsai"));

    let (is_ok, said) =
        with_editor(&home, &replacing("^description: .*", "description: Water them"), &["new", "water-plants"]);
    assert!(is_ok, "{said}");
    assert!(
        instructions(&home, "water-plants")
            .starts_with("---\nname: water-plants\ndescription: Water them\n---\n\n# Water plants")
    );
}

#[test]
fn an_edit_in_one_copy_is_adopted_and_reaches_the_others() {
    let home = with_bonsai();
    home.succeed(&["install", "bonsai", "--agent", "claude-code,codex"]);
    home.write(COPY, LINES.replace("First", "One"));
    change_in_library(&home, "Third", "Three");
    assert!(home.run(&["sync", "--check"]).contains("skilltree adopt bonsai"));

    home.succeed(&["adopt"]);

    let merged = LINES.replace("First", "One").replace("Third", "Three");
    for text in [instructions(&home, "bonsai"), home.read(COPY), home.read(".agents/skills/bonsai/SKILL.md")] {
        assert_eq!(text, merged);
    }
    home.succeed(&["sync", "--check"]);

    home.write(COPY, merged.replace("Second", "Mine"));
    change_in_library(&home, "Second", "Theirs");
    let said = home.run(&["adopt", "bonsai"]);
    assert!(said.starts_with("exit 1") && said.contains("< Theirs.\n  > Mine."), "{said}");
    assert!(home.read(COPY).contains("Mine"));
}

#[test]
fn what_was_adapted_in_a_copy_is_no_part_of_its_edit() {
    let home = Home::new();
    let bare = "---\ndescription: Prune a bonsai tree\n---\nFirst.\n\nSecond.\n";
    home.write("skills/bonsai/SKILL.md", bare);
    home.succeed(&["install", "skills", "--agent", "codex"]);
    let copy = ".agents/skills/bonsai/SKILL.md";
    assert!(home.read(copy).contains("name: "));
    home.write(copy, home.read(copy).replace("Second", "Two"));

    home.succeed(&["adopt", "bonsai"]);

    assert_eq!(instructions(&home, "bonsai"), bare.replace("Second", "Two"));
    home.succeed(&["sync", "--check"]);
}

#[test]
fn an_update_shows_its_lines_and_merges_with_an_edit() {
    let home = with_bonsai();
    change_in_library(&home, "First", "One");
    home.write("skills/bonsai/SKILL.md", LINES.replace("Third", "Three"));
    let edited = instructions(&home, "bonsai");

    let said = home.succeed(&["update", "--dry-run", "--diff"]);
    assert!(
        said.contains("merged with your edit: bonsai") && said.contains("-Third.\n+Three.") && !said.contains("One"),
        "{said}"
    );
    assert_eq!(
        (home.json(&["outdated"])["merged"].clone(), instructions(&home, "bonsai")),
        (json!(["bonsai"]), edited)
    );

    home.succeed(&["update", "--strict"]);
    assert!(instructions(&home, "bonsai").ends_with("One.\n\nSecond.\n\nThree.\n"));
    assert!(home.json(&["history", "bonsai"])[0]["message"].as_str().unwrap().starts_with("Merged"));
    assert_eq!(home.json(&["update"])["unchanged"], json!(["bonsai", "compost"]));

    home.write("skills/bonsai/SKILL.md", LINES.replace("First", "Theirs").replace("Third", "Three"));
    assert_eq!(home.json(&["update"])["conflicts"], json!(["bonsai"]));
    assert!(home.succeed(&["conflicts"]).contains("< One.\n    > Theirs."));
}

#[test]
fn a_removed_skill_takes_its_copies_along_and_does_not_come_back() {
    let home = with_bonsai();
    home.succeed(&["install", "bonsai", "--agent", "claude-code,codex"]);
    home.succeed(&["bundle", "create", "garden", "bonsai", "compost"]);
    home.succeed(&["profile", "create", "gardener", "--bundle", "garden"]);
    home.write(".agents/skills/bonsai/notes.md", "Mine.");

    let plan = home.run(&["rm", "bonsai"]);
    for expected in
        ["exit 1", "`garden`", "`gardener`", ".claude/skills/bonsai is deleted", ".agents/skills/bonsai stays", "--yes"]
    {
        assert!(plan.contains(expected), "{expected} is not in {plan}");
    }
    assert!(home.run(&["remove", "bonsai", "absent", "--yes"]).starts_with("exit 1"));
    assert_eq!(home.read(COPY), LINES);

    home.succeed(&["remove", "bonsai", "--yes"]);
    assert!(!home.path(COPY).exists());
    assert_eq!([home.read(".agents/skills/bonsai/notes.md"), home.read("skills/bonsai/SKILL.md")], ["Mine.", LINES]);
    for again in [&["update"][..], &["import", "skills"]] {
        assert_eq!(home.json(again)["added"], json!([]));
    }
    assert_eq!(home.json(&["import", "skills/bonsai"])["added"], json!(["bonsai"]));
    assert_eq!(home.json(&["bundle", "show", "garden"])["skills"], json!(["compost"]));
}

#[test]
fn commands_take_several_ids() {
    let home = with_bonsai();
    for (command, state) in [("archive", "archived"), ("unarchive", "active"), ("hold", "held"), ("approve", "active")]
    {
        let skills = home.json(&[command, "bonsai", "compost"]);
        assert_eq!([&skills[0]["state"], &skills[1]["state"]], [state, state], "{command}");
    }
    assert_eq!(home.json(&["move", "bonsai", "compost", "life/garden"])[1]["branch"], "garden");
    assert_eq!(home.json(&["check", "bonsai", "compost"]).as_array().unwrap().len(), 2);
    let said = home.run(&["archive", "bonsai", "absent", "compost"]);
    assert!(said.starts_with("exit 1\nbonsai is now archived.") && said.contains("no skill `absent`"), "{said}");
    assert_eq!(home.json(&["search", "heap"])[0]["id"], "compost");
}

#[test]
fn skills_are_installed_for_any_known_agent_and_any_named_folder() {
    let home = with_bonsai();
    home.write(".codeium/windsurf/settings.json", "{}");
    home.write("shop/README.md", "");
    home.succeed(&["agents", "add", "mine", "own/skills", "--in-project", ".mine/skills"]);
    assert_eq!(home.json(&["agents", "--all"]).as_array().unwrap().len(), 80);

    home.succeed(&["add", "bonsai"]);
    home.succeed(&["install", "compost", "--agent", "goose,mine", "--project", "shop"]);
    for copy in [
        ".codeium/windsurf/skills/bonsai",
        "own/skills/bonsai",
        "shop/.goose/skills/compost",
        "shop/.mine/skills/compost",
    ] {
        assert!(home.path(copy).join("SKILL.md").is_file(), "{copy}");
    }
    assert!(home.run(&["install", "bonsai", "--agent", "nobody"]).contains("there is no agent `nobody`"));
    assert!(home.run(&["connect", "windsurf"]).contains("not an agent that Skilltree can set up"));

    home.write(".qwen/skills/sweep/SKILL.md", "---\nname: sweep\ndescription: Sweep the floor\n---\n");
    let found = home.json(&["scan"]);
    assert_eq!(
        found["skills"].as_array().unwrap().iter().map(|it| &it["agents"][0]).collect::<Vec<_>>(),
        ["Qwen Code"]
    );
    home.succeed(&["uninstall", "bonsai"]);
    assert!(!home.path("own/skills/bonsai").exists());
}

#[test]
fn a_lock_file_gets_a_newer_version_only_when_it_needs_one() {
    let home = with_bonsai();
    for (agent, version) in [("codex", 1), ("goose", 2)] {
        home.succeed(&["install", "bonsai", "--agent", agent]);
        assert_eq!(home.parsed(".config/skilltree/skilltree.lock")["version"], version);
    }
}
