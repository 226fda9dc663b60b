//! `--stdio --server`: passes an agent's messages on. It keeps no rights of its own, so a revoked key stops it at once.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};
use skilltree_mcp::CLIENT_FIELD;
use skilltree_model::{Error, Result};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::task::{AbortHandle, JoinSet};

use super::Remote;
use super::notices::{LISTEN, promise_notices};
use crate::{Output, report_error};

const PARSE_ERROR: i32 = -32700;
const SERVER_ERROR: i32 = -32000;

impl Remote {
    /// Runs until standard input ends and every request is answered. Streams of notices end with it.
    pub async fn bridge(self) -> Result<()> {
        let mut input = BufReader::new(tokio::io::stdin()).split(b'\n');
        let (mut pending, mut streams) = (JoinSet::new(), JoinSet::new());
        // By the id of their request. The one for a legacy client has none.
        let mut listening: HashMap<Option<Value>, AbortHandle> = HashMap::new();
        streams.spawn(self.clone().keep_tidying_folders());
        let mut client = Value::Null;
        while let Some(line) =
            input.next_segment().await.map_err(|cause| Error::file(Path::new("standard input"), cause))?
        {
            while pending.try_join_next().or_else(|| streams.try_join_next()).is_some() {}
            listening.retain(|_, stream| !stream.is_finished());
            let mut message: Value = match serde_json::from_slice(&line) {
                Ok(message) => message,
                Err(_) if line.trim_ascii().is_empty() => continue,
                Err(cause) => {
                    print(&failure(&Value::Null, PARSE_ERROR, &cause.to_string()));
                    continue;
                }
            };
            match message["method"].as_str() {
                // The server forgets an older client's name, by which it sizes each page.
                Some("initialize") => client = message["params"]["clientInfo"]["name"].clone(),
                Some("tools/list" | "tools/call" | "prompts/list" | "prompts/get") if client.is_string() => {
                    set_meta(&mut message, CLIENT_FIELD, client.clone());
                }
                Some(LISTEN) => {
                    listening.insert(Some(message["id"].clone()), streams.spawn(self.clone().relay(message)));
                    continue;
                }
                Some("notifications/initialized") => {
                    listening.entry(None).or_insert_with(|| streams.spawn(self.clone().listen_for_legacy_client()));
                }
                // Over HTTP, closing a stream is what cancels it.
                Some("notifications/cancelled") => {
                    if let Some(stream) = listening.remove(&Some(message["params"]["requestId"].clone())) {
                        stream.abort();
                        continue;
                    }
                }
                _ => {}
            }
            pending.spawn(self.clone().relay(message));
        }
        pending.join_all().await;
        Ok(())
    }

    async fn relay(self, message: Value) {
        if let Err(error) = self.print_replies(&message).await {
            report_error(&error);
            if let Some(id) = message.get("id") {
                print(&failure(id, SERVER_ERROR, &error.with_hint()));
            }
        }
    }

    async fn print_replies(&self, message: &Value) -> Result<()> {
        if message["method"] == LISTEN {
            return self.listen(message, |reply| print(&reply)).await;
        }
        let may_load = message["method"] == "tools/call" || message["method"] == "prompts/get";
        if let Some(mut reply) =
            if may_load { self.send_for_folder(message).await? } else { self.send(message).await? }
        {
            if message["method"] == "initialize" {
                promise_notices(&mut reply);
            }
            print(&reply);
        }
        Ok(())
    }
}

/// A request whose parameters are malformed stays as it is, for the server to refuse.
pub fn set_meta(message: &mut Value, field: &str, value: Value) {
    let params = message.as_object_mut().map(|message| message.entry("params").or_insert(json!({})));
    let meta = params.and_then(Value::as_object_mut).map(|params| params.entry("_meta").or_insert(json!({})));
    if let Some(meta) = meta.and_then(Value::as_object_mut) {
        meta.insert(field.to_owned(), value);
    }
}

pub fn print(message: &Value) {
    if let Err(error) = (Output { json: true }).show(message, Value::to_string) {
        report_error(&error);
    }
}

fn failure(id: &Value, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}
