//! What the library's server and folder mode answer alike.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, ReadResourceResponse, ReadResourceResult, ResourceContents};
use skilltree_model::{Error, Result};

/// What is escaped where a file's path goes in a URI.
pub const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn tool_success(json: String) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(json)])
}

pub fn tool_failure(error: Error) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(error.to_json().to_string())])
}

pub fn resource(uri: &str, read: Result<ResourceContents>) -> Result<ReadResourceResponse, ErrorData> {
    match read {
        Ok(contents) => Ok(ReadResourceResult::new(vec![contents]).into()),
        Err(error @ (Error::NotFound { .. } | Error::Invalid { .. })) => {
            Err(ErrorData::resource_not_found(error.with_hint(), Some(serde_json::json!({ "uri": uri }))))
        }
        Err(error) => Err(refusal(error)),
    }
}

pub fn refusal(error: Error) -> ErrorData {
    match error {
        Error::NotFound { .. } | Error::Invalid { .. } => ErrorData::invalid_params(error.with_hint(), None),
        Error::KeyRefused => ErrorData::invalid_request(error.with_hint(), None),
        _ => ErrorData::internal_error(error.with_hint(), None),
    }
}
