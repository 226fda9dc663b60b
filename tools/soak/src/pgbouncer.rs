//! A throwaway PgBouncer on loopback, in front of a throwaway PostgreSQL.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::{Postgres, Process, eventually};

/// Stopped when dropped.
pub struct PgBouncer {
    pub port: u16,
    _process: Process,
    _folder: TempDir,
}

impl PgBouncer {
    /// `settings` are more lines for its `[pgbouncer]` section.
    pub fn start(program: &Path, postgres: &Postgres, settings: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let configuration = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_type = md5\nauth_file = users\nserver_login_retry = 1\n{settings}\n",
            postgres.port
        );
        let files = [("pgbouncer.ini", configuration), ("users", format!("\"tests\" \"{}\"\n", postgres.password))];
        files.iter().try_for_each(|(name, text)| std::fs::write(folder.path().join(name), text))?;

        let mut command = Command::new(program);
        command.arg("pgbouncer.ini").current_dir(&folder).stderr(Stdio::null());
        #[cfg(unix)]
        if let Some(user) = Postgres::stand_in_for_root() {
            use std::os::unix::process::CommandExt;
            for name in ["", "pgbouncer.ini", "users"] {
                std::os::unix::fs::chown(folder.path().join(name), Some(user), Some(user))?;
            }
            command.uid(user).gid(user);
        }
        let process = Process::start(&mut command).with_context(|| format!("cannot run {}", program.display()))?;
        eventually(|| TcpStream::connect((Ipv4Addr::LOCALHOST, port)).context("PgBouncer did not start"))?;
        Ok(Self { port, _process: process, _folder: folder })
    }
}
