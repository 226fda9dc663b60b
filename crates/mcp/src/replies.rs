//! What the library's server and folder mode answer alike.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolResult, ContentBlock, JsonObject, ReadResourceResponse, ReadResourceResult, ResourceContents,
    ServerJsonRpcMessage, object,
};
use serde::Serialize;
use skilltree_model::{Error, Layout, Result};

use crate::handoff::LAYOUT_FIELD;
use crate::paging::to_json;

/// What is escaped where a file's path goes in a URI.
pub const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What the server answers to a request.
pub type Answer<T> = Result<T, ErrorData>;

/// What a tool answers.
pub struct ToolReply {
    pub json: String,
    /// A skill's instructions, which follow as plain text.
    pub text: Option<String>,
    /// For a bridge, which writes it on the agent's machine.
    pub layout: Option<Layout>,
}

impl ToolReply {
    pub fn of(reply: &impl Serialize) -> Self {
        Self { json: to_json(reply), text: None, layout: None }
    }
}

pub fn tool_success(ToolReply { json, text, layout }: ToolReply) -> CallToolResult {
    let mut result = CallToolResult::success([json].into_iter().chain(text).map(ContentBlock::text).collect());
    result.meta = layout.map(|layout| layout_meta(&layout).into());
    result
}

pub fn layout_meta(layout: &Layout) -> JsonObject {
    object(serde_json::json!({ LAYOUT_FIELD: layout }))
}

pub fn tool_failure(error: Error) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(error.to_json().to_string())])
}

pub fn resource(uri: &str, read: Result<ResourceContents>) -> Answer<ReadResourceResponse> {
    match read {
        Ok(contents) => Ok(ReadResourceResult::new(vec![contents]).into()),
        Err(error @ (Error::NotFound { .. } | Error::Invalid { .. })) => {
            Err(ErrorData::resource_not_found(error.with_hint(), Some(serde_json::json!({ "uri": uri }))))
        }
        Err(error) => Err(protocol_error(error)),
    }
}

pub fn protocol_error(error: Error) -> ErrorData {
    match error {
        Error::NotFound { .. } | Error::Invalid { .. } => ErrorData::invalid_params(error.with_hint(), None),
        Error::KeyRefused => ErrorData::invalid_request(error.with_hint(), None),
        _ => ErrorData::internal_error(error.with_hint(), None),
    }
}

/// The answer to a request whose body was never read. `--server` takes the error from its `data`.
pub fn refuse_unread(error: &Error) -> ServerJsonRpcMessage {
    ServerJsonRpcMessage::error(ErrorData::invalid_request(error.with_hint(), Some(serde_json::json!(error))), None)
}
