//! `serve`, `demo` and `open`.

use std::net::{Ipv4Addr, SocketAddr};

use secrecy::ExposeSecret;
use serde::Serialize;
use skilltree_app::{Installation, MISSING_CLIENT};
use skilltree_cli::{DemoArguments, Output, ServeArguments, Settings};
use skilltree_library::{Caller, Launch, Library};
use skilltree_model::{DEMO_PROFILE, Error, Permission, Profile, Result, Saving, ScopeFilter};
use tokio::net::TcpListener;

use crate::connections::{terminal_closed, until_stopped};
use crate::{address, background, http, logging};

const DEFAULT_HOST: &str = "127.0.0.1";
const DEFAULT_PORT: u16 = 4783;

/// What a server prints when it is ready.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Started {
    url: String,
    mcp: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    sign_in: Option<String>,
    /// The same link, through the proxy.
    #[serde(skip_serializing_if = "Option::is_none")]
    public_sign_in: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
}

impl Started {
    fn at(origin: &str) -> Self {
        Self { url: origin.to_owned(), mcp: format!("{origin}/mcp"), sign_in: None, public_sign_in: None, token: None }
    }

    async fn with_sign_in(library: &Library, origin: &str, settings: &Settings) -> Result<Self> {
        let path = format!("/sign-in?token={}", library.owner(&Caller::owner())?.access.create_sign_in().await?);
        let public_sign_in = settings.public_origin.as_ref().map(|public| format!("{public}{path}"));
        Ok(Self { sign_in: Some(format!("{origin}{path}")), public_sign_in, ..Self::at(origin) })
    }

    fn announce(&self, no_open: bool, output: Output) -> Result<()> {
        output.show(self, |started| {
            let mut lines = vec![format!("Skilltree is at {}", started.url)];
            lines.extend(started.sign_in.iter().map(|link| format!("Sign in (once, within ten minutes): {link}")));
            lines.extend(started.public_sign_in.iter().map(|link| format!("Or, through your proxy: {link}")));
            lines.push(format!("MCP endpoint: {}", started.mcp));
            lines.extend(started.token.iter().map(|token| format!("Bearer token: {token}")));
            lines.join("\n")
        })?;
        if !no_open && open::that_detached(self.sign_in.as_ref().unwrap_or(&self.url)).is_err() {
            output.remark("No browser could be opened, so open the link yourself.");
        }
        Ok(())
    }
}

pub async fn library(settings: Settings, arguments: ServeArguments, output: Output) -> Result<()> {
    let host = arguments.host.as_deref().unwrap_or(DEFAULT_HOST);
    let (listener, address) = listen(host, arguments.port.unwrap_or(DEFAULT_PORT)).await?;
    let library = Library::open(&settings.library).await?;
    let origin = origin(address);
    let announcement = address::announce(&settings.library.data_dir, address.port(), &origin);
    // A service's standard output is collected with its log, where no secret belongs.
    let started = match logging::is_json() {
        true => Ok(Started::at(&origin)),
        false => Started::with_sign_in(&library, &origin, &settings).await,
    };
    // Both are writes, and agents must get their skills even on a full disk.
    if let Some(error) = announcement.as_ref().err().or(started.as_ref().err()) {
        logging::warn_at_start(&format!("agents are served, but no browser can sign in: {}", error.with_hint()));
    }
    let started = started.unwrap_or_else(|_| Started::at(&origin));
    let installation = describe(&settings, &origin);
    run(listener, library, installation, host, || started.announce(arguments.no_open, output)).await
}

pub async fn demo(arguments: DemoArguments, output: Output) -> Result<()> {
    let (listener, address) = listen(DEFAULT_HOST, arguments.port).await?;
    let folder = tempfile::Builder::new().prefix("skilltree-demo-").tempdir();
    let folder = folder.map_err(|cause| Error::file(&std::env::temp_dir(), cause))?;
    let mut settings = Settings::for_demo(&folder.path().join("library"));
    settings.library.is_demo = true;
    let origin = origin(address);
    let installation = describe(&settings, &origin);
    let mut started = Started::at(&origin);
    if settings.library.token.is_none() {
        let token = settings.library.token.insert(skilltree_library::new_token()?.into());
        started.token = Some(token.expose_secret().to_owned());
    }
    let library = Library::open(&settings.library).await?;
    let owner = library.owner(&Caller::owner())?;
    owner.designer.add_example_workflows().await?;
    let (scope, permissions) = (Some(ScopeFilter::All), vec![Permission::Run]);
    owner
        .access
        .save_profile(Profile { scope, permissions, ..Profile::named(DEMO_PROFILE.parse()?) }, Saving::New)
        .await?;
    let closed = terminal_closed();
    tokio::select! {
        stopped = run(listener, library.clone(), installation, DEFAULT_HOST, || started.announce(arguments.no_open, output)) => stopped,
        // Being killed by it would leave the folder behind.
        () = closed => {
            library.close().await;
            Ok(())
        }
    }
}

pub async fn open(settings: &Settings, no_open: bool, output: Output) -> Result<()> {
    let origin = address::find(&settings.library.data_dir).ok_or_else(|| {
        Error::not_found("server running on this library", "start one with `skilltree serve`, which also signs you in")
    })?;
    let library = Library::open(&settings.library).await?;
    Started::with_sign_in(&library, &origin, settings).await?.announce(no_open, output)
}

async fn run(
    listener: TcpListener,
    library: Library,
    installation: Installation,
    host: &str,
    announce: impl FnOnce() -> Result<()>,
) -> Result<()> {
    if !installation.has_client {
        logging::warn_at_start(MISSING_CLIENT);
    }
    background::warm_up(&library);
    background::keep_doing(&library, |library| async move { library.background().keep_health_current().await });
    let router = http::router(library.clone(), installation, host);
    until_stopped(listener, router, &library, announce).await
}

pub async fn listen(host: &str, port: u16) -> Result<(TcpListener, SocketAddr)> {
    let refusal = |cause: std::io::Error| {
        let hint =
            "if Skilltree is running already, use `skilltree open`; otherwise choose another `--port` or `--host`";
        Error::invalid(format!("cannot listen on {host}:{port}: {cause}"), hint)
    };
    let listener = TcpListener::bind((host, port)).await.map_err(refusal)?;
    let address = listener.local_addr().map_err(refusal)?;
    if !address.ip().is_loopback() {
        logging::warn_at_start(&format!(
            "other machines can reach {address}, over plain HTTP; put a TLS proxy in front of it"
        ));
    }
    Ok((listener, address))
}

pub fn origin(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
}

fn describe(settings: &Settings, origin: &str) -> Installation {
    let is_demo = settings.library.is_demo;
    // The demo tells its visitors nothing about the host.
    let launch = Launch::new(&settings.library.data_dir).ok().filter(|_| !is_demo);
    // The website shows the command for agents, and people copy it from there.
    if let Some(Err(error)) = launch.as_ref().map(Launch::provide_program) {
        tracing::warn!("the command for agents on the Connect page will not work: {error}");
    }
    Installation {
        origin: origin.to_owned(),
        public_origin: settings.public_origin.clone(),
        tailscale_login: settings.tailscale_login.clone(),
        open_command: launch.as_ref().map(|launch| launch.typed(&["open"])),
        stdio_command: launch.map(|launch| launch.for_agent("--stdio", None)),
        has_token: settings.library.token.is_some(),
        uses_postgres: settings.library.database_url.is_some(),
        is_demo,
        has_client: http::assets::has_client(),
        assets: http::assets::ROOT.to_owned(),
    }
}
