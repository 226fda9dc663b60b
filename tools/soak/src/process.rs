//! Running the binary, and seeing what it takes.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const LONGEST_RUN: Duration = Duration::from_secs(600);
const SAMPLING: Duration = Duration::from_millis(2);

/// In bytes.
#[derive(Clone, Copy, Default)]
pub struct Memory {
    /// Resident and not part of any file. The system takes mapped files away as it likes, which would hide growth.
    pub own: u64,
    pub peak: u64,
}

/// None where there is no `/proc`, and once the process has ended.
pub fn memory(process: u32) -> Option<Memory> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(Memory { own: bytes_in(&status, "RssAnon:")?, peak: bytes_in(&status, "VmHWM:")? })
}

fn bytes_in(table: &str, name: &str) -> Option<u64> {
    let value = table.lines().find_map(|line| line.strip_prefix(name))?;
    Some(value.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}

/// A command that has ended.
pub struct Ran {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
    /// In bytes, as last seen within two milliseconds of its end.
    pub peak_memory: u64,
}

impl Ran {
    /// Its result, if it succeeded.
    pub fn json(&self) -> Result<Value> {
        ensure!(self.status.success(), "{}: {}{:.2000}", self.status, self.stderr, self.stdout);
        Ok(serde_json::from_str(&self.stdout)?)
    }
}

/// Runs a command to its end, or kills it after ten minutes.
pub fn run(command: &mut Command) -> Result<Ran> {
    Ran::until(command, LONGEST_RUN)
}

impl Ran {
    /// Runs a command, and kills it if it is still running after `limit`.
    pub fn until(command: &mut Command, limit: Duration) -> Result<Self> {
        let started = Instant::now();
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).context("no pipes")?;
        let (open, closed) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let stdout = scope.spawn(move || (text_of(stdout), drop(open)).0);
            let stderr = scope.spawn(move || text_of(stderr));
            let mut peak_memory = 0;
            while closed.recv_timeout(SAMPLING.min(limit.saturating_sub(started.elapsed())))
                == Err(RecvTimeoutError::Timeout)
            {
                peak_memory = memory(child.id()).map_or(peak_memory, |memory| memory.peak);
                if started.elapsed() >= limit {
                    child.kill()?;
                    break;
                }
            }
            let (status, elapsed) = (child.wait()?, started.elapsed());
            let [stdout, stderr] = [stdout, stderr].map(|reader| reader.join().unwrap_or_default());
            Ok(Self { status, stdout, stderr, elapsed, peak_memory })
        })
    }
}

fn text_of(mut pipe: impl Read) -> String {
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes).ok();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A process that speaks in lines of JSON. Killed when dropped.
pub struct Process {
    child: Child,
    stdout: BufReader<ChildStdout>,
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Self { stdout: BufReader::with_capacity(1 << 16, child.stdout.take().context("no pipe")?), child })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn memory(&self) -> Memory {
        memory(self.id()).unwrap_or_default()
    }

    /// In bytes, with each shared page divided among the processes that use it.
    pub fn proportional_memory(&self) -> Result<u64> {
        let table = std::fs::read_to_string(format!("/proc/{}/smaps_rollup", self.id()))?;
        bytes_in(&table, "Pss:").context("the system does not count proportional memory")
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.child.stdin.as_mut().context("no pipe")?.write_all(bytes)?)
    }

    pub fn read(&mut self) -> Result<Value> {
        let mut line = String::new();
        ensure!(self.stdout.read_line(&mut line)? > 0, "the process ended");
        serde_json::from_str(&line).with_context(|| format!("not JSON: {line:.200}"))
    }

    /// Ends its input, and gives all that it prints until it has succeeded.
    pub fn finish(mut self) -> Result<String> {
        drop(self.child.stdin.take());
        let (printed, status) = (text_of(&mut self.stdout), self.child.wait()?);
        ensure!(status.success(), "it ended with {status}");
        Ok(printed)
    }

    /// Asks it to stop, as a service manager would.
    pub fn terminate(&self) -> Result<()> {
        let sent = Command::new("sh").args(["-c", "kill -TERM \"$0\"", &self.id().to_string()]).status()?;
        ensure!(sent.success(), "the signal was not sent");
        Ok(())
    }

    pub fn wait(&mut self) -> Result<ExitStatus> {
        crate::eventually(|| self.child.try_wait()?.context("it is still running"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
