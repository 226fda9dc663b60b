//! A script with all its children, which end together when the group is dropped.

use std::io;
use std::process::{Child, Command};

/// Holds a shell that leads the process group. It waits on a pipe from us, so it ends the group even if we are killed.
#[cfg(unix)]
pub struct ProcessGroup(Child);

#[cfg(unix)]
impl ProcessGroup {
    pub fn start(script: &mut Command) -> io::Result<(Self, Child)> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL -- -$$"]).env_clear().process_group(0);
        let group = Self(leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
        let script = script.process_group(group.0.id() as libc::pid_t).spawn()?;
        Ok((group, script))
    }
}

#[cfg(unix)]
impl Drop for ProcessGroup {
    #[expect(unsafe_code, reason = "the standard library cannot signal a group")]
    fn drop(&mut self) {
        // SAFETY: the call takes no pointer, and the id stays the group's own until the leader is waited for.
        unsafe { libc::killpg(self.0.id() as libc::pid_t, libc::SIGKILL) };
        self.0.wait().ok();
    }
}

#[cfg(not(unix))]
pub struct ProcessGroup(u32);

#[cfg(not(unix))]
impl ProcessGroup {
    pub fn start(script: &mut Command) -> io::Result<(Self, Child)> {
        script.spawn().map(|script| (Self(script.id()), script))
    }
}

#[cfg(not(unix))]
impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // It fails, harmlessly, if the script has ended already.
        Command::new("taskkill").args(["/F", "/T", "/PID", &self.0.to_string()]).output().ok();
    }
}
