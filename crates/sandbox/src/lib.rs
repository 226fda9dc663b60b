//! Runs one script in a temporary folder, confined and within limits. It never knows the library, or who is asking.

mod interpreter;
#[cfg(target_os = "linux")]
mod linux;
mod process;
mod process_group;
#[cfg(target_os = "linux")]
mod shared_memory;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use skilltree_model::{BundlePath, Error, Result, ScriptCall, ScriptRun};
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
pub struct Workspace {
    folder: TempDir,
    skill: PathBuf,
    /// The root of the skill's plugin, else the skill's own folder.
    root: PathBuf,
}

impl Workspace {
    pub fn new() -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("skilltree-script-").tempdir();
        let folder = folder.map_err(|cause| Error::file(&std::env::temp_dir(), cause))?;
        Ok(Self { skill: folder.path().join("skill"), root: folder.path().join("skill"), folder })
    }

    /// Where the skill's files are to be put. The script starts there.
    pub fn skill_folder(&self) -> PathBuf {
        self.skill.clone()
    }

    /// Moves the skill to its place in a plugin, and gives each shared file a second path, from that plugin's root.
    pub fn place_in_plugin(&mut self, place: &BundlePath, shared: &[(&BundlePath, BundlePath)]) -> Result<()> {
        let make_room = |path: &Path| fs::create_dir_all(path.with_file_name(""));
        let root = self.folder.path().join("plugin");
        let skill = root.join(place.as_str());
        make_room(&skill).and_then(|()| fs::rename(&self.skill, &skill)).map_err(|cause| Error::file(&skill, cause))?;
        for (stored, path) in shared {
            let path = root.join(path.as_str());
            if !path.starts_with(&skill) {
                let linked = make_room(&path).and_then(|()| fs::hard_link(skill.join(stored.as_str()), &path));
                linked.map_err(|cause| Error::file(&path, cause))?;
            }
        }
        (self.skill, self.root) = (skill, root);
        Ok(())
    }

    /// Blocks until the script and its children have ended, then deletes the workspace.
    pub fn run(self, call: &ScriptCall, policy: &Policy) -> Result<ScriptRun> {
        let home = self.folder.path().join("home");
        fs::create_dir(&home).map_err(|cause| Error::file(&home, cause))?;
        let mut command = interpreter::command_for(&self.skill_folder(), &call.path)?;
        command.args(&call.arguments).current_dir(self.skill_folder());
        set_environment(&mut command, &home);
        command.env("CLAUDE_SKILL_DIR", &self.skill).env("CLAUDE_PLUGIN_ROOT", &self.root);
        let sandboxed = match confine(&mut command, self.folder.path(), &policy.private) {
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
