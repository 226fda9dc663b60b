//! MCP clients that add as little as they can to what they time.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub struct Answer {
    pub result: Value,
    /// From sending the request until the answer's last byte.
    pub took: Duration,
}

pub trait Mcp {
    fn exchange(&mut self, request: String) -> Result<(Value, Duration)>;

    fn request(&mut self, method: &str, params: Value) -> Result<Answer> {
        let (mut reply, took) =
            self.exchange(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string())?;
        ensure!(reply["error"].is_null() && reply["result"]["isError"] != true, "{method} {params} failed: {reply}");
        Ok(Answer { result: reply["result"].take(), took })
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<Answer> {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))
    }
}

pub struct Stdio {
    child: Child,
    input: ChildStdin,
    pub output: BufReader<ChildStdout>,
}

impl Stdio {
    pub fn spawn(mut command: Command) -> Result<Self> {
        let piped = std::process::Stdio::piped;
        let mut child = command.stdin(piped()).stdout(piped()).stderr(std::process::Stdio::null()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        Ok(Self { child, input, output: BufReader::with_capacity(1 << 16, output) })
    }

    pub fn start(command: Command) -> Result<Self> {
        let mut server = Self::spawn(command)?;
        let client = json!({ "name": "bench", "version": "1" });
        server.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        )?;
        server.input.write_all(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")?;
        Ok(server)
    }

    pub fn peak_mebibytes(&self) -> Result<f64> {
        peak_mebibytes(self.child.id()).context("the server has ended")
    }
}

pub fn peak_mebibytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}

impl Mcp for Stdio {
    fn exchange(&mut self, request: String) -> Result<(Value, Duration)> {
        let (request, started) = (request + "\n", Instant::now());
        self.input.write_all(request.as_bytes())?;
        loop {
            let mut line = Vec::new();
            ensure!(self.output.read_until(b'\n', &mut line)? > 0, "the server ended");
            let took = started.elapsed();
            let reply: Value = serde_json::from_slice(&line)?;
            if reply["method"].is_null() {
                return Ok((reply, took));
            }
        }
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

pub struct Http {
    pub client: reqwest::blocking::Client,
    pub url: String,
    pub token: String,
}

impl Mcp for Http {
    fn exchange(&mut self, request: String) -> Result<(Value, Duration)> {
        let post = self.client.post(&self.url).bearer_auth(&self.token).body(request);
        let post =
            post.header("content-type", "application/json").header("accept", "application/json, text/event-stream");
        let started = Instant::now();
        let body = post.send()?.error_for_status()?.bytes()?;
        let took = started.elapsed();
        Ok((serde_json::from_slice(&body)?, took))
    }
}
