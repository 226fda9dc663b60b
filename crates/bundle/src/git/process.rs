//! Runs the user's own `git` on a bare scratch repository. Nothing is checked out, so no filter or hook can run.

use std::io::{self, IsTerminal, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use skilltree_model::{Error, Result, count_of, shorten};

use super::address::GitAddress;
use super::scratch::Scratch;

const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    // The scratch repository need not survive a power cut.
    "core.fsync=none",
    // Only a pack that is kept whole reports its progress.
    "fetch.unpackLimit=1",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
];
/// Set when we are started from one of git's hooks, and meant for that repository.
const INHERITED: &[&str] =
    &["GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE"];
/// Each stops one way of asking: in the terminal, by git's or ssh's dialog, or by a credential manager's.
const NO_PROMPTS: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GCM_INTERACTIVE", "never"),
];

const TIMEOUT_VARIABLE: &str = "SKILL_TREE_GIT_TIMEOUT";
const SILENCE_SECONDS: u64 = 30;
/// Leaves time to find and type a password.
const SILENCE_SECONDS_WITH_PROMPTS: u64 = 120;
/// A host that keeps sending a little gets this many times as long.
const SILENCES_IN_ALL: u32 = 60;
/// The cause of a failure comes last, after any amount of progress.
const MESSAGE_BYTES: usize = 16 * 1024;

pub(crate) struct Git<'a> {
    pub(crate) address: &'a GitAddress,
    pub(super) scratch: &'a Scratch,
    can_prompt: bool,
    longest_silence: Duration,
}

enum Received {
    Output(Vec<u8>),
    Message(Vec<u8>),
}

impl<'a> Git<'a> {
    pub(crate) fn new(address: &'a GitAddress, scratch: &'a Scratch, may_prompt: bool) -> Result<Self> {
        let can_prompt = may_prompt && io::stdin().is_terminal();
        let seconds = match std::env::var(TIMEOUT_VARIABLE).ok().filter(|typed| !typed.trim().is_empty()) {
            None if can_prompt => SILENCE_SECONDS_WITH_PROMPTS,
            None => SILENCE_SECONDS,
            Some(typed) => {
                typed.trim().parse().ok().filter(|seconds| (1..=86_400).contains(seconds)).ok_or_else(|| {
                    Error::invalid(
                        format!("{TIMEOUT_VARIABLE} is not valid"),
                        "set it to a number of seconds from 1 to 86400",
                    )
                })?
            }
        };
        Ok(Self { address, scratch, can_prompt, longest_silence: Duration::from_secs(seconds) })
    }

    /// Gives what git printed, or what it said of its failure.
    pub(super) fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.attempt(arguments)?.map_err(|said| failure(&said))
    }

    /// The outer error is a git that did not start or did not finish, which no other attempt would mend.
    pub(super) fn attempt(&self, arguments: &[&str]) -> Result<Result<Vec<u8>, String>> {
        let mut command = self.command(arguments);
        let mut git = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_start)?;
        self.scratch.watch(Some(&git));
        let heard = self.listen(&mut git);
        if heard.is_err() {
            self.scratch.stop(&mut git);
        }
        let status = git.wait();
        self.scratch.watch(None);
        let (output, messages) = heard?;
        Ok(if status.map_err(cannot_start)?.success() { Ok(output) } else { Err(self.in_words(&messages)) })
    }

    /// Collects git's output and messages until it ends.
    fn listen(&self, git: &mut Child) -> Result<(Vec<u8>, Vec<u8>)> {
        let (sender, heard) = mpsc::channel();
        forward(git.stdout.take(), sender.clone(), Received::Output);
        forward(git.stderr.take(), sender, Received::Message);
        let (mut output, mut messages) = (Vec::new(), Vec::new());
        let (started, mut last_heard, mut received) = (Instant::now(), Instant::now(), 0);
        loop {
            match heard.recv_timeout(Duration::from_millis(200)) {
                Ok(Received::Output(bytes)) => output.extend(bytes),
                Ok(Received::Message(bytes)) => {
                    messages.extend(bytes);
                    messages.drain(..messages.len().saturating_sub(MESSAGE_BYTES));
                }
                Err(RecvTimeoutError::Disconnected) => return Ok((output, messages)),
                // A shared ssh connection outlives git, and keeps its pipes open.
                Err(RecvTimeoutError::Timeout) if matches!(git.try_wait(), Ok(Some(_))) => {
                    if last_heard.elapsed() > Duration::from_secs(2) {
                        return Ok((output, messages));
                    }
                    continue;
                }
                Err(RecvTimeoutError::Timeout) if last_heard.elapsed() < self.longest_silence => continue,
                // From a plain web server, git downloads a pack without a word.
                Err(RecvTimeoutError::Timeout) if self.pack_bytes() > received => received = self.pack_bytes(),
                Err(RecvTimeoutError::Timeout) => {
                    return Err(timed_out("the host sent nothing for", self.longest_silence));
                }
            }
            last_heard = Instant::now();
            if started.elapsed() > self.longest_silence * SILENCES_IN_ALL {
                return Err(timed_out("it had not finished after", self.longest_silence * SILENCES_IN_ALL));
            }
        }
    }

    fn pack_bytes(&self) -> u64 {
        let packs = std::fs::read_dir(self.scratch.path().join("repository/objects/pack")).into_iter().flatten();
        packs.filter_map(|pack| Some(pack.ok()?.metadata().ok()?.len())).sum()
    }

    /// One line, without progress or credentials.
    fn in_words(&self, messages: &[u8]) -> String {
        let said = self.address.scrub(&String::from_utf8_lossy(messages));
        let is_progress = |line: &&str| [" objects:", " deltas:", "remote: Total "].iter().any(|it| line.contains(it));
        let lines = said.split(['\n', '\r']).filter(|line| !is_progress(line));
        lines.flat_map(|line| line.trim_start_matches("fatal: ").split_whitespace()).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn command(&self, arguments: &[&str]) -> Command {
        let (mut command, scratch) = (Command::new("git"), self.scratch.path());
        command.current_dir(scratch).env("GIT_DIR", scratch.join("repository")).env("LC_ALL", "C");
        for name in INHERITED {
            command.env_remove(name);
        }
        if !self.can_prompt {
            command.envs(NO_PROMPTS).args(["-c", "core.askPass=", "-c", "credential.interactive=false"]);
            leave_terminal(&mut command);
        }
        command.arg("-c").arg(format!("core.hooksPath={}", scratch.join("no-hooks").display()));
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments).stdin(Stdio::null());
        command
    }
}

fn forward(stream: Option<impl Read + Send + 'static>, to: Sender<Received>, kind: fn(Vec<u8>) -> Received) {
    std::thread::spawn(move || {
        let (mut stream, mut buffer) = (stream?, vec![0; 64 * 1024]);
        while let Ok(count @ 1..) = stream.read(&mut buffer) {
            to.send(kind(buffer[..count].to_vec())).ok()?;
        }
        Some(())
    });
}

/// ssh asks on the terminal of its session, whatever its standard input is. In a new session it has none.
#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library cannot start a session")]
fn leave_terminal(command: &mut Command) {
    // SAFETY: the call takes no pointer.
    let new_session = || if unsafe { libc::setsid() } < 0 { Err(io::Error::last_os_error()) } else { Ok(()) };
    // SAFETY: between fork and exec this makes one system call, and neither allocates nor takes a lock.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, new_session) };
}

#[cfg(windows)]
fn leave_terminal(command: &mut Command) {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
}

pub(super) fn failure(said: &str) -> Error {
    let needs_login =
        ["terminal prompts disabled", "unable to get password", "Host key verification", "Permission denied ("];
    let hint = match needs_login.iter().any(|sign| said.contains(sign)) {
        true => "check the address; a private repository needs a terminal, a credential helper or an SSH agent",
        false => "check the address, and that `git clone` works with it in a terminal",
    };
    Error::invalid(format!("git could not read it: {}", shorten(said.trim_end_matches('.'), 400)), hint)
}

fn timed_out(cause: &str, time: Duration) -> Error {
    Error::invalid(
        format!("git timed out: {cause} {}", count_of(time.as_secs() as usize, "second")),
        format!("check the address and the network, or set {TIMEOUT_VARIABLE} to more seconds"),
    )
}

pub(super) fn cannot_start(cause: io::Error) -> Error {
    Error::invalid(format!("git could not be started: {cause}"), "install git, or import a downloaded archive instead")
}
