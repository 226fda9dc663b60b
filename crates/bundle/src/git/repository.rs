//! Runs the user's own `git` on a bare scratch repository. Nothing is checked out, so no filter or hook can run.

use std::path::Path;
use std::process::{Command, Stdio};

use skilltree_model::{Error, Result, shorten};

use super::address::{GitAddress, Wanted};

const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    "gc.auto=0",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
];
/// Set when we are started from one of git's hooks, and meant for that repository.
const INHERITED: &[&str] =
    &["GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE"];

pub(super) struct Repository<'a> {
    pub(super) address: &'a GitAddress,
    pub(super) scratch: &'a Path,
    pub(super) may_prompt: bool,
}

/// What an address turned out to mean.
pub(super) struct Fetched {
    pub(super) commit: String,
    pub(super) reference: Option<String>,
    pub(super) folder: String,
}

impl Repository<'_> {
    pub(super) fn fetch(&self) -> Result<Fetched> {
        self.run(&["init", "--quiet", "--bare", "--template="])?;
        let (reference, folder) = match &self.address.wanted {
            Wanted::DefaultBranch => (None, String::new()),
            Wanted::Reference(name) => (Some(name.clone()), String::new()),
            Wanted::Linked(rest) => {
                let (name, folder) = rest.split_at(self.reference_length(rest)?);
                (Some(name.to_owned()), folder.trim_matches('/').to_owned())
            }
        };
        let refspec = format!("{}:refs/imported", reference.as_deref().unwrap_or("HEAD"));
        let fetch = |depth: &[&str]| {
            let options = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
            self.run(&[&options[..], depth, &["--", &self.address.remote, &refspec]].concat())
        };
        match fetch(&["--depth=1"]) {
            // A repository on a plain web server can only be fetched whole.
            Err(error) if error.to_string().contains("support shallow") => fetch(&[])?,
            fetched => fetched?,
        };
        let commit = self.run(&["rev-parse", "--verify", "refs/imported^{commit}"])?;
        Ok(Fetched { commit: String::from_utf8_lossy(&commit).trim().to_owned(), reference, folder })
    }

    /// How much of `REF/path` is the reference: the longest branch or tag that fits, else a commit's hash.
    fn reference_length(&self, linked: &str) -> Result<usize> {
        let listed = self.run(&["ls-remote", "--heads", "--tags", "--", &self.address.remote])?;
        let listed = String::from_utf8_lossy(&listed);
        let names = listed.lines().filter_map(|line| line.splitn(3, '/').nth(2));
        let longest = names.filter(|name| crate::layout::is_within(linked, name)).map(str::len).max();
        Ok(longest.or(linked.find('/')).unwrap_or(linked.len()))
    }

    pub(super) fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.command(arguments).output().map_err(cannot_start)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = self.address.scrub(&String::from_utf8_lossy(&output.stderr));
        let said = said.replace("fatal: ", "").split_whitespace().collect::<Vec<_>>().join(" ");
        Err(Error::invalid(
            format!("git could not read it: {}", shorten(said.trim_end_matches('.'), 400)),
            "check the address, and that `git clone` works with it in a terminal",
        ))
    }

    pub(super) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(self.scratch).env("GIT_DIR", self.scratch.join("repository")).env("LC_ALL", "C");
        for name in INHERITED {
            command.env_remove(name);
        }
        if !self.may_prompt {
            command.env("GIT_TERMINAL_PROMPT", "0");
        }
        command.arg("-c").arg(format!("core.hooksPath={}", self.scratch.join("no-hooks").display()));
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments).stdin(Stdio::null());
        command
    }
}

pub(super) fn cannot_start(cause: std::io::Error) -> Error {
    Error::invalid(format!("git could not be started: {cause}"), "install git, or import a downloaded archive instead")
}
