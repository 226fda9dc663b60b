//! MCP on standard input and output.

use std::path::PathBuf;

use rmcp::service::ServerInitializeError;
use rmcp::{ServerHandler, ServiceExt};
use skilltree_cli::Settings;
use skilltree_library::{Caller, Library};
use skilltree_mcp::McpServer;
use skilltree_model::{Error, Name, Result};

pub async fn serve(settings: &Settings, project: Option<PathBuf>, profile: Option<Name>) -> Result<()> {
    let caller = Caller::stdio(&project.unwrap_or_else(|| PathBuf::from(".")))?;
    let library = Library::open(&settings.library).await?;
    let caller = match profile {
        Some(profile) => library.restrict(&caller, &profile).await?,
        None => caller,
    };
    crate::background::warm_up(&library);
    speak(McpServer::for_caller(library, caller)).await
}

/// Serves one client until it closes standard input.
pub async fn speak(server: impl ServerHandler) -> Result<()> {
    match server.serve(rmcp::transport::io::stdio_pipes()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(failure),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(cause) => Err(failure(cause)),
    }
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the MCP connection failed: {cause}"), "let an MCP client start this command")
}
