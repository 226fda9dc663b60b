//! Revisions, profiles and remote use, from a terminal.

use std::collections::BTreeMap;
use std::path::Path;

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::support::{Home, Process, Server, TOKEN};

/// Each file's bytes and executable bit, by path.
type Files = BTreeMap<String, (Vec<u8>, bool)>;

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}"))
}

/// Another machine, whose commands go to a server with a key.
struct Laptop<'server> {
    home: Home,
    server: &'server Server,
}

impl<'server> Laptop<'server> {
    fn new(server: &'server Server, key: &str) -> Self {
        let home = Home::new();
        home.write("data/.env", format!("SKILL_TREE_TOKEN={key}"));
        Self { home, server }
    }

    fn run(&self, arguments: &[&str]) -> String {
        self.home.run(&[arguments, &["--server", &self.server.url("")]].concat())
    }
}

#[test]
fn a_stale_publish_explains_how_to_recover() {
    let home = Home::new();
    home.skill("bonsai", "Prune a bonsai");
    let first = home.json(&["publish", "skills/bonsai", "--expect", "new"]);
    let publish = || home.run(&["publish", "skills/bonsai", "--expect", text(&first["revision"]), "-m", "Wire it too"]);
    home.skill("bonsai", "Prune and wire a bonsai");
    home.write("skills/bonsai/.env", "TOKEN=1");
    assert_snapshot!(publish(), @r"
    exit 0
    bonsai is now at revision d2912d1.
    --- stderr
    note: .env: left out: a .env file holds private settings; name it `.env.example` if it is a sample
    ");
    assert_snapshot!(publish(), @r"
    exit 1
    --- stderr
    error: `bonsai` is now at revision d2912d17412dedbc265f524ed4080933560e881fca6f1b060655597d2d228143, but this change started from c2cf1b8
    hint: get the current revision, make your change to it, and send it again expecting that one
    ");
    assert_snapshot!(home.run(&["diff", "bonsai"]), @r"
    exit 0
    --- a/SKILL.md
    +++ b/SKILL.md
    @@ -1,5 +1,5 @@
     ---
     name: bonsai
    -description: Prune a bonsai
    +description: Prune and wire a bonsai
     ---
     Steps.
    ");
    assert_eq!(home.json(&["restore", "bonsai", text(&first["revision"])])["revision"], first["revision"]);
    assert_eq!(home.json(&["history", "bonsai"])[1]["message"], "Wire it too");
    assert_snapshot!(home.run(&["fetch", "bonsai", "--to", "skills/bonsai"]), @r"
    exit 1
    --- stderr
    error: skills/bonsai holds other or edited files, and was left as it is
    hint: choose a new or empty folder; `--update` replaces an unedited copy of another revision
    ");
    home.json(&["archive", "bonsai"]);
    assert_eq!(home.json(&["list", "--archived"])[0]["id"], "bonsai");
}

#[test]
fn a_running_agent_follows_its_profile() {
    let home = Home::new();
    assert!(home.run(&["--stdio", "--profile", "ci"]).contains("there is no profile `ci`"));
    home.json(&["bundle", "create", "writing", "copy-edit", "release-notes"]);
    assert_snapshot!(home.run(&["profile", "create", "ci", "--skill", "plan-trip", "--bundle", "writing", "--allow", "propose,run"]), @r"
    exit 0
    profile  ci
    grants   bundle writing, plan-trip (3 skills now)
    may      read, propose, run
    ");
    let mut agent = Process::start(&mut home.command(&["--stdio", "--profile", "ci"]));
    assert_eq!(agent.call("list_skills", json!({}))["total"], 3);
    home.json(&["bundle", "remove", "writing", "copy-edit"]);
    home.json(&["profile", "remove", "ci", "--skill", "plan-trip"]);
    assert_eq!(agent.call("list_skills", json!({}))["total"], 1);
    assert!(home.run(&["profile", "remove", "ci", "--skill", "release-notes"]).contains("does not list"));
    assert!(home.run(&["bundle", "delete", "writing"]).contains("the profile `ci` grants"));
    home.json(&["profile", "delete", "ci"]);
    assert!(text(&agent.ask("list_skills", json!({}))["error"]["message"]).contains("no profile `ci`"));
}

#[test]
fn a_key_publishes_and_bridges_until_it_is_revoked() {
    let home = Home::new();
    home.json(&["profile", "create", "laptop", "--allow", "create,update,propose"]);
    let (key, server) = (home.json(&["key", "create", "laptop"]), home.serve());
    let laptop = Laptop::new(&server, text(&key["key"]));
    laptop.home.skill("bonsai", "Prune a bonsai");
    // More than a reader may send, and more than one page to fetch.
    laptop.home.write("skills/bonsai/photo.bin", vec![0xff; 4 << 20]);
    assert!(laptop.run(&["publish", "skills/bonsai", "--expect", "new"]).starts_with("exit 0"));
    assert!(laptop.run(&["fetch", "bonsai", "--to", "copy"]).starts_with("exit 0"));
    assert!(read_files(&laptop.home.path("copy"), "") == read_files(&laptop.home.path("skills/bonsai"), ""));

    let base = home.json(&["show", "bonsai"])["revision"].take();
    std::fs::remove_file(laptop.home.path("skills/bonsai/photo.bin")).unwrap();
    laptop.run(&["propose", "skills/bonsai", "--expect", text(&base), "-m", "Drop the photo"]);
    home.json(&["proposal", "accept", text(&home.json(&["proposal", "list"])[0]["id"])]);
    assert!(laptop.run(&["proposal", "list", "--all"]).contains("accepted"));
    assert!(laptop.run(&["publish", "copy", "--expect", text(&base)]).contains("is now at revision"));
    assert!(laptop.run(&["fetch", "bonsai", "--to", "copy", "--update"]).contains("1 file."));

    assert!(laptop.run(&["archive", "bonsai"]).contains("may not archive"));

    let mut bridge = Process::start(&mut laptop.home.command(&["--stdio", "--server", &server.url("/mcp")]));
    assert_eq!(bridge.call("list_skills", json!({}))["total"], 1);
    home.json(&["key", "revoke", text(&key["id"])]);
    assert!(text(&bridge.ask("list_skills", json!({}))["error"]["message"]).contains("revoked"));
    assert!(laptop.run(&["list"]).contains("revoked"));
}

#[test]
fn a_key_is_not_sent_over_plain_http_to_another_host() {
    let home = Home::new();
    home.write("data/.env", "SKILL_TREE_TOKEN=unsent");
    for address in ["http://skills.invalid", "http://localhost.invalid:4783/mcp", "http://127.0.0.1.invalid"] {
        for mode in ["list", "--stdio"] {
            let output = home.run(&[mode, "--server", address]);
            assert!(output.starts_with("exit 1\n--- stderr\nerror: a key is not sent over plain HTTP"), "{output}");
        }
    }
}

fn read_files(folder: &Path, prefix: &str) -> Files {
    let mut files = Files::new();
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, metadata) = (format!("{prefix}{}", entry.file_name().to_str().unwrap()), entry.metadata().unwrap());
        #[cfg(unix)]
        let executable = std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 != 0;
        #[cfg(not(unix))]
        let executable = false;
        match metadata.is_dir() {
            true => files.extend(read_files(&entry.path(), &format!("{path}/"))),
            false => drop(files.insert(path, (std::fs::read(entry.path()).unwrap(), executable))),
        }
    }
    files
}

#[test]
fn whatever_is_imported_is_fetched_byte_for_byte() {
    let bytes = prop_oneof![
        prop::collection::vec(any::<u8>(), 0..300),
        "(\\PC|\r|\n|\u{feff}|\u{0}){0,200}".prop_map(String::into_bytes),
        // Around the size of a stored chunk.
        (any::<u8>(), (1_usize << 20) - 1..(1 << 20) + 2).prop_map(|(byte, length)| vec![byte; length]),
    ];
    let files = prop::collection::btree_map(
        "([a-c]{1,2}/){0,3}[x-z][x-z 写#%]{0,5}\\.(md|sh|bin)",
        (bytes, any::<bool>()),
        0..5,
    );
    let skills = (files, "\u{feff}?", "\r?\n", "(\\PC|\r|\n){0,200}");
    let config =
        ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };

    let home = Home::new();
    let server = home.serve();
    let round_trip = |(files, mark, ending, body): (Files, String, String, String)| {
        let laptop = Laptop::new(&server, TOKEN);
        let [source, local, remote] = ["source", "local", "remote"].map(|folder| laptop.home.path(folder));
        let header = "---\nname: sample\ndescription: A sample\n---\n".replace('\n', &ending);
        laptop.home.write("source/SKILL.md", format!("{mark}{header}{body}"));
        for (path, (bytes, _executable)) in files {
            laptop.home.write(&format!("source/{path}"), bytes);
            #[cfg(unix)]
            if _executable {
                std::fs::set_permissions(source.join(path), std::os::unix::fs::PermissionsExt::from_mode(0o755))
                    .unwrap();
            }
        }
        home.json(&["import", source.to_str().unwrap(), "--replace"]);
        home.json(&["fetch", "sample", "--to", local.to_str().unwrap()]);
        laptop.run(&["fetch", "sample", "--to", "remote"]);
        prop_assert!([local, remote].iter().all(|copy| read_files(copy, "") == read_files(&source, "")));
        Ok(())
    };
    TestRunner::new(config).run(&skills, round_trip).unwrap();
}
