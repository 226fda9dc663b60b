//! Runs the binary in a home of its own.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const TOKEN: &str = "test-token";

pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        std::fs::write(self.path(relative), content).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn parsed(&self, relative: &str) -> Value {
        serde_json::from_str(&self.read(relative)).unwrap()
    }

    /// What a command that must succeed says.
    pub fn succeed(&self, arguments: &[&str]) -> String {
        let said = self.run(arguments);
        assert!(said.starts_with("exit 0"), "{said}");
        said
    }

    pub fn skill(&self, name: &str, description: &str) {
        self.write(
            &format!("skills/{name}/SKILL.md"),
            format!("---\nname: {name}\ndescription: {description}\n---\nSteps.\n"),
        );
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skilltree"));
        command.args(arguments).current_dir(self.path("")).env_clear().env("SKILL_TREE_MODEL", "off");
        command.env("HOME", self.path("")).env("TMPDIR", self.path("")).env("SKILL_TREE_DATA_DIR", self.path("data"));
        command
    }

    /// What a person would see: the exit status and both streams.
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let stderr = if stderr.is_empty() { stderr } else { format!("--- stderr\n{stderr}") };
        format!("exit {}\n{stdout}{stderr}", output.status.code().unwrap())
            .replace(self.path("").to_str().unwrap(), "[HOME]/")
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_slice(&self.command(arguments).arg("--json").output().unwrap().stdout).unwrap()
    }

    pub fn serve(&self) -> Server {
        Server::ready(Process::start(&mut self.server_command("serve")))
    }

    pub fn server_command(&self, command: &str) -> Command {
        let mut command = self.command(&[command, "--port", "0", "--no-open", "--json"]);
        command.env("SKILL_TREE_TOKEN", TOKEN);
        command
    }
}

/// Killed when dropped.
pub struct Process {
    child: Child,
    stdout: BufReader<ChildStdout>,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { stdout: BufReader::new(child.stdout.take().unwrap()), child }
    }

    /// Fails on any line that is not JSON.
    pub fn read(&mut self) -> Value {
        let mut line = String::new();
        self.stdout.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line:?}"))
    }

    /// Calls a tool on stdio.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        tool_result(&self.ask(tool, arguments))
    }

    /// The whole reply to a call, which may be a failure.
    pub fn ask(&mut self, tool: &str, arguments: Value) -> Value {
        self.send(&tool_call(tool, arguments));
        self.read()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&request(method, params));
        self.read()
    }

    pub fn tools(&mut self) -> Vec<String> {
        let reply = self.request("tools/list", json!({}));
        let tools = reply["result"]["tools"].as_array().unwrap();
        tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    pub fn send(&mut self, message: &Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

pub struct Server {
    /// What it printed when it was ready.
    pub started: Value,
    pub client: Client,
    _process: Process,
}

impl Server {
    pub fn ready(mut process: Process) -> Self {
        #[allow(deprecated, reason = "these tests speak plain HTTP, and any provider will do")]
        rustls::crypto::ring::default_provider().install_default().ok();
        let client = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        Self { started: process.read(), client, _process: process }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.started["url"].as_str().unwrap())
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(self.url(path))
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.client.post(self.url(path))
    }

    /// The cookie that the printed link gives.
    pub fn sign_in(&self) -> String {
        let response = self.client.get(self.started["signIn"].as_str().unwrap()).send().unwrap();
        response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
    }

    /// A tool call that lacks only its token.
    pub fn mcp(&self, tool: &str, arguments: Value) -> RequestBuilder {
        self.post("/mcp")
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", "2026-07-28")
            .header("mcp-method", "tools/call")
            .header("mcp-name", tool)
            .json(&tool_call(tool, arguments))
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        tool_result(&self.mcp(tool, arguments).bearer_auth(TOKEN).send().unwrap().json().unwrap())
    }
}

pub fn status(request: RequestBuilder) -> u16 {
    request.send().unwrap().status().as_u16()
}

/// These tests read results as a program does, unless they ask for another `detail`.
fn tool_call(tool: &str, mut arguments: Value) -> Value {
    if ["route_query", "get_skill"].contains(&tool) && arguments["detail"].is_null() {
        arguments["detail"] = "full".into();
    }
    request("tools/call", json!({ "name": tool, "arguments": arguments }))
}

pub fn request(method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

fn tool_result(reply: &Value) -> Value {
    assert_eq!(reply["result"]["isError"], false, "{reply}");
    serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap()
}

/// Waits for what another process does in the background.
pub fn eventually(mut has_happened: impl FnMut() -> bool) {
    skilltree_soak::eventually(|| has_happened().then_some(()).ok_or_else(|| anyhow::anyhow!("it did not happen")))
        .unwrap();
}
