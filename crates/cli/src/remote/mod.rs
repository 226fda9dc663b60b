//! Another machine's Skilltree, reached through its MCP endpoint.
//!
//! That endpoint is stateless, so each message is one POST. The bridge passes messages on as they are, which keeps it
//! right for methods and protocol revisions that this build does not know.

mod bridge;
mod commands;
mod folders;
mod notices;
mod reading;

use std::time::Duration;

use base64::Engine;
use reqwest::{Client, Response, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skilltree_bundle::package::LoadedFolders;
use skilltree_mcp::{LARGEST_PAGE_BYTES, PAGE_BYTES_FIELD};
use skilltree_model::{Error, Result, shorten};
use skilltree_router::http::{client_builder, exposes_secrets};
use url::Url;

use crate::Settings;
use crate::revisions::FETCHED_BYTES;

const PROTOCOL: &str = "2026-07-28";
const PROTOCOL_FIELD: &str = "io.modelcontextprotocol/protocolVersion";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const SILENCE_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub struct Remote {
    client: Client,
    endpoint: Url,
    key: SecretString,
    /// Where the bridge writes the skills that its agent loads.
    folders: LoadedFolders,
}

impl Remote {
    /// Checks the address and the key. Nothing is sent yet.
    pub fn new(address: &str, settings: &Settings) -> Result<Self> {
        let endpoint = endpoint(address)?;
        let key = settings.library.token.clone().ok_or_else(|| {
            Error::invalid(
                "`--server` needs a key",
                "set SKILL_TREE_TOKEN to one that `skilltree key create` made there",
            )
        })?;
        // A redirect could lead the key elsewhere, and a proxy would see plain HTTP.
        let client = client_builder().redirect(reqwest::redirect::Policy::none());
        let client = if endpoint.scheme() == "http" { client.no_proxy().tls_certs_only([]) } else { client };
        let client = client.connect_timeout(CONNECT_TIMEOUT).read_timeout(SILENCE_TIMEOUT).build();
        let folders = LoadedFolders::for_server(&settings.library.data_dir, endpoint.as_str(), key.expose_secret());
        Ok(Self { client: client.map_err(unreachable)?, endpoint, key, folders })
    }

    /// Calls a tool. Its failure comes back with the server's own cause and next step.
    pub(crate) async fn call<T: DeserializeOwned>(&self, tool: &str, arguments: Value) -> Result<T> {
        // A file goes on in the next page, but instructions and patches must come whole.
        let page_bytes = if tool == "get_skill_file" { FETCHED_BYTES } else { LARGEST_PAGE_BYTES as u64 };
        let mut meta = request_meta();
        meta[PAGE_BYTES_FIELD] = page_bytes.into();
        let params = json!({ "name": tool, "arguments": arguments, "_meta": meta });
        let reply = self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params })).await?;
        let reply = reply.unwrap_or_default();
        let text = reply["result"]["content"][0]["text"].as_str();
        let text = text.ok_or_else(|| self.foreign(reply["error"]["message"].as_str().unwrap_or("no result")))?;
        if reply["result"]["isError"] == true {
            let error: Value = serde_json::from_str(text).map_err(|cause| self.foreign(cause))?;
            let field = |name: &str| error[name].as_str().unwrap_or_default().to_owned();
            return Err(Error::invalid(field("error"), field("hint")));
        }
        serde_json::from_str(text).map_err(|cause| self.foreign(cause))
    }

    /// Sends one JSON-RPC message. A notification has no reply.
    async fn send(&self, message: &Value) -> Result<Option<Value>> {
        match self.post(message).await? {
            response if response.status() == StatusCode::ACCEPTED => Ok(None),
            response => self.reply(response).await.map(Some),
        }
    }

    async fn post(&self, message: &Value) -> Result<Response> {
        let mut request = self.client.post(self.endpoint.clone()).bearer_auth(self.key.expose_secret());
        let params = &message["params"];
        let echoed = [
            ("mcp-protocol-version", params["_meta"][PROTOCOL_FIELD].as_str()),
            ("mcp-method", message["method"].as_str()),
            ("mcp-name", params["name"].as_str().or(params["uri"].as_str())),
        ];
        for (name, value) in echoed.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            request = request.header(name, header_value(value));
        }
        let request = request.header("accept", "application/json, text/event-stream").json(message);
        let response = request.send().await.map_err(unreachable)?;
        match response.status() {
            StatusCode::UNAUTHORIZED => Err(Error::KeyRefused),
            StatusCode::PAYLOAD_TOO_LARGE => {
                Err(Error::too_large("the request", "what the server takes from this key"))
            }
            _ => Ok(response),
        }
    }

    async fn reply(&self, response: Response) -> Result<Value> {
        let status = response.status();
        let body = response.text().await.map_err(unreachable)?;
        serde_json::from_str(&body).map_err(|_| self.foreign(format!("{status} {}", shorten(body.trim(), 200))))
    }

    fn foreign(&self, answer: impl std::fmt::Display) -> Error {
        Error::invalid(
            format!("{} did not answer as this version of Skilltree does: {answer}", self.endpoint),
            "check the address, and that both machines run the same version",
        )
    }
}

fn request_meta() -> Value {
    json!({
        PROTOCOL_FIELD: PROTOCOL,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "skilltree", "version": env!("CARGO_PKG_VERSION") },
    })
}

/// The MCP endpoint of a site's address, unless the key would travel there unencrypted.
fn endpoint(address: &str) -> Result<Url> {
    let is_usable =
        |url: &Url| matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none();
    let mut url = Url::parse(address).ok().filter(is_usable).ok_or_else(|| {
        Error::invalid(
            "`--server` is not a web address without a password",
            "give one such as https://skills.example.com",
        )
    })?;
    if exposes_secrets(&url) {
        return Err(Error::invalid(
            format!("a key is not sent over plain HTTP to {}", url.host_str().unwrap_or_default()),
            "use https://, through a TLS proxy or Tailscale Serve, or an SSH tunnel to 127.0.0.1",
        ));
    }
    let site = url.path().trim_end_matches('/').trim_end_matches("/mcp").to_owned();
    url.set_path(&format!("{site}/mcp"));
    Ok(url)
}

/// The protocol's form for text that a header cannot hold.
fn header_value(text: &str) -> String {
    match text.bytes().all(|byte| byte.is_ascii_graphic()) {
        true => text.to_owned(),
        false => format!("=?base64?{}?=", base64::engine::general_purpose::STANDARD.encode(text)),
    }
}

/// reqwest's own message names only the address; the reason is the last of its sources.
fn unreachable(error: reqwest::Error) -> Error {
    let causes = std::iter::successors(std::error::Error::source(&error), |cause| cause.source());
    Error::Unreachable { cause: causes.last().map_or(error.to_string(), |cause| format!("{error}: {cause}")) }
}
