//! A server's MCP endpoint, through rmcp's HTTP client.
//!
//! The endpoint is stateless, so each message is one POST. rmcp's sessions stay out of it: their handshake would cost
//! every command a round trip, and a session ends for good if the server is away when it begins.

use std::collections::HashMap;
use std::future::ready;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use base64::Engine;
use futures_util::stream::{self, BoxStream, StreamExt};
use reqwest::Client;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, CustomRequest, GetMeta, Implementation, JsonRpcMessage, ProtocolVersion,
    RequestId, RequestMetaObject, ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse, StreamableHttpResponseLimits,
};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::json;
use skilltree_mcp::{COMMAND_METHOD, COMMAND_RESULT_FIELD};
use skilltree_model::operations::{
    FindUnserved, GetMembership, GetSkillFile, GetTeamSkills, ListSkillProposals, Operation, RouteQuery,
};
use skilltree_model::{Error, FileContent, FileInfo, Result, SkillRef, shorten};
use skilltree_router::http::{client_builder, exposes_secrets};
use tokio::time::timeout;
use url::Url;

use crate::backend::FETCHED_BYTES;

/// Far more than the list of the largest library, or a page of a file.
const REPLY_BYTES: usize = 256 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const SILENCE_TIMEOUT: Duration = Duration::from_secs(300);
/// These are asked on the way to something else, which a server that hangs must not hold up for minutes.
const QUICK: [&str; 5] =
    [GetMembership::NAME, RouteQuery::NAME, GetTeamSkills::NAME, ListSkillProposals::NAME, FindUnserved::NAME];
const QUICK_TIMEOUT: Duration = Duration::from_secs(20);

/// What the server sends back for one message: nothing for a notification, else notices and then the answer.
type Messages<'a> = BoxStream<'a, Result<ServerJsonRpcMessage>>;

#[derive(Clone, Debug)]
pub struct Connection {
    /// Built on first use, since reading the system's certificates takes longer than most commands do.
    client: Arc<OnceLock<Result<Client>>>,
    address: String,
    endpoint: Url,
    key: SecretString,
    /// What the server's activity calls this program.
    client_name: String,
}

impl Connection {
    /// Checks the address. Nothing is sent yet.
    pub fn new(address: &str, key: SecretString) -> Result<Self> {
        let endpoint = endpoint(address)?;
        Ok(Self { client: Arc::default(), address: site_of(&endpoint), endpoint, key, client_name: "skilltree".into() })
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    pub(super) fn endpoint(&self) -> &str {
        self.endpoint.as_str()
    }

    #[must_use]
    pub fn on_behalf_of(self, client_name: String) -> Self {
        Self { client_name, ..self }
    }

    fn client(&self) -> Result<&Client> {
        let build = || {
            // A redirect could lead the key elsewhere, and a proxy would see plain HTTP.
            let client = client_builder().redirect(reqwest::redirect::Policy::none());
            let client = if self.endpoint.scheme() == "http" { client.no_proxy().tls_certs_only([]) } else { client };
            client.connect_timeout(CONNECT_TIMEOUT).read_timeout(SILENCE_TIMEOUT).build().map_err(unreachable)
        };
        self.client.get_or_init(build).as_ref().map_err(Error::clone)
    }

    /// The next bytes of a file from an offset.
    pub async fn file_bytes(&self, skill: &SkillRef, file: &FileInfo, offset: u64) -> Result<Vec<u8>> {
        let (id, path) = (skill.to_string(), file.path.to_string());
        let page = self.request(GetSkillFile { id, path, revision: None, offset, page_bytes: FETCHED_BYTES }).await?;
        FileContent::encoded(page.content, &page.encoding)?.into_bytes(&file.path)
    }

    pub async fn request<Request: Operation<Reply: DeserializeOwned>>(
        &self,
        request: Request,
    ) -> Result<Request::Reply> {
        let params = json!({ "name": Request::NAME, "arguments": request });
        let patience = if QUICK.contains(&Request::NAME) { QUICK_TIMEOUT } else { Duration::MAX };
        let sending = timeout(patience, self.send_own(CustomRequest::new(COMMAND_METHOD, Some(params)).into()));
        let mut messages = sending.await.map_err(unreachable)??;
        match messages.next().await.transpose()?.and_then(JsonRpcMessage::into_result) {
            Some((Ok(ServerResult::CustomResult(result)), _)) => {
                let text = result.0[COMMAND_RESULT_FIELD].as_str().unwrap_or_default();
                serde_json::from_str(text).map_err(|cause| self.unexpected(cause))?
            }
            // A refusal before the operation ran, as of a request that is too large.
            Some((Err(error), _)) => {
                let ours = error.data.and_then(|data| serde_json::from_value(data).ok());
                Err(ours.unwrap_or_else(|| self.unexpected(format!("error {} ({})", error.code.0, error.message))))
            }
            _ => Err(self.unexpected("no result")),
        }
    }

    /// Sends a request of Skilltree's own, and not one that it passes on.
    pub(crate) async fn send_own(&self, mut request: ClientRequest) -> Result<Messages<'_>> {
        let client = Implementation::new(&self.client_name, env!("CARGO_PKG_VERSION"));
        *request.get_meta_mut() =
            RequestMetaObject::with_client_context(ProtocolVersion::V_2026_07_28, client, Default::default());
        self.send(JsonRpcMessage::request(request, RequestId::Number(1))).await
    }

    pub(crate) async fn send(&self, message: ClientJsonRpcMessage) -> Result<Messages<'_>> {
        let (address, key) = (Arc::from(self.endpoint.as_str()), Some(self.key.expose_secret().to_owned()));
        let (headers, mut limits) = (headers_for(&message), StreamableHttpResponseLimits::default());
        limits.max_json_response_size = REPLY_BYTES;
        match self.client()?.post_message_with_response_limits(address, message, None, key, headers, limits).await {
            Ok(StreamableHttpPostResponse::Json(message, _)) => Ok(stream::iter([Ok(message)]).boxed()),
            Ok(StreamableHttpPostResponse::Sse(events, _)) => {
                let data =
                    events.filter_map(|event| ready(event.map(|it| it.data.filter(|it| !it.is_empty())).transpose()));
                let parse = |data: String| serde_json::from_str(&data).map_err(|cause| self.unexpected(cause));
                Ok(data.map(move |data| data.map_err(unreachable).and_then(parse)).boxed())
            }
            Ok(_) => Ok(stream::empty().boxed()),
            Err(StreamableHttpError::AuthRequired(_)) => Err(Error::KeyRefused),
            Err(StreamableHttpError::Client(cause)) => Err(unreachable(cause)),
            Err(StreamableHttpError::HttpStatus(status)) => Err(unreachable(status)),
            Err(cause) => Err(self.unexpected(shorten(cause.to_string().trim(), 240))),
        }
    }

    pub(crate) fn unexpected(&self, answer: impl std::fmt::Display) -> Error {
        Error::invalid(
            format!("{} did not answer as this version of Skilltree does: {answer}", self.endpoint),
            "check the address and any proxy before it, and that both machines run the same version",
        )
    }
}

/// The protocol repeats these parts of a message in headers.
fn headers_for(message: &ClientJsonRpcMessage) -> HashMap<HeaderName, HeaderValue> {
    let (method, version, name) = match message {
        JsonRpcMessage::Request(sent) => {
            let name = match &sent.request {
                ClientRequest::CallToolRequest(call) => Some(&*call.params.name),
                ClientRequest::GetPromptRequest(get) => Some(&*get.params.name),
                ClientRequest::ReadResourceRequest(read) => Some(&*read.params.uri),
                _ => None,
            };
            (Some(sent.request.method()), sent.request.get_meta().protocol_version(), name)
        }
        JsonRpcMessage::Notification(sent) => (Some(sent.notification.method()), None, None),
        _ => (None, None, None),
    };
    let headers =
        [("mcp-method", method), ("mcp-protocol-version", version.as_ref().map(|it| it.as_str())), ("mcp-name", name)];
    let header =
        |(name, text): (_, Option<&str>)| Some((HeaderName::from_static(name), header_value(text?).try_into().ok()?));
    headers.into_iter().filter_map(header).collect()
}

/// A server's address in the one form that logins, lock files and agents' settings have.
pub fn canonical_address(address: &str) -> Result<String> {
    Ok(site_of(&endpoint(address)?))
}

fn site_of(endpoint: &Url) -> String {
    format!("{}{}", endpoint.origin().ascii_serialization(), endpoint.path().trim_end_matches("/mcp"))
}

/// The MCP endpoint of a site's address, unless the key would travel there unencrypted.
fn endpoint(address: &str) -> Result<Url> {
    let is_usable =
        |url: &Url| matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none();
    let mut url = Url::parse(address).ok().filter(is_usable).ok_or_else(|| {
        Error::invalid(
            "the server's address is not a web address without a password",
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
fn unreachable(error: impl std::error::Error) -> Error {
    let causes = std::iter::successors(error.source(), |cause| cause.source());
    Error::Unreachable { cause: causes.last().map_or(error.to_string(), |cause| format!("{error}: {cause}")) }
}
