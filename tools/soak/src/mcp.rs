//! MCP of 2026-07-28, in which each request stands alone, over HTTP and over stdio.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::{Http, Process, Response};

const VERSION: &str = "2026-07-28";

pub trait Mcp {
    /// The whole reply, which may be a failure.
    fn request(&mut self, method: &str, params: Value) -> Result<Value>;

    /// The result of a tool. Its failure is an error that holds the reply.
    fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let reply = self.request("tools/call", json!({ "name": tool, "arguments": arguments }))?;
        ensure!(reply["result"]["isError"] == false, "{tool}: {reply}");
        Ok(serde_json::from_str(reply["result"]["content"][0]["text"].as_str().context("no text")?)?)
    }
}

/// A request as it is sent.
pub fn message(method: &str, mut params: Value) -> String {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": VERSION,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
}

pub struct StdioMcp(pub Process);

impl Mcp for StdioMcp {
    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.exchange(message(method, params))
    }
}

impl StdioMcp {
    /// Sends a request whose id is 1, and passes over notifications until its reply.
    pub fn exchange(&mut self, request: String) -> Result<Value> {
        self.0.send((request + "\n").as_bytes())?;
        loop {
            let reply = self.0.read()?;
            if reply["id"] == 1 {
                return Ok(reply);
            }
        }
    }
}

pub struct HttpMcp {
    pub http: Http,
    authorization: String,
}

impl HttpMcp {
    pub fn new(http: Http, token: &str) -> Self {
        Self { http, authorization: format!("Bearer {token}") }
    }

    /// `name` is that of the tool, prompt or resource, if the method takes one.
    pub fn headers<'a>(&'a self, method: &'a str, name: Option<&'a str>) -> Vec<(&'a str, &'a str)> {
        let always = [
            ("authorization", self.authorization.as_str()),
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
            ("mcp-protocol-version", VERSION),
            ("mcp-method", method),
        ];
        always.into_iter().chain(name.map(|name| ("mcp-name", name))).collect()
    }

    /// The bytes of a whole request.
    pub fn posting(&self, method: &str, params: Value) -> Vec<u8> {
        let name = params["name"].as_str().or(params["uri"].as_str()).map(str::to_owned);
        self.http.posting("/mcp", &self.headers(method, name.as_deref()), message(method, params).as_bytes())
    }

    pub fn exchange(&mut self, method: &str, params: Value) -> Result<Response> {
        self.http.send(&self.posting(method, params))?;
        self.http.receive()
    }
}

impl Mcp for HttpMcp {
    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        let response = self.exchange(method, params)?;
        ensure!(response.status == 200, "HTTP {}: {}", response.status, response.text());
        Ok(serde_json::from_slice(&response.body)?)
    }
}
