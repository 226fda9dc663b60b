//! `skilltree usage`.

use clap::{ArgGroup, Args};
use serde_json::json;
use skilltree_library::{Machine, NativeUse};
use skilltree_model::{
    AgentUse, Availability, MissedPrompts, Result, SkillId, SkillUsage, TRANSCRIPT_TERMS, TranscriptsRead, Usage,
    UseAdvice, UseOfSkill, count_of, grouped, percent, shorten,
};

use crate::Output;
use crate::backend::Local;
use crate::progress::Progress;
use crate::render::{first_of, indented, paragraphs, some_of, table};

const PROMPT_CHARS: usize = 100;
const NAMES_SHOWN: usize = 10;

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("action").args(["forget", "missed", "teach", "test"]))]
pub struct UsageArguments {
    /// Only this skill, with its revisions compared; or the skill that --teach or --test is for
    #[arg(conflicts_with_all = ["forget", "missed"])]
    id: Option<SkillId>,
    /// Also read the transcripts of Claude Code, Codex and Gemini CLI, now and from now on
    #[arg(long, conflicts_with = "forget")]
    transcripts: bool,
    /// Stop reading transcripts, and erase all that was read
    #[arg(long)]
    forget: bool,
    /// List past prompts for which the router finds a skill that the agent never loaded
    #[arg(long)]
    missed: bool,
    /// Save the prompt with this id from --missed as an example task
    #[arg(long, value_name = "PROMPT")]
    teach: Option<String>,
    /// Save the prompt with this id from --missed as a trigger test
    #[arg(long, value_name = "PROMPT")]
    test: Option<String>,
    /// With --test: the prompt should not go to the skill
    #[arg(long, requires = "test")]
    not: bool,
}

pub async fn run(local: &Local, arguments: UsageArguments, output: Output) -> Result<()> {
    let UsageArguments { id, transcripts: is_allowed, forget, missed, teach, test, not } = arguments;
    let transcripts = &local.host.transcripts;
    if forget {
        let said = match transcripts.forget_transcripts().await? {
            true => "Skilltree no longer reads transcripts, and has erased what it read. Prompts that you picked stay.",
            false => "Skilltree was not reading transcripts.",
        };
        return output.show(&json!({ "transcripts": null }), |_| said.to_owned());
    }
    if is_allowed && transcripts.allow_transcripts().await? {
        output.remark(&format!("From now on, {TRANSCRIPT_TERMS} `skilltree usage --forget` takes this back.\n"));
    }
    if missed || teach.is_some() || test.is_some() {
        local.owner.embedding.embed_if_quick().await?;
    }
    if let Some(prompt) = teach {
        let example = transcripts.teach_prompt(&Machine::from_environment()?, &prompt, id).await?;
        return output.show(&example, |it| format!("Tasks like this now go to {} (example {}).", it.skill_id, it.id));
    }
    if let Some(prompt) = test {
        let result = transcripts.test_prompt(&Machine::from_environment()?, &prompt, id, !not).await?;
        return output.show(&result, |it| format!("Added trigger test {}: {it}.", it.test.id));
    }
    let native = native_use(local).await?;
    match id {
        Some(id) => output.show(&local.owner.usage.of_skill(&id, &native).await?, render_skill),
        None => output.show(&library_usage(local, &native, missed).await?, render),
    }
}

/// A service may have no home folder, and then has no agents either.
pub async fn native_use(local: &Local) -> Result<NativeUse> {
    let (Ok(machine), bar) = (Machine::from_environment(), Progress::new()) else { return Ok(NativeUse::default()) };
    local.host.transcripts.native_use(&machine, &|progress| bar.update(progress)).await
}

async fn library_usage(local: &Local, native: &NativeUse, with_missed: bool) -> Result<Usage> {
    let (machine, bar) = (Machine::from_environment(), Progress::new());
    let missed = match with_missed {
        true => Some(local.host.transcripts.missed_prompts(&machine.clone()?, &|it| bar.update(it)).await?),
        false => None,
    };
    let agents = match machine {
        Ok(machine) => local.host.installs.agent_skills(&machine).await?,
        Err(_) => Default::default(),
    };
    local.owner.usage.of_library(native, &agents, missed).await
}

fn render(usage: &Usage) -> String {
    let advice = render_advice(&usage.advice);
    if let Some(missed) = &usage.missed {
        return paragraphs([render_missed(missed), advice]);
    }
    let (used, unused): (Vec<_>, Vec<_>) = usage.skills.iter().partition(|skill| skill.uses > 0);
    let row = |skill: &SkillUsage| {
        let agents: Vec<_> = skill.agents.iter().map(|it| format!("{} {}", it.label(), grouped(it.uses()))).collect();
        [skill.id.to_string(), grouped(skill.uses), day(skill.last_used), agents.join(", ")]
    };
    let heading = ["Skill", "Uses", "Last used", "By"].map(str::to_owned);
    let used = match used.is_empty() {
        true => "No use of any skill is known yet.".to_owned(),
        false => table([heading].into_iter().chain(used.into_iter().map(row))),
    };
    let unused: Vec<SkillId> = unused.into_iter().map(|skill| skill.id.clone()).collect();
    let unknown: Vec<_> = usage.not_in_library.iter().map(|it| format!("{} ({})", it.name, it.uses)).collect();
    paragraphs([
        used,
        section(&format!("No known use: {}", count_of(unused.len(), "skill")), &some_of(&unused)),
        section("Used, but not in the library; `skilltree scan` looks for them", &first_of(&unknown, NAMES_SHOWN)),
        advice,
        render_sources(usage.transcripts.as_deref()),
    ])
}

fn render_sources(transcripts: Option<&[TranscriptsRead]>) -> String {
    let Some(transcripts) = transcripts else {
        return "This counts Skilltree's handoffs and Claude Code's own counters. `skilltree usage --transcripts` also \
                reads the agents' transcripts."
            .to_owned();
    };
    let row = |read: &TranscriptsRead| {
        let since = read.since.map(|since| format!("since {}", day(Some(since))));
        let unreadable = (read.unreadable > 0).then(|| format!("{} could not be read", grouped(read.unreadable)));
        [
            read.agent.label().to_owned(),
            count_of(read.files, "file"),
            since.unwrap_or_default(),
            unreadable.unwrap_or_default(),
        ]
    };
    let next = "`skilltree usage --missed` lists the prompts for which an agent never loaded a fitting skill.";
    paragraphs([section("Transcripts", &table(transcripts.iter().map(row))), next.to_owned()])
}

fn render_advice(advice: &[UseAdvice]) -> String {
    let group = |group: &[UseAdvice]| {
        let (title, command) = match group[0].make {
            Availability::Installed => ("Install", "install"),
            Availability::OnDemand => ("Put on demand", "uninstall"),
        };
        let rows = table(group.iter().map(|it| [it.id.to_string(), it.reason.clone()]));
        let agent = group[0].agent;
        section(&format!("{title} for {}, with `skilltree {command} ID --agent {agent}`", agent.label()), &rows)
    };
    paragraphs(advice.chunk_by(|a, b| (a.make, a.agent) == (b.make, b.agent)).map(group))
}

fn render_missed(missed: &MissedPrompts) -> String {
    let rows = missed.prompts.iter().map(|it| {
        let prompt = shorten(&it.prompt.replace(char::is_whitespace, " "), PROMPT_CHARS);
        let skill = format!("{} ({})", it.skill_id, percent(it.confidence));
        [it.id.clone(), day(Some(it.at)), it.agent.label().to_owned(), skill, prompt]
    });
    let next = missed.prompts.first().map(|first| {
        let id = &first.id;
        format!(
            "`skilltree usage --teach {id}` saves a prompt as an example task, and `--test {id}` as a trigger test."
        )
    });
    paragraphs([missed.summary(), table(rows), next.unwrap_or_default()])
}

fn render_skill(skill: &UseOfSkill) -> String {
    let agent = |it: &AgentUse| {
        [it.label().to_owned(), count_of(it.native, "native use"), count_of(it.handoffs, "handoff"), day(it.last_used)]
    };
    let revisions = skill.revisions.iter().map(|it| {
        let name = format!("#{} {}{}", it.number, it.revision.short(), if it.is_current { " (current)" } else { "" });
        let share = format!("{}%", it.percent_completed());
        [name, format!("{} completed", grouped(it.completed)), format!("{} failed", grouped(it.failed)), share]
    });
    paragraphs([
        format!("{}: {}", skill.usage.id, count_of(skill.usage.uses, "use")),
        section("By agent", &table(skill.usage.agents.iter().map(agent))),
        section("Reports by revision, in agents' own word", &table(revisions)),
    ])
}

/// Empty without a body.
fn section(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("{title}\n{}", indented(body)) }
}

/// In UTC.
fn day(at: Option<impl std::fmt::Display>) -> String {
    at.and_then(|at| Some(at.to_string().split_once('T')?.0.to_owned())).unwrap_or_default()
}
