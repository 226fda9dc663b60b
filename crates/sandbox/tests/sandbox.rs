//! Real scripts, against files and listeners that each test makes. On Linux they need Landlock, and fail without it.

#![cfg(unix)]
#![allow(clippy::unwrap_used)]

use std::fs;
use std::process::Command;
use std::time::Duration;

use skilltree_model::{Result, SCRIPT_OUTPUT_BYTES, ScriptCall, ScriptRun};
use skilltree_sandbox::{Policy, Workspace};

const HAS_SANDBOX: bool = cfg!(target_os = "linux");

fn call(arguments: &[&str]) -> ScriptCall {
    ScriptCall {
        path: "run.sh".parse().unwrap(),
        arguments: arguments.iter().map(|argument| argument.to_string()).collect(),
        input: String::new(),
        time_limit: Duration::from_secs(60),
    }
}

fn run_under(policy: &Policy, script: &str, call: &ScriptCall) -> Result<ScriptRun> {
    let workspace = Workspace::new().unwrap();
    fs::create_dir(workspace.skill_folder()).unwrap();
    fs::write(workspace.skill_folder().join(call.path.as_str()), script).unwrap();
    workspace.run(call, policy)
}

fn run(script: &str, call: &ScriptCall) -> ScriptRun {
    let run = run_under(&Policy { accepts_no_sandbox: !HAS_SANDBOX, ..Policy::default() }, script, call).unwrap();
    assert_eq!(run.end.sandboxed, HAS_SANDBOX);
    run
}

/// Waits for a process to end. One that nobody has reaped yet counts as ended.
fn ends(pid: &str) -> bool {
    (0..500).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
        matches!(state.trim_ascii().first(), None | Some(b'Z'))
    })
}

#[test]
fn arguments_and_input_arrive_as_they_were_sent() {
    let call = ScriptCall { input: "in".into(), ..call(&["a b", "$(echo c); d", ""]) };
    let run = run("printf '[%s]' \"$@\"; cat; echo oops >&2; exit 3", &call);
    assert_eq!((&*run.stdout, &*run.stderr, run.end.exit_code), ("[a b][$(echo c); d][]in", "oops\n", Some(3)));
}

#[test]
fn the_environment_is_clean_and_the_copy_is_deleted() {
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
    let run = run(
        "#!/bin/sh\necho note > note && echo note > \"$HOME/note\" && echo \"$CARGO_MANIFEST_DIR|$PWD\"",
        &call(&[]),
    );
    let folder = run.stdout.trim().strip_prefix('|').unwrap();
    assert!(folder.ends_with("skill") && !fs::exists(folder).unwrap(), "{run:?}");
}

#[cfg(target_os = "linux")]
mod confinement {
    use std::net::{TcpListener, UdpSocket};
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::net::{SocketAddr, UnixListener};

    use super::*;

    /// What a script prints in the sandbox and without one. The second shows that the script does reach what it tries.
    fn confined_and_free(script: &str, arguments: &[&str]) -> [String; 2] {
        let no_sandbox = Policy { private: vec!["/usr".into()], accepts_no_sandbox: true };
        [run(script, &call(arguments)), run_under(&no_sandbox, script, &call(arguments)).unwrap()].map(|run| run.stdout)
    }

    #[test]
    fn other_files_and_other_programs_shared_memory_are_out_of_reach() {
        for outside in [tempfile::tempdir().unwrap(), tempfile::tempdir_in("/dev/shm").unwrap()] {
            fs::write(outside.path().join("diary"), "private\n").unwrap();
            let script = "cat \"$1/diary\"; echo new > \"$1/new\" && echo wrote; echo done";
            assert_eq!(
                confined_and_free(script, &[outside.path().to_str().unwrap()]),
                ["done\n", "private\nwrote\ndone\n"]
            );
        }
    }

    #[test]
    fn the_network_is_out_of_reach() {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let ports = [tcp.local_addr(), udp.local_addr()].map(|address| address.unwrap().port().to_string());
        let script = "echo > /dev/tcp/127.0.0.1/$1 && echo tcp; echo > /dev/udp/127.0.0.1/$2 && echo udp; echo done";
        assert_eq!(confined_and_free(script, &[&ports[0], &ports[1]]), ["done\n", "tcp\nudp\ndone\n"]);
    }

    #[test]
    fn local_services_are_out_of_reach() {
        let outside = tempfile::tempdir().unwrap();
        let path = outside.path().join("socket").display().to_string();
        let _listeners =
            [UnixListener::bind(&path), UnixListener::bind_addr(&SocketAddr::from_abstract_name(&path).unwrap())]
                .map(Result::unwrap);
        let script = r"#!/usr/bin/env python3
import socket, sys
for name in sys.argv[1], '\0' + sys.argv[1]:
    try:
        socket.socket(socket.AF_UNIX).connect(name)
        print('reached')
    except PermissionError:
        print('refused')";
        assert_eq!(confined_and_free(script, &[&path]), ["refused\nrefused\n", "reached\nreached\n"]);
    }

    #[test]
    fn python_can_use_a_pool_of_processes_in_shared_memory_of_its_own() {
        let name = format!("/dev/shm/skilltree-test-{}", std::process::id());
        let script = "#!/usr/bin/env python3\nimport multiprocessing, sys\nopen(sys.argv[1], 'w').close()\n\
            with multiprocessing.get_context('fork').Pool(2) as pool: print(pool.map(abs, [-1, -2]))";
        let run = run(script, &call(&[&name]));
        assert_eq!(run.stdout, "[1, 2]\n", "{run:?}");
        assert!(!fs::exists(name).unwrap());
    }
}

#[test]
fn the_time_limit_ends_children_too() {
    // With job control, a child asks for a group of its own, which only the sandbox can deny it.
    let job_control = if HAS_SANDBOX { "set -m;" } else { "" };
    let call = ScriptCall { time_limit: Duration::from_secs(2), ..call(&[]) };
    let run = run(&format!("{job_control} sleep 60 & echo $!; wait"), &call);
    assert_eq!((run.end.timed_out, run.end.exit_code), (true, None));
    assert!(run.stdout.trim().parse::<u32>().is_ok() && ends(run.stdout.trim()), "{run:?}");
}

#[test]
fn a_child_does_not_outlive_its_script() {
    let run = run("sleep 60 & echo $!", &call(&[]));
    assert_eq!(run.end.exit_code, Some(0));
    assert!(ends(run.stdout.trim()));
}

#[test]
fn long_output_is_cut_and_the_script_still_finishes() {
    let run = run("yes | head -c 1000000; echo done >&2", &call(&[]));
    assert_eq!((run.stdout.len(), &*run.stderr, run.truncated), (SCRIPT_OUTPUT_BYTES, "done\n", true));
}

#[test]
fn without_a_sandbox_nothing_runs_unless_the_owner_accepts_it() {
    assert_eq!(run_under(&Policy::default(), "true", &call(&[])).is_ok(), HAS_SANDBOX);

    let exposed = Policy { private: vec!["/usr/share".into()], accepts_no_sandbox: false };
    assert!(run_under(&exposed, "true", &call(&[])).unwrap_err().hint().contains("--accept-no-sandbox"));
    let accepted = run_under(&Policy { accepts_no_sandbox: true, ..exposed }, "true", &call(&[])).unwrap();
    assert_eq!((accepted.end.exit_code, accepted.end.sandboxed), (Some(0), false));
}

#[test]
fn a_document_is_not_a_script() {
    let call = ScriptCall { path: "notes.md".parse().unwrap(), ..call(&[]) };
    assert_eq!(run_under(&Policy::default(), "true", &call).unwrap_err().to_string(), "`notes.md` is not a script");
}
