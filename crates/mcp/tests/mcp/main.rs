//! A real client and the server, joined by a pipe in memory.

#![allow(clippy::unwrap_used)]

#[path = "../../../library/tests/library/database.rs"]
mod database;
mod paging;
mod skills;
mod tools;
mod writing;

use std::path::PathBuf;

use rmcp::model::{CallToolRequestParams, object};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;
use skilltree_library::{Caller, Config, ImportOptions, Library};
use skilltree_mcp::McpServer;
use skilltree_model::{Profile, Saving};
use tempfile::TempDir;

/// About 8,000 tokens.
const RESULT_BYTES: usize = 32_000;

struct Agent {
    client: RunningService<RoleClient, ()>,
    library: Library,
    home: TempDir,
}

impl Agent {
    async fn connect() -> Self {
        Self::connect_as(None).await
    }

    async fn connect_as(profile: Option<Profile>) -> Self {
        let home = tempfile::tempdir().unwrap();
        let config = Config {
            database_url: database::create().await.map(Into::into),
            ..Config::in_folder(home.path().join("data"))
        };
        let library = Library::open(&config).await.unwrap();
        let mut caller = Caller::stdio(home.path()).unwrap();
        if let Some(profile) = profile {
            let name =
                library.owner(&Caller::owner()).unwrap().access.save_profile(profile, Saving::New).await.unwrap().name;
            caller = library.authentication.restrict(&caller, &name).await.unwrap();
        }
        let server = McpServer::for_caller(library.clone(), caller);
        let (near, far) = tokio::io::duplex(1 << 16);
        tokio::spawn(async move { server.serve(far).await.unwrap().waiting().await });
        Self { client: ().serve(near).await.unwrap(), library, home }
    }

    async fn import(&self, files: impl IntoIterator<Item = (String, Vec<u8>)>) {
        let source: PathBuf = self.home.path().join("skills");
        for (path, bytes) in files {
            std::fs::create_dir_all(source.join(&path).parent().unwrap()).unwrap();
            std::fs::write(source.join(path), bytes).unwrap();
        }
        self.library
            .owner(&Caller::owner())
            .unwrap()
            .host()
            .unwrap()
            .imports
            .import(&[source], &ImportOptions::default(), &|_| {})
            .await
            .unwrap();
    }

    /// The result's JSON as a program asks for it, or `Err` if it is a tool error. No result may outgrow a page.
    async fn try_call(&self, tool: &'static str, mut arguments: Value) -> Result<Value, Value> {
        if ["route_query", "get_skill"].contains(&tool) {
            arguments["detail"] = "full".into();
        }
        let result =
            self.client.call_tool(CallToolRequestParams::new(tool).with_arguments(object(arguments))).await.unwrap();
        let text = &result.content[0].as_text().unwrap().text;
        assert!(text.len() <= RESULT_BYTES, "{tool} returned {} bytes", text.len());
        let json = serde_json::from_str(text).unwrap();
        if result.is_error == Some(true) { Err(json) } else { Ok(json) }
    }

    async fn call(&self, tool: &'static str, arguments: Value) -> Value {
        self.try_call(tool, arguments).await.unwrap()
    }
}
