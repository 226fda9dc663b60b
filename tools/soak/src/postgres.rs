//! A throwaway PostgreSQL on loopback, with a password. `xtask` includes this file too.

use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// Stopped and deleted when dropped.
pub struct Postgres {
    pub port: u16,
    pub password: String,
    programs: PathBuf,
    folder: TempDir,
}

impl Postgres {
    /// `programs` is the folder that holds `initdb` and `pg_ctl`.
    pub fn create(programs: &Path) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        #[cfg(unix)]
        std::fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        let password = format!("{:016x}", RandomState::new().hash_one(()));
        std::fs::write(folder.path().join("password"), &password)?;
        #[cfg(unix)]
        if let Some(user) = Self::stand_in_for_root() {
            for path in [folder.path(), &folder.path().join("password")] {
                std::os::unix::fs::chown(path, Some(user), Some(user))?;
            }
        }
        let mut postgres = Self { port: 0, password, programs: programs.to_owned(), folder };
        postgres
            .run("initdb", &["--username=tests", "--auth=md5", "--pwfile=password", "--encoding=UTF8", "--no-sync"])?;
        postgres.port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        postgres.start()?;
        Ok(postgres)
    }

    /// Its address as seen through a port, which is its own or a relay's.
    pub fn url(&self, port: u16) -> String {
        format!("postgres://tests:{}@127.0.0.1:{port}/postgres", self.password)
    }

    pub fn start(&self) -> Result<()> {
        let settings = "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c max_connections=300";
        self.run("pg_ctl", &["start", "--wait", "--log=log", "-o", &format!("{settings} -p {}", self.port)])
    }

    /// As abruptly as a crash.
    pub fn stop(&self) -> Result<()> {
        self.run("pg_ctl", &["stop", "--mode=immediate"])
    }

    /// If we are root, which PostgreSQL refuses and no file's mode binds: the id of `nobody`.
    #[cfg(unix)]
    pub fn stand_in_for_root() -> Option<u32> {
        Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout.trim_ascii() == b"0").then_some(65534)
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Result<()> {
        let mut command = Command::new(self.programs.join(program));
        command.args(arguments).current_dir(&self.folder).env("PGDATA", self.folder.path().join("data"));
        #[cfg(unix)]
        if let Some(user) = Self::stand_in_for_root() {
            use std::os::unix::process::CommandExt;
            command.uid(user).gid(user);
        }
        let output =
            command.output().with_context(|| format!("cannot run {program} in {}", self.programs.display()))?;
        ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop().ok();
    }
}
