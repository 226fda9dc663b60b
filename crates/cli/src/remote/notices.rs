//! Change notices through the bridge.

use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use serde_json::{Value, json};
use skilltree_model::{Error, Result};

use super::bridge::print;
use super::{Remote, request_meta, unreachable};
use crate::report_error;

pub const LISTEN: &str = "subscriptions/listen";
const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
const LISTS: [&str; 3] = ["tools", "prompts", "resources"];
const RETRY_PAUSE: Duration = Duration::from_secs(5);

impl Remote {
    /// Hands over each message of a request's stream, up to and including its answer.
    pub(super) async fn listen(&self, request: &Value, mut hand_over: impl FnMut(Value)) -> Result<()> {
        let mut response = self.post(request).await?;
        let kind = response.headers().get(CONTENT_TYPE);
        if !kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream")) {
            hand_over(self.reply(response).await?);
            return Ok(());
        }
        let mut unread = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            unread.extend_from_slice(&chunk);
            while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
                let line: Vec<u8> = unread.drain(..=end).collect();
                // The server writes each message on one line; the other lines keep the stream alive.
                let Some(data) = line.strip_prefix(b"data:").filter(|data| !data.trim_ascii().is_empty()) else {
                    continue;
                };
                let message: Value = serde_json::from_slice(data).map_err(|cause| self.foreign(cause))?;
                let is_answer = message.get("method").is_none();
                hand_over(message);
                if is_answer {
                    return Ok(());
                }
            }
        }
        Err(Error::Unreachable { cause: "the stream of changes was closed".to_owned() })
    }

    /// Listens on behalf of a client from before 2026-07-28, which expects notices without asking.
    pub(super) async fn listen_for_legacy_client(self) {
        let kinds = json!({ "toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true });
        let params = json!({ "notifications": kinds, "_meta": request_meta() });
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": LISTEN, "params": params });
        let notify = |method: &str| print(&json!({ "jsonrpc": "2.0", "method": method }));
        let mut was_away = false;
        loop {
            let pass_on = move |message: Value| match message["method"].as_str() {
                // Anything may have changed meanwhile.
                Some(ACKNOWLEDGED) if was_away => {
                    LISTS.iter().for_each(|list| notify(&format!("notifications/{list}/list_changed")));
                }
                Some(ACKNOWLEDGED) | None => {}
                Some(method) => notify(method),
            };
            if let Err(error @ Error::KeyRefused) = self.listen(&request, pass_on).await {
                return report_error(&error);
            }
            was_away = true;
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }
}

/// Over HTTP the server promises a legacy client no notices. Through the bridge it gets them.
pub fn promise_notices(initialized: &mut Value) {
    for list in LISTS {
        if let Some(Value::Object(capability)) = initialized.pointer_mut(&format!("/result/capabilities/{list}")) {
            capability.insert("listChanged".to_owned(), true.into());
        }
    }
}
