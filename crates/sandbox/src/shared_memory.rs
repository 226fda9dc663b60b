//! Gives a script a `/dev/shm` of its own, which Python's `multiprocessing` needs for its locks.
//!
//! The real one holds other programs' memory, so a folder of the workspace is mounted over it, for the script alone.

use std::ffi::{CStr, CString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::ptr::null;
use std::sync::OnceLock;

/// Does nothing on a machine that forbids the namespaces that this takes. The script then has no shared memory.
pub fn mount_for(command: &mut Command, folder: &Path) {
    static IS_ALLOWED: OnceLock<bool> = OnceLock::new();
    // An attempt that fails halfway cannot be undone, so another process tries first.
    let try_out = || {
        let mut trial = Command::new("/bin/sh");
        mount_at_start(
            trial.args(["-c", ":"]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()),
            folder,
        );
        trial.status().is_ok_and(|status| status.success())
    };
    // The mount would hide a workspace that is itself in shared memory.
    if folder.canonicalize().is_ok_and(|real| !real.starts_with("/dev/shm")) && *IS_ALLOWED.get_or_init(try_out) {
        mount_at_start(command, folder);
    }
}

#[expect(unsafe_code, reason = "only the child is to get the mount, and the standard library cannot make one")]
fn mount_at_start(command: &mut Command, folder: &Path) {
    let folder = CString::new(folder.as_os_str().as_bytes()).unwrap_or_default();
    // SAFETY: these calls take no argument and cannot fail.
    let [user, group] = unsafe { [libc::geteuid(), libc::getegid()] }.map(|id| format!("{id} {id} 1"));
    let mount = move || {
        // SAFETY: each pointer is null where the call allows that, or else to a string that ends in NUL.
        unsafe {
            if libc::unshare(libc::CLONE_NEWNS) != 0 {
                checked(libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS))?;
                write(c"/proc/self/setgroups", "deny")?;
                write(c"/proc/self/uid_map", &user)?;
                write(c"/proc/self/gid_map", &group)?;
            }
            // Or else the next mount would show on the whole machine.
            checked(libc::mount(null(), c"/".as_ptr(), null(), libc::MS_REC | libc::MS_PRIVATE, null()))?;
            checked(libc::mount(folder.as_ptr(), c"/dev/shm".as_ptr(), null(), libc::MS_BIND, null())).map(drop)
        }
    };
    // SAFETY: between fork and exec, `mount` only makes system calls. It allocates nothing and takes no lock.
    unsafe { command.pre_exec(mount) };
}

/// The file is closed when the script starts.
#[expect(unsafe_code, reason = "the standard library may allocate when it opens a file")]
fn write(file: &CStr, text: &str) -> io::Result<()> {
    // SAFETY: both pointers are valid for the lengths that the calls read.
    unsafe {
        let file = checked(libc::open(file.as_ptr(), libc::O_WRONLY | libc::O_CLOEXEC))?;
        checked(libc::write(file, text.as_ptr().cast(), text.len()) as libc::c_int).map(drop)
    }
}

fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
