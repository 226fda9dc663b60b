//! Claude Code's prompt hook. What it prints joins the prompt, and the user waits for it, so it fails in silence.

use std::io::{Read, stdin};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use clap::Args;
use serde::Deserialize;
use skilltree_library::{Caller, Library};
use skilltree_model::Name;

use super::AgentCommand;
use crate::{Cli, Command, LibraryCommand, Output, Settings};

const DEADLINE: Duration = Duration::from_secs(2);
const INPUT_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, Args)]
pub struct HookArguments {
    /// Suggest only this profile's skills
    #[arg(long, value_name = "NAME")]
    profile: Option<Name>,
}

#[derive(Deserialize)]
struct Input {
    prompt: String,
    cwd: Option<PathBuf>,
}

impl Cli {
    /// If the command is the prompt hook, answers it and returns true. The process must then exit with success.
    ///
    /// It opens the library on a thread of its own, so that no bad setting, lock, stall or panic holds the prompt up.
    pub fn answer_prompt_hook(&self) -> bool {
        let Some(Command::Library(LibraryCommand::Agents(AgentCommand::PromptHook(arguments)))) = &self.command else {
            return false;
        };
        let (data_dir, arguments) = (self.data_dir.clone(), arguments.clone());
        let (working, finished) = mpsc::channel::<()>();
        drop(std::thread::Builder::new().spawn(move || {
            let config = Settings::load(data_dir).ok()?.library;
            // Opening a library that is gone would create one.
            config.data_dir.is_dir().then_some(())?;
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
            runtime.block_on(async {
                suggest(&Library::open(&config).await.ok()?, &arguments).await?;
                working.send(()).ok()
            })
        }));
        let _ = finished.recv_timeout(DEADLINE);
        true
    }
}

/// Prints one line if a skill matches. It holds none of the skill's own text.
pub async fn suggest(library: &Library, arguments: &HookArguments) -> Option<()> {
    let Input { prompt, cwd } = serde_json::from_reader(stdin().lock().take(INPUT_BYTES)).ok()?;
    // With a slash command, the user has chosen already.
    if prompt.split_whitespace().next()?.strip_prefix('/').is_some_and(|name| !name.contains('/')) {
        return None;
    }
    let mut caller = Caller::stdio(&cwd.unwrap_or_else(|| ".".into())).ok()?;
    if let Some(profile) = &arguments.profile {
        caller = library.restrict(&caller, profile).await.ok()?;
    }
    let skill = library.suggest(&caller, &prompt).await.ok()??;
    let line = format!(
        "Skilltree: the skill `{}` (revision {}) matches this prompt. If it fits, load it with `get_skill` before you start.",
        skill.id,
        skill.revision.short(),
    );
    Output { json: false }.show(&line, String::clone).ok()
}
