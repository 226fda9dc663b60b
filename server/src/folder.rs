//! `folder`: serves a folder through its mirror.

use rmcp::ServerHandler;
use secrecy::ExposeSecret;
use serde::Serialize;
use skilltree_cli::{FolderArguments, FolderTools, Output, Settings, Transport};
use skilltree_library::{Caller, Library};
use skilltree_mcp::McpServer;
use skilltree_mcp::folder::FolderServer;
use skilltree_model::{Error, Result, count_of};

use crate::http::folder::{guarded, sse, streamable};
use crate::{background, connections, serve, stdio};

/// Some clients take no more tools than this.
const MANY_TOOLS: usize = 128;

/// What a server on the network prints when it is ready.
#[derive(Serialize)]
struct Started {
    url: String,
    mcp: String,
    /// Only one that was made for this run.
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
}

struct Folder {
    arguments: FolderArguments,
    settings: Settings,
    library: Library,
    made_token: Option<String>,
}

pub async fn run(arguments: FolderArguments, output: Output) -> Result<()> {
    let mut settings = Settings::for_folder(&arguments)?;
    let made_token = settings.library.token.is_none().then(skilltree_library::new_token).transpose()?;
    settings.library.token = settings.library.token.or(made_token.clone().map(Into::into));
    let library = Library::open(&settings.library).await?;
    tracing::debug!("the mirror is in {}", settings.library.data_dir.display());
    let mirrored = library.owner(&Caller::owner())?.host()?.imports.mirror().await?;
    if arguments.list_skills {
        library.close().await;
        skilltree_cli::list_folder(&mirrored, output)?;
        let what = format!("usable skill in {}", arguments.root.display());
        let none = Error::not_found(what, "put a SKILL.md in a folder of its own there");
        return if mirrored.skills.is_empty() { Err(none) } else { Ok(()) };
    }

    // No result holds the problems here, so they are told under `--json` too.
    skilltree_cli::warn_of(&mirrored.problems, Output { json: false });
    mirrored.skills.iter().for_each(|skill| tracing::debug!("found {} in {:?}", skill.slug, skill.path));
    tracing::info!("serving {} from {}", count_of(mirrored.skills.len(), "skill"), arguments.root.display());
    let folder = Folder { arguments, settings, library: library.clone(), made_token };
    match folder.arguments.tools {
        FolderTools::Router => {
            background::warm_up(&library);
            folder.serve(McpServer::for_caller, output).await
        }
        FolderTools::Skills => {
            if mirrored.skills.len() > MANY_TOOLS {
                tracing::warn!("some clients refuse this many tools; `--tools router` suits a large folder");
            }
            tokio::spawn(async move { library.background().keep_watching_sources().await });
            folder.serve(FolderServer::new, output).await
        }
    }
}

impl Folder {
    async fn serve<S: ServerHandler>(self, new_server: fn(Library, Caller) -> S, output: Output) -> Result<()> {
        let Self { arguments: FolderArguments { transport, host, port, path, .. }, settings, library, made_token } =
            self;
        if transport == Transport::Stdio {
            return stdio::speak(new_server(library, Caller::stdio(".".as_ref())?)).await;
        }
        // A mirror has no keys, so whoever passes the check is the holder of this token.
        let token = settings.library.token.as_ref().map_or("", |token| token.expose_secret());
        let caller = library.authentication.authenticate(token).await?.ok_or(Error::KeyRefused)?;
        let served = library.clone();
        let new_server = move || new_server(served.clone(), caller.clone());
        let path = path.unwrap_or_else(|| if transport == Transport::Sse { "/sse" } else { "/mcp" }.to_owned());
        let routes = match transport {
            Transport::Sse => sse::routes(&path, new_server),
            _ => streamable(&path, new_server),
        };
        let router = guarded(routes, library.clone(), &host, settings.public_origin.as_deref());

        let (listener, address) = serve::listen(&host, port).await?;
        let url = serve::origin(address);
        let started = Started { mcp: format!("{url}{path}"), url, token: made_token };
        let announce = || {
            output.show(&started, |Started { mcp, token, .. }| {
                let token = token.as_deref().unwrap_or("the one in SKILL_TREE_TOKEN");
                format!("MCP endpoint: {mcp}\nBearer token: {token}")
            })
        };
        connections::until_stopped(listener, router, &library, announce).await
    }
}
