//! Git sources. Every repository is on disk or on loopback, and `insteadOf` stands in for GitHub.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::with_git;
use crate::support::Home;

const SKILL: &str = "---\r\ndescription: Prune a bonsai\r\n---\r\n$Id$\n";

/// A home with the repository `acme/garden`, whose git would rewrite every file that it checked out.
pub(super) fn garden() -> Home {
    garden_in("sha1")
}

fn garden_in(format: &str) -> Home {
    let home = Home::new();
    home.write("hub/acme/garden.git/skills/bonsai/SKILL.md", SKILL);
    home.write("hub/acme/garden.git/skills/bonsai/notes.txt", "one\ntwo\n");
    git(&home, &["init", "--quiet", "--initial-branch=main", "--object-format", format]);
    commit(&home);
    home.write("attributes", "* text eol=crlf ident\n");
    let [hub, attributes] = ["hub", "attributes"].map(|name| home.path(name).display().to_string().replace('\\', "/"));
    let rewrite =
        format!("[url \"file://{hub}/\"]\ninsteadOf = https://github.com/\ninsteadOf = https://git.example.invalid/\n");
    home.write(".gitconfig", format!("{rewrite}[core]\nautocrlf = true\nattributesFile = {attributes}\n"));
    home
}

pub(super) fn git(home: &Home, arguments: &[&str]) -> String {
    let mut command = with_git(home, Command::new("git"));
    command.env("GIT_CONFIG_GLOBAL", home.path("none")).current_dir(home.path("hub/acme/garden.git"));
    let output = command
        .args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"])
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

pub(super) fn commit(home: &Home) {
    git(home, &["add", "--all"]);
    git(home, &["commit", "--quiet", "--message=Change"]);
}

/// Commits a skill to `acme/garden`.
pub(super) fn commit_skill(home: &Home, name: &str, body: &str) {
    home.write(&format!("hub/acme/garden.git/skills/{name}/SKILL.md"), skill_text(name, body));
    commit(home);
}

pub(super) fn skill_text(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: All about {name}\n---\n{body}\n")
}

pub(super) fn skilltree(home: &Home, arguments: &[&str]) -> Value {
    let output = with_git(home, home.command(&["--json"])).args(arguments).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

pub(super) fn problem_at(report: &Value, path: &str) -> String {
    let mut problems = report["problems"].as_array().unwrap().iter();
    let problem = problems.find(|problem| problem["path"].as_str().unwrap().ends_with(path));
    problem.unwrap_or_else(|| panic!("nothing at {path} in {report}"))["message"].to_string()
}

/// Serves the repository's files at `/garden`, as a web server that knows nothing of git does.
fn serve_plainly(home: &Home) -> SocketAddr {
    git(home, &["update-server-info"]);
    serve_folder(home.path("hub/acme/garden.git/.git"), "/garden/")
}

/// Serves a folder's files below a path.
pub(super) fn serve_folder(served: PathBuf, below: &'static str) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut connection in listener.incoming().flatten() {
            let lines = BufReader::new(&connection).lines().map_while(Result::ok);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let path = request.first().and_then(|line| line.split([' ', '?']).nth(1)?.strip_prefix(below));
            let body = path.and_then(|path| std::fs::read(served.join(path)).ok());
            let (status, body) = body.map_or((404, Vec::new()), |body| (200, body));
            let head = format!("HTTP/1.1 {status} Done\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len());
            connection.write_all(&[head.as_bytes(), &body].concat()).ok();
        }
    });
    host
}

#[test]
fn a_repository_comes_byte_for_byte_with_its_commit_and_is_updated() {
    let home = garden();
    assert_eq!(skilltree(&home, &["import", "acme/garden"])["added"], json!(["bonsai"]));
    let skill = home.json(&["show", "bonsai"]);
    assert_eq!((&skill["instructions"], &skill["files"][1]["bytes"]), (&json!(SKILL), &json!(8)));
    assert_eq!(skill["provenance"]["commit"], git(&home, &["rev-parse", "HEAD"]));

    home.write("hub/acme/garden.git/skills/bonsai/notes.txt", "three\n");
    commit(&home);
    assert_eq!(skilltree(&home, &["update"])["changes"][0]["changed"], json!(["notes.txt"]));
    assert_eq!(home.json(&["show", "bonsai"])["provenance"]["commit"], git(&home, &["rev-parse", "HEAD"]));
}

#[test]
fn a_link_names_a_branch_with_slashes_or_a_commit_and_a_folder() {
    let home = garden();
    git(&home, &["switch", "--quiet", "--create", "next/spring"]);
    home.write("hub/acme/garden.git/more skills/ferns/SKILL.md", "Mist them.");
    commit(&home);
    let head = git(&home, &["rev-parse", "HEAD"]);
    git(&home, &["switch", "--quiet", "main"]);
    let import = |source: &str| skilltree(&home, &["import", "--dry-run", source]);
    let link = |rest: &str| format!("https://github.com/acme/garden/{rest}");

    for rest in ["tree/next/spring/more%20skills", &format!("blob/{head}/more%20skills/ferns/SKILL.md")] {
        assert_eq!(import(&link(rest))["added"], json!(["ferns"]), "{rest}");
    }
    assert_eq!(import("acme/garden#next/spring")["added"], json!(["bonsai", "ferns"]));
    assert!(problem_at(&import(&link("tree/main/absent")), "absent").contains("no folder `absent`"));
    assert!(problem_at(&import("acme/garden#absent"), "absent").contains("git could not read it"));
    skilltree(&home, &["import", &link("tree/next/spring/more%20skills")]);
    assert_eq!(skilltree(&home, &["update"])["unchanged"], json!(["ferns"]));
}

#[test]
fn the_links_that_people_paste_import_what_they_show() {
    let home = garden();
    let first = git(&home, &["rev-parse", "HEAD"]);
    git(&home, &["tag", "--annotate", "--message=Release", "v1"]);
    home.write("hub/acme/garden.git/more/fern/SKILL.md", "---\nname: ferns\ndescription: Mist them\n---\n");
    commit(&home);
    git(&home, &["branch", "next/spring"]);
    let (github, other) = ("https://github.com/acme/garden", "https://git.example.invalid/acme/garden");
    for (source, skill) in [
        (format!("{github}/commit/{first}"), "bonsai"),
        (format!("{github}/commit/{first:.8}"), "bonsai"),
        (format!("{github}/releases/tag/v1"), "bonsai"),
        ("acme/garden@v1".to_owned(), "bonsai"),
        ("acme/garden@ferns".to_owned(), "ferns"),
        ("acme/garden@fern".to_owned(), "ferns"),
        ("acme/garden/more".to_owned(), "ferns"),
        (format!("{other}/-/tree/next/spring/more?ref_type=heads"), "ferns"),
        (format!("{other}/src/main/more/fern/SKILL.md"), "ferns"),
        (format!("{other}/src/branch/next/spring/more"), "ferns"),
        (format!("{other}.git#next/spring:more"), "ferns"),
    ] {
        let report = skilltree(&home, &["import", "--dry-run", &source]);
        assert_eq!(report["added"], json!([skill]), "{source}: {report}");
    }
    assert!(problem_at(&skilltree(&home, &["import", "acme/garden@moss"]), "moss").contains("no skill, branch or tag"));
    skilltree(&home, &["import", "acme/garden@ferns"]);
    let report = skilltree(&home, &["update"]);
    assert_eq!((&report["unchanged"], &report["added"]), (&json!(["ferns"]), &json!([])));
}

#[test]
fn a_link_to_one_skill_of_a_plugin_brings_the_files_that_it_shares() {
    let home = garden();
    home.write("hub/acme/garden.git/.claude-plugin/plugin.json", "{}");
    home.write("hub/acme/garden.git/references/soil.md", "Loam.\n");
    home.write(
        "hub/acme/garden.git/skills/water/SKILL.md",
        "---\ndescription: Water\n---\n[Soil](../../references/soil.md)",
    );
    commit(&home);
    assert_eq!(skilltree(&home, &["import", "acme/garden/skills/water"])["added"], json!(["water"]));
    assert_eq!(home.json(&["show", "water"])["files"][0]["path"], ".shared/2/references/soil.md");
    assert_eq!(skilltree(&home, &["import", "acme/garden"])["unchanged"], json!(["water"]));
}

#[test]
fn either_object_format_is_read_whatever_the_users_default() {
    for (format, default) in [("sha256", "sha1"), ("sha1", "sha256")] {
        let home = garden_in(format);
        let config = std::fs::read_to_string(home.path(".gitconfig")).unwrap();
        home.write(".gitconfig", format!("{config}[init]\ndefaultObjectFormat = {default}\n"));
        let pinned = format!("acme/garden#{}", git(&home, &["rev-parse", "HEAD"]));
        for source in ["acme/garden", &pinned, &format!("http://{}/garden", serve_plainly(&home))] {
            let report = skilltree(&home, &["import", "--dry-run", source]);
            assert_eq!(report["added"], json!(["bonsai"]), "{format} {source}: {report}");
        }
    }
}

#[test]
fn submodules_lfs_files_and_links_out_are_left_out_by_name() {
    let home = garden();
    home.write(
        "hub/acme/garden.git/skills/bonsai/film.mp4",
        "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n",
    );
    home.write("hub/acme/garden.git/.claude-plugin/plugin.json", r#"{"name": "garden"}"#);
    home.write("hub/acme/garden.git/commands/water.md", "---\ndescription: Water\n---\n");
    git(&home, &["add", "--all"]);
    let add = |mode: &str, object: &str, path: &str| {
        git(&home, &["update-index", "--add", "--cacheinfo", &format!("{mode},{object},skills/{path}")]);
    };
    add("160000", &git(&home, &["rev-parse", "HEAD"]), "vendored");
    for (path, target) in [("bonsai/out", "../../../../secret"), ("bonsai/in.txt", "notes.txt"), ("alias", "bonsai")] {
        home.write("target", target);
        add("120000", &git(&home, &["hash-object", "-w", home.path("target").to_str().unwrap()]), path);
    }
    git(&home, &["commit", "--quiet", "--message=More"]);

    let report = skilltree(&home, &["import", "acme/garden"]);
    assert_eq!(report["added"], json!(["bonsai", "water"]));
    for (path, cause) in [("vendored", "submodule"), ("film.mp4", "LFS"), ("out", "link"), ("alias", "link")] {
        assert!(problem_at(&report, path).contains(cause), "{report}");
    }
    let files = home.json(&["show", "bonsai"])["files"].clone();
    assert_eq!(
        (&files[1]["path"], &files[1]["sha256"], &files[3]),
        (&json!("in.txt"), &files[2]["sha256"], &Value::Null)
    );
}

#[test]
fn text_never_becomes_an_option_or_a_program() {
    let home = garden();
    for source in [
        "ext::false",
        "ext://false",
        "-oX=1:repo",
        "ssh://-oX=1/repo",
        "acme/garden#--depth",
        "acme/garden#+a",
        "acme/garden#a:../b",
    ] {
        let report = skilltree(&home, &["import", "--", source]);
        assert!(problem_at(&report, source).contains("nor a git address"), "{report}");
    }
}

#[test]
fn credentials_in_a_url_are_neither_shown_nor_stored() {
    let home = garden();
    let host = serve_plainly(&home);
    let [good, absent] = ["garden", "absent"].map(|name| format!("http://someone:hunter2@{host}/{name}"));
    let report = skilltree(&home, &["import", &good, &absent, "http://someone:hunter2/x@127.0.0.1/typo"]);
    assert_eq!((&report["added"], report["problems"].as_array().unwrap().len()), (&json!(["bonsai"]), 2), "{report}");
    assert_eq!(home.json(&["sources"])[0]["address"], format!("http://{host}/garden"));
    let stored =
        std::fs::read_dir(home.path("data")).unwrap().filter_map(|file| std::fs::read(file.unwrap().path()).ok());
    for bytes in stored.chain([report.to_string().into_bytes()]) {
        assert!(!String::from_utf8_lossy(&bytes).contains("hunter2"));
    }
}
