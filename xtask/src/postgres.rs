//! A throwaway PostgreSQL for the tests.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::Result;
use tempfile::TempDir;

use crate::process::{is_root, run};

/// PostgreSQL refuses to run as root.
#[cfg(unix)]
const NOBODY: u32 = 65534;

pub enum Postgres {
    /// The developer's own, from `SKILL_TREE_TEST_POSTGRES`.
    Given(String),
    /// Stopped and deleted when dropped. It listens only on a socket in its private folder.
    Throwaway { programs: PathBuf, folder: TempDir },
}

impl Postgres {
    pub fn start() -> Result<Self> {
        if let Ok(url) = std::env::var("SKILL_TREE_TEST_POSTGRES") {
            return Ok(Self::Given(url));
        }
        let (programs, folder) = (crate::provide::postgres()?, tempfile::tempdir()?);
        #[cfg(unix)]
        {
            std::fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
            if is_root() {
                std::os::unix::fs::chown(&folder, Some(NOBODY), Some(NOBODY))?;
            }
        }
        eprintln!("xtask: starting a throwaway PostgreSQL from {}", programs.display());
        run(command(&programs, &folder, "initdb").args([
            "--username=tests",
            "--auth=trust",
            "--encoding=UTF8",
            "--no-sync",
        ]))?;
        let options =
            format!("-c listen_addresses= -c fsync=off -c max_connections=300 -k '{}'", folder.path().display());
        run(command(&programs, &folder, "pg_ctl").args(["start", "--wait", "--log=log", "-o", &options]))?;
        Ok(Self::Throwaway { programs, folder })
    }

    pub fn url(&self) -> String {
        match self {
            Self::Given(url) => url.clone(),
            Self::Throwaway { folder, .. } => {
                format!("postgres://tests@localhost/postgres?host={}", folder.path().display())
            }
        }
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        if let Self::Throwaway { programs, folder } = self
            && let Err(error) = run(command(programs, folder, "pg_ctl").args(["stop", "--mode=immediate"]))
        {
            eprintln!("xtask: {error}");
        }
    }
}

fn command(programs: &std::path::Path, folder: &TempDir, program: &str) -> Command {
    let mut command = Command::new(programs.join(program));
    command.current_dir(folder).env("PGDATA", folder.path().join("data")).stdout(Stdio::null());
    #[cfg(unix)]
    if is_root() {
        use std::os::unix::process::CommandExt;
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}
