//! The one binary: the website and MCP over HTTP, MCP on stdio, and the command line.

mod address;
mod allocator;
mod background;
mod connections;
mod folder;
mod http;
mod json_count;
mod logging;
mod serve;
mod stdio;

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use skilltree_cli::{Cli, Command, Local, Output, Remote, Settings, Transport};
use skilltree_library::Config;
use skilltree_model::Result;
use tokio::runtime::Builder;

/// Rendering a page nests large values, and without optimization they outgrow the default of 2 MiB.
const STACK_BYTES: usize = 16 << 20;

fn main() -> ExitCode {
    let cli = Cli::from_process();
    if cli.answer_prompt_hook() {
        return ExitCode::SUCCESS;
    }
    logging::start(matches!(&cli.command, Some(Command::Folder(folder)) if folder.verbose));

    // With one client, handing work from thread to thread costs more than it gains.
    let serves_many = match &cli.command {
        None | Some(Command::Serve { .. } | Command::Demo(_)) => !cli.stdio,
        Some(Command::Folder(folder)) => folder.transport != Transport::Stdio,
        Some(_) => false,
    };
    if serves_many {
        allocator::limit_arenas(std::thread::available_parallelism().map_or(1, usize::from));
    } else if matches!(cli.command, None | Some(Command::Folder(_))) {
        allocator::limit_arenas(1);
    }
    let mut builder = if serves_many { Builder::new_multi_thread() } else { Builder::new_current_thread() };
    let runtime = builder.enable_all().thread_stack_size(STACK_BYTES).build().expect("the system can start a thread");
    let result = runtime.block_on(run(cli));
    // A read of stdin cannot be cancelled, and must not hold the exit up.
    runtime.shutdown_background();
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            logging::report(&error);
            ExitCode::FAILURE
        }
    }
}

async fn run(cli: Cli) -> Result<()> {
    let output = Output { json: cli.json };
    let settings = || {
        let settings = Settings::load(cli.data_dir.clone())?;
        if let Err(error) = skilltree_library::upgrade_program_copy(&settings.library.data_dir) {
            tracing::warn!("your agents still start an older Skilltree: {error}");
        }
        Result::<_>::Ok(settings)
    };
    let for_serving = |scripts| {
        let settings = settings()?.with_scripts(scripts);
        tokio::spawn(skilltree_cli::run_daily_backups(settings.library.clone()));
        Result::<_>::Ok(settings)
    };
    if let Some(address) = &cli.server {
        if cli.command.as_ref().is_some_and(Command::connects_agents) {
            skilltree_cli::log_in_if_needed(address, &settings()?.library, output).await?;
        }
        let remote = || Remote::new(address, &settings()?.library);
        return match cli.command {
            Some(Command::Setup(arguments)) => arguments.run(settings(), Some(address), output).await,
            Some(Command::Library(command)) => {
                let remote = remote()?;
                let result = skilltree_cli::run(&remote, command, output).await;
                remote.close().await;
                result
            }
            _ => match remote()? {
                team if team.is_logged_in() => stdio::serve(&for_serving(cli.scripts)?, None, None, Some(team)).await,
                remote => skilltree_cli::bridge(remote).await,
            },
        };
    }
    match cli.command {
        None if cli.stdio => stdio::serve(&for_serving(cli.scripts)?, cli.project, cli.profile, None).await,
        None => serve::library(for_serving(cli.scripts)?, cli.serve, output).await,
        Some(Command::Serve { serve, scripts }) => serve::library(for_serving(scripts)?, serve, output).await,
        Some(Command::Folder(arguments)) => folder::run(arguments, output).await,
        Some(Command::Demo(arguments)) => serve::demo(arguments, output).await,
        Some(Command::Open { no_open }) => serve::open(&settings()?, no_open, output).await,
        Some(Command::Backup(command)) => command.run(&settings()?.library, output).await,
        Some(Command::Setup(arguments)) => arguments.run(settings(), None, output).await,
        Some(Command::Login { address }) => skilltree_cli::log_in(&address, &settings()?.library, output).await,
        Some(Command::Logout { address }) => {
            skilltree_cli::log_out(address.as_deref(), &settings()?.library, output).await
        }
        Some(Command::Doctor) => skilltree_cli::doctor(settings(), http::assets::has_client(), output).await,
        Some(Command::Completions { shell }) => output.show(&Cli::completions(shell), String::clone),
        Some(Command::Library(command)) => {
            let config = Config { routes_at_once: command.is_route(), ..settings()?.library };
            // The process is about to end, and freeing a large library would only keep the user waiting.
            let local = ManuallyDrop::new(Local::open(&config).await?);
            let result = skilltree_cli::run(&*local, command, output).await;
            local.close().await;
            skilltree_cli::daily_backup_on_exit(&config).await;
            result
        }
    }
}
