//! The agents' prompt hook. What it prints joins the prompt, and the user waits for it, so it fails in silence.

use std::io::{Read, stdin};
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use clap::Args;
use serde::Deserialize;
use serde_json::json;
use skilltree_library::{Caller, Config, Library, Machine};
use skilltree_mcp::path_for_agent;
use skilltree_model::operations::{GetLayout, GetMembership, SuggestSkills};
use skilltree_model::{Agent, Candidate, FileInfo, Layout, Name, SkillId, first_sentence, shorten};
use tokio::time::timeout;

use super::connect::parse_agent;
use super::conversation::Conversation;
use crate::backend::Backend;
use crate::bridge::write_folder;
use crate::joint::{TEAM_DEADLINE, TEAM_PREFIX, join_suggestions};
use crate::remote::Remote;
use crate::{Output, Settings};

const DEADLINE: Duration = Duration::from_secs(2);
/// For updating a team's skills, once its server has answered. The agent itself stops the hook a little later.
const UPDATE_DEADLINE: Duration = Duration::from_millis(3_500);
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
    #[serde(default)]
    prompt: String,
    cwd: Option<PathBuf>,
    hook_event_name: Option<String>,
    session_id: Option<String>,
}

/// No bad setting, lock, stall or panic holds the prompt up: at the deadline, another thread ends the process.
pub fn answer_prompt_hook(data_dir: Option<PathBuf>, server: Option<String>, arguments: HookArguments) {
    // The work sends how much longer it needs.
    let (extend, extensions) = mpsc::channel();
    let deadline = std::thread::Builder::new().spawn(move || {
        let mut patience = DEADLINE;
        while let Ok(longer) = extensions.recv_timeout(patience) {
            patience = longer;
        }
        std::process::exit(0)
    });
    // The work stays on the main thread, since glibc gives any other its memory a page at a time.
    let answer = || {
        let config = Settings::load(data_dir).ok()?.library;
        // Opening a library that is gone would create one.
        config.data_dir.is_dir().then_some(())?;
        let team = server.and_then(|address| Remote::new(&address, &config).ok());
        let input: Input = serde_json::from_reader(stdin().lock().take(INPUT_BYTES)).ok()?;
        // Dropping it would wait for work that nobody needs any more.
        let runtime = ManuallyDrop::new(tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?);
        runtime.block_on(async {
            match input.hook_event_name.as_deref() {
                Some("SessionStart") => update_installed(&team?, &extend).await,
                _ => suggest(&config, team.as_ref(), input, &arguments).await,
            }
        })
    };
    if deadline.is_ok() {
        catch_unwind(AssertUnwindSafe(answer)).ok();
    }
    // Only the deadline may make the other thread end the process.
    std::mem::forget(extend);
}

/// Brings the team's installed skills up to date, and has Claude Code read them again.
async fn update_installed(team: &Remote, extend: &mpsc::Sender<Duration>) -> Option<()> {
    timeout(TEAM_DEADLINE, team.call(GetMembership {})).await.ok()?.ok()?;
    extend.send(UPDATE_DEADLINE).ok()?;
    team.own().await.ok()?.host.installs.follow_teams(&Machine::from_environment().ok()?).await.ok()?;
    // The bridge, which starts at the same moment, may have been the one that updated them.
    let answer = json!({ "hookSpecificOutput": { "hookEventName": "SessionStart", "reloadSkills": true } });
    Output { json: true }.show(&answer, |_| String::new()).ok()
}

/// Prints one line if the prompt is a task, and a skill may fit that this conversation has not been told of.
async fn suggest(config: &Config, team: Option<&Remote>, input: Input, arguments: &HookArguments) -> Option<()> {
    let Input { prompt, cwd, hook_event_name, session_id } = input;
    // With a slash command, the user has chosen already.
    if prompt.split_whitespace().next()?.strip_prefix('/').is_some_and(|name| !name.contains('/')) {
        return None;
    }
    let own = async {
        let library = Library::open(&Config { routes_at_once: true, ..config.clone() }).await.ok()?;
        let mut caller = Caller::stdio(&cwd.unwrap_or_else(|| ".".into())).ok()?;
        if let Some(profile) = &arguments.profile {
            caller = library.authentication.restrict(&caller, profile).await.ok()?;
        }
        Some((library.routing.suggestions(&caller, &prompt).await.ok()?, library, caller))
    };
    let theirs =
        async { timeout(TEAM_DEADLINE, team?.call(SuggestSkills { prompt: prompt.clone() })).await.ok()?.ok() };
    let (theirs, own) = tokio::join!(theirs, own);
    let (own, library, caller) = own?;
    // The process is about to end, and freeing a large library would keep the prompt waiting.
    let library = ManuallyDrop::new(library);
    let (mut skills, from_team) = join_suggestions(own, theirs.unwrap_or_default());
    let conversation = session_id.and_then(|id| Conversation::new(&config.data_dir, &id));
    conversation.iter().for_each(|conversation| conversation.keep_new(&mut skills));
    skills.first()?;
    let agent = arguments.agent.or((hook_event_name.as_deref() == Some("BeforeAgent")).then_some(Agent::Gemini));
    let mut named = Vec::new();
    for Candidate { id, description, .. } in &skills {
        let team = team.filter(|_| from_team.contains(id));
        let file = match (agent, team) {
            (Some(Agent::Gemini), Some(team)) => team_file(team, id).await,
            (Some(Agent::Gemini), None) => own_file(&library, &caller, id).await,
            _ => None,
        };
        let file = file.map(|file| format!(" at {file}")).unwrap_or_default();
        let is_shadowed = team.is_some() && library.skills.show(&caller, &id.clone().into()).await.is_ok();
        let (prefix, whose) = (if is_shadowed { TEAM_PREFIX } else { "" }, team.map_or("", |_| "the team's: "));
        named.push(format!("`{prefix}{id}` ({whose}{}){file}", few_words(description)));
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
async fn own_file(library: &Library, caller: &Caller, id: &SkillId) -> Option<String> {
    let skill = library.skills.show(caller, &id.clone().into()).await.ok().filter(|skill| is_small(&skill.files))?;
    let (layout, top) = library.loading.write_folder(caller, &skill).await.ok()?;
    instructions_in(&path_for_agent(&top), &layout)
}

async fn team_file(team: &Remote, id: &SkillId) -> Option<String> {
    let layout = team.call(GetLayout { id: id.clone() }).await.ok().filter(|layout| is_small(&layout.skill.files))?;
    instructions_in(&write_folder(team.clone(), layout.clone()).await.ok()?, &layout)
}

fn is_small(files: &[FileInfo]) -> bool {
    files.iter().map(|file| file.bytes).sum::<u64>() <= WRITTEN_BYTES
}

fn instructions_in(top: &str, Layout { skill, .. }: &Layout) -> Option<String> {
    Some(format!("{top}/{}/{}", skill.folder, skill.files.iter().find(|file| file.path.is_instructions())?.path))
}

/// The line is trusted more than a skill is, so only plain words of a description get into it.
fn few_words(description: &str) -> String {
    let plain = first_sentence(description).replace(|c: char| !c.is_alphanumeric() && !"-+#/.,'&".contains(c), " ");
    shorten(&plain.split_whitespace().take(WORDS).collect::<Vec<_>>().join(" "), WORDS_CHARS)
}
