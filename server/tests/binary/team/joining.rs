//! Logging in and out, and where the key goes.

use std::net::TcpListener;
use std::path::Path;

use super::Team;
use crate::support::Home;

fn files_with(folder: &Path, text: &str) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = entries.flat_map(|path| match path.is_dir() {
        true => files_with(&path, text),
        false if String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains(text) => {
            vec![path.file_name().unwrap().to_string_lossy().into_owned()]
        }
        false => Vec::new(),
    });
    found.collect()
}

#[test]
fn two_commands_set_a_teammate_up_and_the_key_is_in_one_private_file() {
    let team = Team::new();
    team.lead.write("data/.env", "SKILL_TREE_PUBLIC_ORIGIN=https://skills.example.com\n");
    let said = team.lead.succeed(&["key", "create", "team"]);
    assert!(
        said.contains(
            "skilltree login https://skills.example.com\n  skilltree --server https://skills.example.com setup"
        ),
        "{said}"
    );

    let ana = team.join("team", "Ana");
    ana.succeed(&team.with_server(&["setup", "--yes"]));
    ana.succeed(&team.with_server(&["install", "deploy"]));

    let key = ana.parsed("data/logins.json")["keys"][&team.url].as_str().unwrap().to_owned();
    assert_eq!(files_with(&ana.path(""), &key), ["logins.json"]);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&ana.path("data/logins.json").metadata().unwrap()) & 0o777, 0o600);
    let settings = ana.read(".claude/settings.json");
    assert!(settings.contains("SessionStart") && settings.contains(&team.url), "{settings}");
    let status = ana.succeed(&["status"]);
    assert!(status.contains("You are Ana, with the profile `team`. It gives you 2 skills."), "{status}");
    assert!(status.contains(&format!("It also gets the skills of {}.", team.url)), "{status}");

    ana.succeed(&["logout"]);
    assert_eq!(files_with(&ana.path(""), &key), [""; 0]);
    assert!(!ana.read(".claude.json").contains("--server") && !ana.read(".claude/settings.json").contains("--server"));
    ana.succeed(&["setup", "--undo", "--yes"]);
    assert_eq!(ana.parsed(".claude/settings.json"), serde_json::json!({}));
}

#[test]
fn a_wrong_key_is_not_kept_and_the_lead_does_not_log_in_to_their_own_library() {
    let (team, ana) = (Team::new(), Home::new());
    let login = |home: &Home, key: &str| {
        let output = home.command(&["login", &team.url]).env("SKILL_TREE_TOKEN", key).output().unwrap();
        assert!(!output.status.success() && !home.path("data/logins.json").exists());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(login(&ana, "wrong").contains("key"));
    assert!(login(&ana, "").contains("no key for"));
    assert!(login(&team.lead, &team.key("team", "Lead")).contains("serves this very library"));
}

#[test]
fn a_strangers_lock_file_gets_no_key_and_no_request() {
    let (team, stranger) = (Team::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    stranger.set_nonblocking(true).unwrap();
    let (ana, elsewhere) = (team.join("team", "Ana"), format!("http://{}", stranger.local_addr().unwrap()));
    ana.write("shop/README.md", "");
    ana.succeed(&team.with_server(&["install", "deploy", "--project", "shop"]));
    ana.write("theirs/skilltree.lock", ana.read("shop/skilltree.lock").replace(&team.url, &elsewhere));
    let key = ana.parsed("data/logins.json")["keys"][&team.url].as_str().unwrap().to_owned();

    let run = |command: &[&str]| {
        let output = ana.command(command).env("SKILL_TREE_TOKEN", &key).output().unwrap();
        assert!(!output.status.success());
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let said = run(&["sync", "--project", "theirs"]);
    assert!(said.contains(&format!("skilltree login {elsewhere}")), "{said}");
    assert!(run(&["--server", &elsewhere, "list"]).contains("so it is not sent to"));
    assert!(run(&["login", &elsewhere]).contains("so it is not sent to"));
    assert!(stranger.accept().is_err(), "the stranger's server was called");
}
