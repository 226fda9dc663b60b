//! MCP on standard input and output.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use rmcp::{RoleServer, Service, ServiceExt};
use skilltree_cli::{JointServer, Remote, Settings};
use skilltree_library::{Caller, Library, Machine};
use skilltree_mcp::McpServer;
use skilltree_model::{Error, Name, Result};
use tokio::io::{AsyncRead, ReadBuf};

use crate::json_count::JsonCount;

const HANDSHAKE: Duration = Duration::from_millis(200);

/// Serves this machine's library, together with a team's if one is given.
pub async fn serve(
    settings: &Settings,
    project: Option<PathBuf>,
    profile: Option<Name>,
    team: Option<Remote>,
) -> Result<()> {
    let caller = Caller::stdio(project.as_deref().unwrap_or(Path::new(".")))?;
    let library = Library::open(&settings.library).await?;
    let caller = match profile {
        Some(profile) => library.authentication.restrict(&caller, &profile).await?,
        None => caller,
    };
    crate::background::warm_up(&library);
    crate::background::keep_doing(&library, {
        let caller = caller.clone();
        move |library| serve_own_agent(library, caller.clone())
    });
    let server = McpServer::for_caller(library.clone(), caller);
    let server = if project.is_some() { server } else { server.following_roots() };
    match team {
        Some(team) => speak(JointServer::new(server, library, team)).await?,
        None => speak(server).await?,
    }
    skilltree_cli::daily_backup_on_exit(&settings.library).await;
    Ok(())
}

/// What is done between requests for the agent that started us.
async fn serve_own_agent(library: Library, caller: Caller) {
    // The agent is waiting for its tools meanwhile.
    tokio::time::sleep(HANDSHAKE).await;
    let picking_up = async {
        if let Ok(machine) = Machine::from_environment() {
            library.background().keep_picking_up(&machine).await;
        }
    };
    tokio::join!(library.background().keep_tidying_folders(&caller), picking_up);
}

/// Serves one client until it closes standard input.
pub async fn speak(server: impl Service<RoleServer>) -> Result<()> {
    let (input, output) = rmcp::transport::io::stdio_pipes();
    match server.serve((LimitedInput { input, line: JsonCount::default(), padding: 0 }, output)).await {
        Ok(running) => running.waiting().await.map(drop).map_err(failure),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(cause) => Err(failure(cause)),
    }
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the MCP connection failed: {cause}"), "let an MCP client start this command")
}

/// Pads a line that has too many values, so that rmcp refuses it as too long and never parses it.
struct LimitedInput<Input> {
    input: Input,
    line: JsonCount,
    padding: usize,
}

impl<Input: AsyncRead + Unpin> AsyncRead for LimitedInput<Input> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<std::io::Result<()>> {
        let Self { input, line, padding } = self.get_mut();
        if *padding > 0 {
            let length = buffer.remaining().min(*padding);
            buffer.put_slice(&vec![b' '; length]);
            *padding -= length;
            return Poll::Ready(Ok(()));
        }
        let known = buffer.filled().len();
        ready!(Pin::new(input).poll_read(context, buffer))?;
        let mut fresh = &buffer.filled()[known..];
        if let Some(end) = fresh.iter().rposition(|byte| *byte == b'\n') {
            (*line, fresh) = (JsonCount::default(), &fresh[end + 1..]);
        }
        if !line.has_too_many_values() {
            line.add(fresh);
            *padding = if line.has_too_many_values() { DEFAULT_MAX_LINE_LENGTH } else { 0 };
        }
        Poll::Ready(Ok(()))
    }
}
