//! The sandbox: Landlock for files and TCP, and two seccomp filters for what Landlock leaves open.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::shared_memory;

/// The first that covers TCP, in Linux 6.7.
const REQUIRED: ABI = ABI::V4;
const NEWEST: ABI = ABI::V10;

/// What interpreters need. The rest of `/etc` holds secrets, and `/proc` holds other processes' environments.
const READABLE: &[&str] = &[
    "/bin",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/etc/fonts",
    "/etc/group",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/etc/perl",
    "/etc/ssl/openssl.cnf",
    "/lib",
    "/lib64",
    "/sbin",
    "/usr",
];

/// Confines the command to `workspace` once it starts, or says why this machine cannot.
pub fn confine(command: &mut Command, workspace: &Path, private: &[PathBuf]) -> Result<(), String> {
    let is_exposed = |folder: &PathBuf| READABLE.iter().any(|readable| folder.starts_with(readable));
    if private.iter().filter_map(|folder| folder.canonicalize().ok()).any(|folder| is_exposed(&folder)) {
        return Err("the library or the home folder lies among the system's programs, which scripts read".to_owned());
    }
    let memory = workspace.join("shm");
    std::fs::create_dir(&memory).map_err(|cause| format!("its folder cannot be made: {cause}"))?;
    let ruleset =
        ruleset(&[workspace, &memory]).map_err(|_| "it needs Linux 6.7 or later, with Landlock switched on")?;
    let mut ruleset = Some(ruleset);
    let filters = filters().map_err(|cause| format!("its seccomp filter does not suit this machine: {cause}"))?;
    shared_memory::mount_for(command, &memory);
    let restrict = move || {
        let failed = || io::Error::from_raw_os_error(libc::EPERM);
        ruleset.take().ok_or_else(failed)?.restrict_self().map_err(|_| failed())?;
        filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter).map_err(|_| failed()))
    };
    // SAFETY: between fork and exec, `restrict` only makes system calls. It allocates nothing and takes no lock.
    #[expect(unsafe_code, reason = "only the child is to be confined, not a thread of the server")]
    unsafe {
        command.pre_exec(restrict);
    }
    Ok(())
}

fn ruleset(writable: &[&Path]) -> Result<RulesetCreated, RulesetError> {
    // Root could otherwise make a device file for the disk.
    let in_workspace = AccessFs::from_all(NEWEST) & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(REQUIRED))?
        .handle_access(AccessNet::from_all(REQUIRED))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(READABLE, AccessFs::from_read(NEWEST)))?
        .add_rules(path_beneath_rules(["/dev/null"], AccessFs::ReadFile | AccessFs::WriteFile))?
        .add_rules(path_beneath_rules(writable, in_workspace))
}

/// Whether Landlock keeps a script from every local socket but its own. Python's `multiprocessing` uses such sockets.
fn confines_local_sockets() -> bool {
    let ruleset =
        Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::ResolveUnix);
    ruleset.and_then(|ruleset| ruleset.scope(Scope::AbstractUnixSocket)).is_ok()
}

fn filters() -> Result<[BpfProgram; 2], BackendError> {
    // A call without rules always gets the answer.
    let answering = |calls: [(libc::c_long, Vec<SeccompRule>); 2], errno: i32| {
        #[allow(clippy::useless_conversion, reason = "a C long is narrower on some machines")]
        let rules = calls.map(|(call, rules)| (i64::from(call), rules)).into();
        let machine = std::env::consts::ARCH.try_into()?;
        BpfProgram::try_from(SeccompFilter::new(
            rules,
            SeccompAction::Allow,
            SeccompAction::Errno(errno as u32),
            machine,
        )?)
    };
    let is_not_local = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, libc::AF_UNIX as u64)?;
    let sockets = if confines_local_sockets() { vec![SeccompRule::new(vec![is_not_local])?] } else { Vec::new() };
    Ok([
        // On most kernels Landlock lets UDP, Multipath TCP and local services' sockets through.
        answering([(libc::SYS_socket, sockets), (libc::SYS_io_uring_setup, Vec::new())], libc::EACCES)?,
        // These seem to succeed, but every child stays in the group that the time limit ends.
        answering([(libc::SYS_setsid, Vec::new()), (libc::SYS_setpgid, Vec::new())], 0)?,
    ])
}
