//! A throwaway home and data folder, and the servers that run in one.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Http, HttpMcp, Process, Ran, StdioMcp};

/// Every home's `SKILL_TREE_TOKEN`.
pub const TOKEN: &str = "token-for-trials";

/// Deleted when dropped. Its commands inherit nothing of our environment, and have the model switched off.
pub struct Home {
    /// The program, and any arguments that come before the binary's own.
    pub launcher: Vec<OsString>,
    variables: BTreeMap<&'static str, OsString>,
    root: PathBuf,
    _folder: TempDir,
}

impl Home {
    pub fn new(binary: impl AsRef<Path>) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("skilltree-trial-").tempdir()?;
        let root = folder.path().canonicalize()?;
        let variables = BTreeMap::from([
            ("HOME", root.clone().into()),
            ("TMPDIR", root.clone().into()),
            ("SKILL_TREE_DATA_DIR", root.join("data").into()),
            ("SKILL_TREE_MODEL", "off".into()),
            ("SKILL_TREE_TOKEN", TOKEN.into()),
        ]);
        Ok(Self { launcher: vec![std::path::absolute(binary)?.into()], variables, root, _folder: folder })
    }

    /// Sets a variable for every later command.
    pub fn set(&mut self, name: &'static str, value: impl AsRef<OsStr>) {
        self.variables.insert(name, value.as_ref().to_owned());
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        Ok(fs::write(path, content)?)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.launcher[0]);
        command.args(&self.launcher[1..]).args(arguments).current_dir(&self.root).env_clear().envs(&self.variables);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Result<Ran> {
        crate::run(&mut self.command(arguments))
    }

    /// The result of a command that must succeed.
    pub fn json(&self, arguments: &[&str]) -> Result<Value> {
        crate::run(self.command(arguments).arg("--json"))?.json().with_context(|| arguments.join(" "))
    }

    /// Starts a process whose standard error goes to this home's log.
    pub fn start(&self, arguments: &[&str]) -> Result<Process> {
        let log = File::options().create(true).append(true).open(self.path("log"))?;
        Process::start(self.command(arguments).stderr(log))
    }

    /// What the prompt hook adds to a prompt.
    pub fn prompt_hook(&self, arguments: &[&str], prompt: &str) -> Result<String> {
        let mut hook = self.start(&[&["prompt-hook"], arguments].concat())?;
        hook.send(json!({ "prompt": prompt }).to_string().as_bytes())?;
        hook.finish()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap_or_default()
    }

    /// Returns once the server is ready.
    pub fn serve(&self) -> Result<Server> {
        let mut process = self.start(&["serve", "--port", "0", "--no-open", "--json"])?;
        let started = process.read().with_context(|| format!("the server did not start: {}", self.log()))?;
        let url = started["url"].as_str().context("the server printed no address")?;
        Ok(Server { address: url.trim_start_matches("http://").parse()?, started, process })
    }

    pub fn stdio(&self) -> Result<StdioMcp> {
        self.start(&["--stdio"]).map(StdioMcp)
    }
}

/// Killed when dropped.
pub struct Server {
    pub address: SocketAddr,
    /// What it printed when it was ready.
    pub started: Value,
    pub process: Process,
}

impl Server {
    pub fn http(&self) -> Result<Http> {
        Http::connect(self.address)
    }

    pub fn mcp(&self, token: &str) -> Result<HttpMcp> {
        Ok(HttpMcp::new(self.http()?, token))
    }

    /// The status of `/healthz`.
    pub fn health(&self) -> Result<u16> {
        Ok(self.http()?.get("/healthz", &[])?.status)
    }

    /// The printed sign-in link, without its origin.
    pub fn link(&self) -> Result<&str> {
        let link = self.started["signIn"].as_str().and_then(|link| link.strip_prefix(self.started["url"].as_str()?));
        link.context("the server printed no link")
    }

    /// Trades a link for a cookie.
    pub fn sign_in(&self, link: &str) -> Result<String> {
        let response = self.http()?.get(link, &[])?;
        let cookie = response.header("set-cookie").and_then(|cookie| cookie.split(';').next());
        Ok(cookie.with_context(|| format!("signing in gave {}", response.status))?.to_owned())
    }
}
