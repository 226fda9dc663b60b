//! `--stdio --server`: passes an agent's messages on. It keeps no rights of its own, so a revoked key stops it at once.

use std::path::Path;

use serde_json::{Value, json};
use skilltree_model::{Error, Result};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::task::JoinSet;

use super::Remote;
use crate::{Output, report_error};

const PARSE_ERROR: i32 = -32700;
const SERVER_ERROR: i32 = -32000;

impl Remote {
    /// Runs until standard input ends and every request is answered.
    pub async fn bridge(self) -> Result<()> {
        let mut input = BufReader::new(tokio::io::stdin()).split(b'\n');
        let mut pending = JoinSet::new();
        while let Some(line) =
            input.next_segment().await.map_err(|cause| Error::file(Path::new("standard input"), cause))?
        {
            while pending.try_join_next().is_some() {}
            if !line.trim_ascii().is_empty() {
                pending.spawn(self.clone().relay(line));
            }
        }
        pending.join_all().await;
        Ok(())
    }

    async fn relay(self, line: Vec<u8>) {
        let reply = match serde_json::from_slice::<Value>(&line) {
            Err(cause) => Some(failure(&Value::Null, PARSE_ERROR, &cause.to_string())),
            Ok(message) => self.send(&message).await.unwrap_or_else(|error| {
                report_error(&error);
                message.get("id").map(|id| failure(id, SERVER_ERROR, &error.with_hint()))
            }),
        };
        if let Some(Err(error)) = reply.map(|reply| Output { json: true }.show(&reply, Value::to_string)) {
            report_error(&error);
        }
    }
}

fn failure(id: &Value, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}
