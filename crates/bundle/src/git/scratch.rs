//! The temporary folder of one fetch. Neither it nor git outlives this process, however that ends.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command};

use tempfile::TempDir;

const PREFIX: &str = "skilltree-git-";
const LOCK: &str = "in-use";

/// Is told the id of each git that starts, an empty line when that has ended, or `stop`. Its input closes when we end.
///
/// A git that may ask for a password has to stay in our process group, so its children are then found one by one.
#[cfg(unix)]
const GUARD: &str = r#"trap '' HUP INT TERM
end() { for child in $(pgrep -P "$1"); do end "$child"; done; kill -s KILL "$1"; }
stop() { [ -z "$git" ] || kill -s KILL -- "-$git" || end "$git"; git=; }
git=
while read -r line; do if [ "$line" = stop ]; then stop; else git=$line; fi; done
stop
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }"#;

#[derive(Debug)]
pub(crate) struct Scratch {
    /// A shell that cleans up after us. Windows has none.
    guard: Option<Child>,
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    pub(crate) fn new() -> io::Result<Self> {
        sweep(&std::env::temp_dir());
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir()?;
        let guard = start_guard(folder.path());
        let mut lock = File::create(folder.path().join(LOCK))?;
        // Written only once it is locked, so that no sweep takes a folder that is just being made.
        if lock.lock().is_ok() {
            lock.write_all(b"locked\n")?;
        }
        Ok(Self { guard, _lock: lock, folder })
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Says which git is running, if any.
    pub(super) fn watch(&self, git: Option<&Child>) {
        self.tell(&git.map(|git| git.id().to_string()).unwrap_or_default());
    }

    /// Ends the running git, with the programs that it started.
    pub(super) fn stop(&self, git: &mut Child) {
        if !self.tell("stop") {
            #[cfg(windows)]
            Command::new("taskkill").args(["/F", "/T", "/PID", &git.id().to_string()]).output().ok();
            git.kill().ok();
        }
    }

    fn tell(&self, line: &str) -> bool {
        let input = self.guard.as_ref().and_then(|guard| guard.stdin.as_ref());
        input.is_some_and(|mut input| input.write_all(format!("{line}\n").as_bytes()).is_ok())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes its input first.
        self.guard.as_mut().map(Child::wait);
    }
}

#[cfg(unix)]
fn start_guard(folder: &Path) -> Option<Child> {
    use std::process::Stdio;

    let mut guard = Command::new("/bin/sh");
    guard.args(["-c", GUARD, "sh"]).arg(folder).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    std::os::unix::process::CommandExt::process_group(&mut guard, 0).spawn().ok()
}

#[cfg(not(unix))]
fn start_guard(_: &Path) -> Option<Child> {
    None
}

/// Deletes the folders whose guard had no chance to, as after a power cut.
fn sweep(temporary: &Path) {
    let entries = fs::read_dir(temporary).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        let lock = entry.path().join(LOCK);
        let was_locked = fs::symlink_metadata(&lock).is_ok_and(|lock| lock.is_file() && lock.len() > 0);
        if was_locked && File::open(&lock).is_ok_and(|lock| lock.try_lock().is_ok()) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}
