//! MCP on stdio with the handshake of 2025, which every peer speaks.

use anyhow::Result;
use serde_json::{Value, json};
use skilltree_soak::{Mcp, Process, StdioMcp};

use crate::figures::mebibytes;

pub struct Session(StdioMcp);

impl Session {
    pub fn begin(process: Process) -> Result<Self> {
        let mut session = Self(StdioMcp(process));
        let client = json!({ "name": "bench", "version": "1" });
        session.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        )?;
        session.0.0.send(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")?;
        Ok(session)
    }

    pub fn process(&self) -> &Process {
        &self.0.0
    }

    pub fn peak_mebibytes(&self) -> f64 {
        mebibytes(self.process().memory().peak)
    }
}

impl Mcp for Session {
    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.0.exchange(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string())
    }
}
