//! The limits on a running script: its time, its children and its output.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use skilltree_model::{SCRIPT_OUTPUT_BYTES, ScriptCall, ScriptEnd, ScriptRun};

use crate::process_group::ProcessGroup;

const LOOK_EVERY: Duration = Duration::from_millis(5);
/// Without a sandbox, a child can leave the group and hold a pipe open for ever.
const LAST_OUTPUT_WITHIN: Duration = Duration::from_secs(2);

pub fn run(command: &mut Command, call: &ScriptCall, sandboxed: bool) -> io::Result<ScriptRun> {
    let started = Instant::now();
    let (group, mut child) =
        ProcessGroup::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let (stdin, input) = (child.stdin.take(), call.input.clone());
    // A script need not read its input.
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
    let captures = [Capture::start(child.stdout.take()), Capture::start(child.stderr.take())];

    let status = wait_until(&mut child, started + call.time_limit);
    drop(group);
    child.kill()?;
    child.wait()?;
    let status = status?;
    let end = ScriptEnd {
        exit_code: status.and_then(|status| status.code()),
        timed_out: status.is_none(),
        sandboxed,
        duration_ms: started.elapsed().as_millis() as u64,
    };
    let [(stdout, stdout_cut), (stderr, stderr_cut)] = captures.map(Capture::finish);
    Ok(ScriptRun { end, stdout, stderr, truncated: stdout_cut || stderr_cut })
}

fn wait_until(child: &mut Child, deadline: Instant) -> io::Result<Option<ExitStatus>> {
    loop {
        match child.try_wait()? {
            None if Instant::now() < deadline => thread::sleep(LOOK_EVERY),
            status => return Ok(status),
        }
    }
}

/// The start of a stream. The rest is read too, so that the script never waits on a full pipe.
struct Capture {
    /// One byte more than is shown, to tell that there was more.
    kept: Arc<Mutex<Vec<u8>>>,
    ended: Receiver<()>,
}

impl Capture {
    fn start(stream: Option<impl Read + Send + 'static>) -> Self {
        let (kept, (end, ended)) = (Arc::<Mutex<Vec<u8>>>::default(), mpsc::channel());
        let shared = kept.clone();
        thread::spawn(move || {
            let (mut stream, mut buffer) = (stream?, [0; 8192]);
            while let Ok(count @ 1..) = stream.read(&mut buffer) {
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                let room = SCRIPT_OUTPUT_BYTES + 1 - kept.len();
                kept.extend_from_slice(&buffer[..count.min(room)]);
            }
            end.send(()).ok()
        });
        Self { kept, ended }
    }

    /// The text, and whether it was cut.
    fn finish(self) -> (String, bool) {
        self.ended.recv_timeout(LAST_OUTPUT_WITHIN).ok();
        let kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let shown = &kept[..kept.len().min(SCRIPT_OUTPUT_BYTES)];
        (String::from_utf8_lossy(shown).into_owned(), shown.len() < kept.len())
    }
}
