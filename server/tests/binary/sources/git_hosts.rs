//! Hosts that never answer, or that ask for a password. Each is a listener on loopback, or a script in place of ssh.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::with_git;
use crate::support::{Home, eventually};

fn import(home: &Home, source: &str) -> Command {
    with_git(home, home.command(&["import", source]))
}

fn said(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

fn has_scratch(home: &Home) -> bool {
    let mut entries = std::fs::read_dir(home.path("")).unwrap().flatten();
    entries.any(|entry| entry.file_name().to_string_lossy().starts_with("skilltree-git-"))
}

fn script(home: &Home, name: &str, text: &str) -> std::path::PathBuf {
    home.write(name, format!("#!/bin/sh\n{text}\n"));
    std::fs::set_permissions(home.path(name), std::fs::Permissions::from_mode(0o755)).unwrap();
    home.path(name)
}

#[test]
fn a_silent_host_times_out() {
    for scheme in ["git", "http"] {
        let (home, silent) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        let source = format!("{scheme}://{}/skills.git", silent.local_addr().unwrap());
        let said = said(import(&home, &source).env("SKILL_TREE_GIT_TIMEOUT", "1"));
        assert!(said.contains("git timed out: the host sent nothing for 1 second") && !has_scratch(&home), "{said}");
    }
}

#[test]
fn neither_git_nor_its_folder_outlives_a_signal() {
    for (signal, whom) in [("TERM", "-"), ("KILL", "-"), ("KILL", "")] {
        let (home, silent) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        let source = format!("http://{}/skills.git", silent.local_addr().unwrap());
        let mut command = import(&home, &source);
        let mut process =
            command.env("SKILL_TREE_GIT_TIMEOUT", "600").stdin(Stdio::null()).process_group(0).spawn().unwrap();
        let (mut connection, _) = silent.accept().unwrap();
        assert!(has_scratch(&home));
        let kill = format!("kill -s {signal} -- {whom}{}", process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        process.wait().unwrap();

        // The connection closes only when the program that git started has ended.
        connection.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        connection.read_to_end(&mut Vec::new()).unwrap();
        eventually(|| !has_scratch(&home));
    }
}

#[test]
fn a_folder_that_a_power_cut_left_is_swept_by_the_next_fetch() {
    let home = super::git::garden();
    home.write("skilltree-git-old/in-use", "locked\n");
    assert!(import(&home, "acme/garden").output().unwrap().status.success());
    assert!(!has_scratch(&home));
}

#[test]
fn nothing_asks_for_a_password_where_nobody_can_answer() {
    let (home, listener) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let source = format!("http://{}/private.git", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut connection in listener.incoming().flatten() {
            let refusal =
                "HTTP/1.1 401 No\r\nwww-authenticate: Basic\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";
            connection.read(&mut [0; 4096]).and_then(|_| connection.write_all(refusal.as_bytes())).ok();
        }
    });
    let dialog = script(&home, "dialog", "touch \"$HOME/asked\"");
    home.write(".gitconfig", format!("[core]\naskPass = {}\n", dialog.display()));
    let refusal = said(import(&home, &source).env("GIT_ASKPASS", &dialog).env("SSH_ASKPASS", &dialog));
    assert!(refusal.contains("credential helper") && !home.path("asked").exists(), "{refusal}");

    // A process group that git leads is a session of its own, which has no terminal for ssh to ask on.
    let ssh = script(
        &home,
        "ssh",
        "echo \"askpass $SSH_ASKPASS_REQUIRE, $(ps -o stat= -p $(ps -o pgid= -p $$))\" >&2; exit 1",
    );
    let refusal = said(import(&home, "git@example.invalid:private.git").env("GIT_SSH", ssh));
    let state = refusal.split_once("askpass never, ").and_then(|(_, rest)| rest.split(' ').next());
    assert!(state.is_some_and(|state| state.contains('s')), "{refusal}");
}
