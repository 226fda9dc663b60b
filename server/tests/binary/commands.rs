//! The command line, as it reads in a terminal and in a script.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::Home;

#[test]
fn an_import_says_what_it_did_and_what_it_left_out() {
    let home = Home::new();
    home.write(
        "skills/bonsai/SKILL.md",
        "---\nname: bonsai\ndescription: Prune a bonsai. Gently.\ncategory: life/garden\n---\n",
    );
    home.write("skills/broken/SKILL.md", b"caf\xe9");
    assert_snapshot!(home.run(&["import", "skills"]), @r"
    exit 0
    Imported 1 skill: 1 added, 0 updated, 0 unchanged.
      added: bonsai
    Archived 24 examples; `skilltree examples on` brings them back.
    --- stderr
    problem: [HOME]/skills/broken: not imported: the encoding of SKILL.md is not UTF-8; save it as UTF-8
    ");
    assert_snapshot!(home.run(&["list"]), @r"
    exit 0
    bonsai  life/garden  both  Prune a bonsai
    ");
    assert_snapshot!(home.run(&["tree"]), @r"
    exit 0
    Library (1)
    └─ Life (1)
       └─ Garden (1)
          └─ bonsai
    ");
    assert_snapshot!(home.run(&["show", "bonsai"]), @r"
    exit 0
    id        bonsai
    place     life/garden
    scope     both
    state     active
    revision  d7d30045568a2eeca6bc44f4cdf821f205a98f78efc0e2a73382f47469f19d85
    from      [HOME]/skills/bonsai

    SKILL.md  80 bytes

    ---
    name: bonsai
    description: Prune a bonsai. Gently.
    category: life/garden
    ---
    ");
}

#[test]
fn failure_exits_with_1_and_misuse_with_2() {
    let home = Home::new();
    home.write("empty/README.md", "");
    assert_snapshot!(home.run(&["import", "empty"]), @r"
    exit 1
    --- stderr
    problem: [HOME]/empty: no skill found: looked for folders with a SKILL.md, and for .zip and .skill files
    error: nothing could be imported
    hint: give a folder that has a SKILL.md somewhere below it, and fix what is listed
    ");
    assert_snapshot!(home.run(&["show", "nothing"]), @r"
    exit 1
    --- stderr
    error: there is no skill `nothing`
    hint: list the skills, or route the task, to get a skill's id
    ");
    assert_snapshot!(home.run(&["open"]), @r"
    exit 1
    --- stderr
    error: there is no server running on this library
    hint: start one with `skilltree serve`, which also signs you in
    ");
    for misuse in [&["list", "--scope", "home"][..], &["route"], &["--stdio", "list"], &["--port", "1", "list"]] {
        assert!(home.run(misuse).starts_with("exit 2\n--- stderr"), "{misuse:?}");
    }
}

#[test]
fn json_has_the_documented_fields() {
    let home = Home::new();
    home.skill("bonsai", "Prune a bonsai");
    let fields = |value: &serde_json::Value, names: &str| {
        assert!(names.split(' ').all(|name| value.get(name).is_some()), "{value} lacks one of {names}");
    };
    fields(&home.json(&["import", "skills"]), "added updated unchanged problems");
    let listed = home.json(&["list"]);
    fields(&listed[0], "id title description version revision category branch scope");
    assert_eq!((&listed[0]["version"], &listed[0]["scope"]), (&json!(null), &json!("both")));
    fields(&home.json(&["show", "bonsai"])["files"][0], "path bytes sha256 executable");
    fields(
        &home.json(&["route", "prune it"]),
        "id status provider selectedSkill confidence trace candidates jev message durationMs",
    );
    fields(&home.json(&["tree"]), "id name type children");
    fields(&home.json(&["activity"])["events"][0], "id at type title actor skillId data");
    fields(&home.json(&["key", "create", "reader"]), "id key");
}

#[test]
fn a_skill_cannot_send_commands_to_the_terminal() {
    let home = Home::new();
    home.write("skills/sly/SKILL.md", "---\nname: sly\ndescription: Sly\n---\n\u{1b}]0;owned\u{7}\rhidden");
    home.json(&["import", "skills"]);
    assert!(!home.run(&["show", "sly"]).contains(['\u{1b}', '\u{7}', '\r']));
}

#[test]
fn settings_come_from_the_data_folder_and_never_from_the_working_folder() {
    let home = Home::new();
    let setting = "\u{feff}SKILL_TREE_DATABASE_URL=mysql://nowhere\r\n";
    home.write(".env", setting);
    assert!(home.run(&["list"]).starts_with("exit 0"));
    home.write("data/.env", setting);
    assert!(home.run(&["list"]).contains("not a PostgreSQL address"));
    assert!(home.run(&["list", "--data-dir", "other"]).starts_with("exit 0"));
}

#[cfg(unix)]
#[test]
fn a_new_library_is_readable_by_its_owner_only() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    home.json(&["list"]);
    assert_eq!(home.path("data").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}
