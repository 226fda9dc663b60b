//! Gaps and use, as a person reads them in a terminal.

use skilltree_model::health::LibraryUse;
use skilltree_model::{AgentStatus, count_of, grouped};

use crate::agents::render_context;
use crate::render::{some_of, summary, table};

pub fn render(usage: &LibraryUse) -> String {
    let line = |text: &str| summary(&text.replace(char::is_whitespace, " "));
    let gaps = table(usage.gaps.iter().map(|gap| [count_of(gap.count, "time"), line(&gap.task)]));
    let failing = table(usage.failing.iter().map(|skill| {
        let tally = format!("{} of {}", grouped(skill.failed), grouped(skill.failed + skill.completed));
        [tally, skill.id.to_string(), line(&skill.last_failure)]
    }));
    let used = table(usage.most_used.iter().map(|skill| [count_of(skill.uses, "use"), skill.id.to_string()]));
    let agent = |it: &AgentStatus| Some([it.agent.label().to_owned(), render_context(it.context?)]);
    let context = table(usage.context.agents.iter().filter_map(agent));
    let unseen =
        if usage.reads_transcripts { "" } else { ", as far as is known without `skilltree usage --transcripts`" };
    let unused = format!("Never used: {} of {}{unseen}", grouped(usage.never_used.len()), grouped(usage.active_skills));
    let sections = [
        ("Recurring tasks that nothing fits", gaps),
        ("Reported as failing, by agents' own word", failing),
        ("Used most", used),
        (unused.as_str(), some_of(&usage.never_used)),
        ("Context in every conversation, for each agent on this machine", context),
    ];
    let section = |(title, body): (&str, String)| {
        format!("{title}\n  {}", if body.is_empty() { "none".to_owned() } else { body.replace('\n', "\n  ") })
    };
    sections.map(section).join("\n\n")
}
