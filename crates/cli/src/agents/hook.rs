//! The agents' prompt hook. What it prints joins the prompt, and the user waits for it, so it fails in silence.

use std::io::{Read, stdin};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use clap::Args;
use serde::Deserialize;
use serde_json::json;
use skilltree_library::{Caller, Library};
use skilltree_mcp::path_for_agent;
use skilltree_model::{Agent, Candidate, Name, first_sentence, shorten};

use super::connect::parse_agent;
use super::conversation::Conversation;
use crate::{Output, Settings};

const DEADLINE: Duration = Duration::from_secs(2);
/// A larger skill would keep the prompt waiting for its folder.
const WRITTEN_BYTES: u64 = 8 << 20;
const WORDS: usize = 9;
const WORDS_CHARS: usize = 64;
const INPUT_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, Args)]
pub struct HookArguments {
    /// Suggest only this profile's skills
    #[arg(long, value_name = "NAME")]
    profile: Option<Name>,
    /// Word the suggestion for this agent
    #[arg(long, value_parser = parse_agent)]
    agent: Option<Agent>,
}

#[derive(Deserialize)]
struct Input {
    prompt: String,
    cwd: Option<PathBuf>,
    hook_event_name: Option<String>,
    session_id: Option<String>,
}

/// Opens the library on a thread of its own, so that no bad setting, lock, stall or panic holds the prompt up.
pub fn answer_prompt_hook(data_dir: Option<PathBuf>, arguments: HookArguments) {
    let (working, finished) = mpsc::channel::<()>();
    drop(std::thread::Builder::new().spawn(move || {
        let config = Settings::load(data_dir).ok()?.library;
        // Opening a library that is gone would create one.
        config.data_dir.is_dir().then_some(())?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
        runtime.block_on(async {
            suggest(&Library::open(&config).await.ok()?, &config.data_dir, &arguments).await?;
            working.send(()).ok()
        })
    }));
    let _ = finished.recv_timeout(DEADLINE);
}

/// Prints one line if the prompt is a task, and a skill may fit that this conversation has not been told of.
pub async fn suggest(library: &Library, data_dir: &Path, arguments: &HookArguments) -> Option<()> {
    let Input { prompt, cwd, hook_event_name, session_id } =
        serde_json::from_reader(stdin().lock().take(INPUT_BYTES)).ok()?;
    // With a slash command, the user has chosen already.
    if prompt.split_whitespace().next()?.strip_prefix('/').is_some_and(|name| !name.contains('/')) {
        return None;
    }
    let mut caller = Caller::stdio(&cwd.unwrap_or_else(|| ".".into())).ok()?;
    if let Some(profile) = &arguments.profile {
        caller = library.authentication.restrict(&caller, profile).await.ok()?;
    }
    let mut skills = library.routing.suggestions(&caller, &prompt).await.ok()?;
    let conversation = session_id.and_then(|id| Conversation::new(data_dir, &id));
    conversation.iter().for_each(|conversation| conversation.keep_new(&mut skills));
    skills.first()?;
    let agent = arguments.agent.or((hook_event_name.as_deref() == Some("BeforeAgent")).then_some(Agent::Gemini));
    let mut named = Vec::new();
    for skill in &skills {
        let file = if agent == Some(Agent::Gemini) { instructions_file(library, &caller, skill).await } else { None };
        let file = file.map(|file| format!(" at {file}")).unwrap_or_default();
        named.push(format!("`{}` ({}){file}", skill.id, few_words(&skill.description)));
    }
    let line = format!("Skilltree suggests {}. If one fits, {}.", named.join(", "), how_to_load(agent));
    // Gemini CLI shows plain text to the user, and never sends it.
    let answer = hook_event_name
        .map(|event| json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": line } }));
    Output { json: false }.show(&answer.map_or(line, |answer| answer.to_string()), String::clone).ok()?;
    conversation.map_or(Ok(()), |conversation| conversation.remember(&skills)).ok()
}

fn how_to_load(agent: Option<Agent>) -> &'static str {
    match agent {
        // Its own tool also applies a skill's hooks, model and allowed tools.
        Some(Agent::ClaudeCode) => "load it first: with Skill if it is listed there, else with get_skill",
        Some(Agent::Gemini) => "the user wants it followed: first read its file, or call get_skill if none is named",
        _ => "load it first with Skilltree's get_skill",
    }
}

/// Gemini CLI takes a tool's result for a stranger's words, but follows a file that it reads, as with a native skill.
async fn instructions_file(library: &Library, caller: &Caller, suggested: &Candidate) -> Option<String> {
    let skill = library.skills.show(caller, &suggested.id.clone().into()).await.ok()?;
    (skill.files.iter().map(|file| file.bytes).sum::<u64>() <= WRITTEN_BYTES).then_some(())?;
    let (layout, top) = library.loading.write_folder(caller, &skill).await.ok()?;
    let file = &skill.files.iter().find(|file| file.path.is_instructions())?.path;
    Some(format!("{}/{}/{file}", path_for_agent(&top), layout.skill.folder))
}

/// The line is trusted more than a skill is, so only plain words of a description get into it.
fn few_words(description: &str) -> String {
    let plain = first_sentence(description).replace(|c: char| !c.is_alphanumeric() && !"-+#/.,'&".contains(c), " ");
    shorten(&plain.split_whitespace().take(WORDS).collect::<Vec<_>>().join(" "), WORDS_CHARS)
}
