//! Runs one script in a temporary folder, confined and within limits. It never knows the library, or who is asking.

mod group;
mod interpreter;
#[cfg(target_os = "linux")]
mod linux;
mod process;

use std::path::{Path, PathBuf};
use std::process::Command;

use skilltree_model::{Error, Result, ScriptCall, ScriptRun};
use tempfile::TempDir;

#[cfg(target_os = "linux")]
use crate::linux::confine;

/// What holds for every run.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Folders that a script must not be able to read. A sandbox that would expose one does not count.
    pub private: Vec<PathBuf>,
    /// Whether the owner accepts a run with no sandbox, where there can be none.
    pub accepts_no_sandbox: bool,
}

/// The only place where a script may write.
pub struct Workspace(TempDir);

impl Workspace {
    pub fn new() -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("skilltree-script-").tempdir();
        folder.map(Self).map_err(|cause| Error::file(&std::env::temp_dir(), cause))
    }

    /// Where the skill's files are to be put. The script starts there.
    pub fn skill_folder(&self) -> PathBuf {
        self.0.path().join("skill")
    }

    /// Blocks until the script and its children have ended, then deletes the workspace.
    pub fn run(self, call: &ScriptCall, policy: &Policy) -> Result<ScriptRun> {
        let home = self.0.path().join("home");
        std::fs::create_dir(&home).map_err(|cause| Error::file(&home, cause))?;
        let mut command = interpreter::command_for(&self.skill_folder(), &call.path)?;
        command.args(&call.arguments).current_dir(self.skill_folder());
        set_environment(&mut command, &home);
        let sandboxed = match confine(&mut command, self.0.path(), &policy.private) {
            Ok(()) => true,
            Err(_) if policy.accepts_no_sandbox => false,
            Err(cause) => {
                let hint = "ask the owner, who can accept that by starting Skilltree with `--accept-no-sandbox` too";
                return Err(Error::invalid(format!("the script was not run, as there is no sandbox: {cause}"), hint));
            }
        };
        process::run(&mut command, call, sandboxed).map_err(|cause| {
            Error::invalid(
                format!("cannot run `{}` with `{}`: {cause}", call.path, command.get_program().display()),
                "ask the owner to install that program for the whole system",
            )
        })
    }
}

fn set_environment(command: &mut Command, home: &Path) {
    command.env_clear().env("LANG", "C.UTF-8");
    if cfg!(windows) {
        // Windows has no fixed place for interpreters, and they do not start without its own folder.
        command.envs(["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.envs(["USERPROFILE", "TEMP", "TMP"].map(|name| (name, home)));
    } else {
        command.env("PATH", "/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin").env("HOME", home).env("TMPDIR", home);
    }
}

#[cfg(not(target_os = "linux"))]
fn confine(_: &mut Command, _: &Path, _: &[PathBuf]) -> Result<(), String> {
    Err("only Linux has one".to_owned())
}
