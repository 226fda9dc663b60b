//! The command that agents get, when the program came in a package that may be moved or deleted.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{Home, Process};

const COPY: &str = "data/bin/skilltree";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Runs the program from `path` in the home folder, with `programs` as its `PATH`.
fn run_from(home: &Home, path: &str, programs: &str, arguments: &[&str]) -> String {
    let program = home.path(path);
    if !program.exists() {
        fs::create_dir_all(program.parent().unwrap()).unwrap();
        // Another test's child could inherit the file that this process was writing, and then it could not be run.
        assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_skilltree")).arg(&program).status().unwrap().success());
    }
    let output = in_home(home, path, arguments).env("PATH", home.path(programs)).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn in_home(home: &Home, path: &str, arguments: &[&str]) -> Command {
    let (usual, mut command) = (home.command(&[]), Command::new(home.path(path)));
    let variables = usual.get_envs().filter_map(|(name, value)| Some((name, value?)));
    command.args(arguments).current_dir(home.path("")).env_clear().envs(variables);
    command
}

#[test]
fn an_agent_still_starts_once_the_package_is_gone() {
    let archive = format!("cache/skilltree-{VERSION}-x86_64-linux/skilltree");
    for program in ["cache/_npx/1f/node_modules/skilltree-linux-x64/skilltree", "cache/uv/bin/skilltree", &archive] {
        let home = Home::new();
        home.write("cache/uv/pyvenv.cfg", "");
        // A link that is in the cache too lasts no longer than the program.
        home.write("cache/node_modules/.bin/other", "");
        std::os::unix::fs::symlink(home.path(program), home.path("cache/node_modules/.bin/skilltree")).unwrap();
        let run = |arguments| run_from(&home, program, "cache/node_modules/.bin", arguments);

        run(&["connect", "claude", "--hook", "--dry-run"]);
        assert!(!home.path("data/bin").exists());
        run(&["connect", "claude", "--hook"]);
        fs::remove_dir_all(home.path("cache")).unwrap();

        assert_eq!(home.parsed(".claude.json")["mcpServers"]["skilltree"]["command"], json!(home.path(COPY)));
        assert!(home.read(".claude/settings.json").contains(&format!("{} prompt-hook", home.path(COPY).display())));
        assert!(Process::start(&mut in_home(&home, COPY, &["--stdio"])).tools().contains(&"route_query".to_owned()));
    }
}

#[test]
fn a_package_with_a_lasting_link_needs_no_copy() {
    let home = Home::new();
    home.write("pipx/pyvenv.cfg", "");
    home.write(".local/bin/other", "");
    std::os::unix::fs::symlink(home.path("pipx/bin/skilltree"), home.path(".local/bin/skilltree")).unwrap();
    run_from(&home, "pipx/bin/skilltree", ".local/bin", &["connect", "cursor"]);
    let entry = &home.parsed(".cursor/mcp.json")["mcpServers"]["skilltree"];
    assert_eq!(entry["command"], json!(home.path(".local/bin/skilltree")));
    assert!(!home.path("data/bin").exists());
}

#[test]
fn a_newer_program_replaces_the_copy_and_an_older_one_does_not() {
    for (version, is_replaced) in [("0.1.9", true), ("99.0.0", false)] {
        let home = Home::new();
        home.write(COPY, "another version");
        home.write("data/bin/version", version);
        home.succeed(&["list"]);
        assert_eq!(home.read("data/bin/version").trim(), if is_replaced { VERSION } else { version });
        run_from(&home, "node_modules/skilltree", "", &["connect", "cursor"]);
        assert_eq!(fs::read(home.path(COPY)).unwrap() != b"another version", is_replaced);
    }
}

#[test]
fn a_file_that_is_in_the_place_of_the_copy_is_kept() {
    let home = Home::new();
    home.write(COPY, "the user's own");
    let said = run_from(&home, "node_modules/skilltree", "", &["connect", "cursor"]);
    assert!(said.contains("it did not write it"), "{said}");
    assert_eq!(home.read(COPY), "the user's own");
    assert!(!home.path(".cursor/mcp.json").exists());
}
