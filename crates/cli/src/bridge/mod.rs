//! `--stdio --server`: passes an agent's messages on. It keeps no rights of its own, so a revoked key stops it at once.

mod folders;
mod notices;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::StreamExt;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, ErrorCode, ErrorData, GetMeta, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage, ServerResult,
};
use serde_json::error::Category;
use skilltree_mcp::{CLIENT_FIELD, LAYOUT_FIELD};
use skilltree_model::{Error, Result};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::task::{AbortHandle, JoinSet};

pub(crate) use self::folders::{clear_old_hourly, deliver, write_folder};
pub(crate) use self::notices::follow_server;
use crate::output::{print_message, report_error};
use crate::remote::Remote;

const SERVER_ERROR: ErrorCode = ErrorCode(-32000);

/// Runs until standard input ends and every request is answered. Streams of notices end with it.
pub async fn bridge(remote: Remote) -> Result<()> {
    let mut input = BufReader::new(tokio::io::stdin()).split(b'\n');
    let (mut pending, mut streams) = (JoinSet::new(), JoinSet::new());
    let mut listening: HashMap<RequestId, AbortHandle> = HashMap::new();
    let (mut client_name, is_legacy) = (None, Arc::new(AtomicBool::new(false)));
    // A client from before 2026-07-28 expects notices unasked.
    streams.spawn(follow_server(remote.clone(), {
        let is_legacy = is_legacy.clone();
        move |list| {
            if is_legacy.load(Ordering::Relaxed) {
                print_message(&ServerJsonRpcMessage::notification(list.clone()));
            }
        }
    }));
    streams.spawn(clear_old_hourly(remote.clone()));
    while let Some(line) =
        input.next_segment().await.map_err(|cause| Error::file(Path::new("standard input"), cause))?
    {
        while pending.try_join_next().or_else(|| streams.try_join_next()).is_some() {}
        listening.retain(|_, stream| !stream.is_finished());
        let Some(mut message) = parse(&line) else { continue };
        match &mut message {
            JsonRpcMessage::Request(sent) => match &mut sent.request {
                // The server forgets an older client's name, by which it sizes each page.
                ClientRequest::InitializeRequest(request) => {
                    client_name = Some(request.params.client_info.name.clone())
                }
                ClientRequest::SubscriptionsListenRequest(_) => {
                    listening.insert(sent.id.clone(), streams.spawn(relay(remote.clone(), message)));
                    continue;
                }
                request => {
                    let meta = request.get_meta_mut();
                    meta.insert(LAYOUT_FIELD.to_owned(), true.into());
                    meta.insert(CLIENT_FIELD.to_owned(), client_name.clone().into());
                }
            },
            JsonRpcMessage::Notification(sent) => match &sent.notification {
                ClientNotification::InitializedNotification(_) => is_legacy.store(true, Ordering::Relaxed),
                // Over HTTP, closing a stream is what cancels it.
                ClientNotification::CancelledNotification(cancelled) => {
                    if let Some(stream) = cancelled.params.request_id.as_ref().and_then(|id| listening.remove(id)) {
                        stream.abort();
                        continue;
                    }
                }
                _ => {}
            },
            _ => {}
        }
        pending.spawn(relay(remote.clone(), message));
    }
    pending.join_all().await;
    Ok(())
}

/// A line that is no message is answered here.
fn parse(line: &[u8]) -> Option<ClientJsonRpcMessage> {
    let refuse = |cause: &serde_json::Error| {
        let code = if cause.classify() == Category::Data { ErrorCode::INVALID_REQUEST } else { ErrorCode::PARSE_ERROR };
        let id = serde_json::from_slice::<serde_json::Value>(line).unwrap_or_default().get("id").cloned();
        print_error(code, cause.to_string(), id.and_then(|id| serde_json::from_value(id).ok()));
    };
    (!line.trim_ascii().is_empty()).then(|| serde_json::from_slice(line).inspect_err(refuse).ok())?
}

async fn relay(remote: Remote, message: ClientJsonRpcMessage) {
    let id = if let JsonRpcMessage::Request(sent) = &message { Some(sent.id.clone()) } else { None };
    let relayed = async {
        let mut replies = remote.connection.send(message).await?;
        while let Some(mut reply) = replies.next().await.transpose()? {
            match &mut reply {
                JsonRpcMessage::Response(answer) => adapt(&remote, &mut answer.result).await,
                // A request that is refused unread comes back without its id.
                JsonRpcMessage::Error(answer) => answer.id.clone_from(&id),
                _ => {}
            }
            print_message(&reply);
            if reply.into_result().is_some() {
                return Ok(());
            }
        }
        id.as_ref().map_or(Ok(()), |_| Err(Error::Unreachable { cause: "the stream of changes was closed".to_owned() }))
    };
    if let Err(error) = relayed.await {
        report_error(&error);
        if id.is_some() {
            print_error(SERVER_ERROR, error.with_hint(), id);
        }
    }
}

async fn adapt(remote: &Remote, result: &mut ServerResult) {
    match result {
        ServerResult::InitializeResult(result) => notices::promise_notices(&mut result.capabilities),
        result => deliver(remote, result).await,
    }
}

fn print_error(code: ErrorCode, message: String, id: Option<RequestId>) {
    print_message(&ServerJsonRpcMessage::error(ErrorData::new(code, message, None), id));
}
