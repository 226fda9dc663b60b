//! The targets, and whether the figures reach them.

use crate::figures::{Figures, rounded};
use crate::peers::{AGENT_SKILL_SEARCH, SKILL_SEARCH_MCP, SKILLPORT, SKILLZ};

pub const STDIO: &str = "Skilltree on stdio";
pub const COMMANDS: &str = "Commands, with their start";
pub const MODEL: &str = "The model alone";

pub const START: &str = "Start to `tools/list`";
pub const FIRST_ANSWER: &str = "Start to the first answer";
pub const FIRST_START: &str = "The first start, to the first answer";
pub const KEYWORDS: &str = "Keyword search";
pub const SLOW_KEYWORDS: &str = "Keyword search, p95";
pub const SHORT_TASK: &str = "A short task";
pub const LOAD: &str = "Loading a skill";
pub const MEMORY: &str = "Peak memory, MiB";
pub const IMPORT_WORDS: &str = "`import --no-embed`";
pub const IMPORT: &str = "`import`, with embedding";
pub const IMPORT_AGAIN: &str = "The same `import` again";

const SEARCHERS: &[&str] = &[AGENT_SKILL_SEARCH, SKILLPORT, SKILL_SEARCH_MCP];
const PEERS: &[&str] = &[AGENT_SKILL_SEARCH, SKILLPORT, SKILL_SEARCH_MCP, SKILLZ];
const LARGE: usize = 10_000;
const MOST_INSTALLED_MB: f64 = 70.0;

/// How many times better one of our figures must be than the best of some others.
struct Target {
    name: &'static str,
    ours: (&'static str, &'static str),
    theirs: (&'static [&'static str], &'static str),
    /// By the number of skills; none where the target does not apply.
    times: fn(usize) -> Option<f64>,
}

#[rustfmt::skip]
const TARGETS: &[Target] = &[
    Target { name: "Start to `tools/list`, against the fastest peer",
        ours: (STDIO, START), theirs: (PEERS, START), times: |_| Some(20.0) },
    Target { name: "Start to the first route, against the fastest peer",
        ours: (STDIO, FIRST_ANSWER), theirs: (SEARCHERS, FIRST_ANSWER), times: |_| Some(4.0) },
    Target { name: "Keyword search, p50, against agent-skill-search",
        ours: (STDIO, KEYWORDS), theirs: (&[AGENT_SKILL_SEARCH], KEYWORDS), times: keyword_margin },
    Target { name: "Keyword search, p95, against agent-skill-search",
        ours: (STDIO, SLOW_KEYWORDS), theirs: (&[AGENT_SKILL_SEARCH], SLOW_KEYWORDS), times: keyword_margin },
    Target { name: "A short route, against skill-search-mcp",
        ours: (STDIO, SHORT_TASK), theirs: (&[SKILL_SEARCH_MCP], SHORT_TASK), times: |_| Some(4.0) },
    Target { name: "A short route, against skillport-mcp",
        ours: (STDIO, SHORT_TASK), theirs: (&[SKILLPORT], SHORT_TASK), times: |size| (size >= LARGE).then_some(20.0) },
    Target { name: "A short route, against the model alone",
        ours: (STDIO, SHORT_TASK), theirs: (&[MODEL], SHORT_TASK), times: |_| Some(1.0 / 1.5) },
    Target { name: "Loading a skill, against the fastest peer",
        ours: (STDIO, LOAD), theirs: (PEERS, LOAD), times: |_| Some(2.0) },
    Target { name: "Memory, against the leanest peer that searches",
        ours: (STDIO, MEMORY), theirs: (SEARCHERS, MEMORY), times: |size| Some(if size >= LARGE { 3.0 } else { 1.0 }) },
    Target { name: "Import by words, against skillport-mcp's first start",
        ours: (COMMANDS, IMPORT_WORDS), theirs: (&[SKILLPORT], FIRST_START), times: |size| (size >= LARGE).then_some(2.0) },
    Target { name: "Import with embedding, against skill-search-mcp",
        ours: (COMMANDS, IMPORT), theirs: (&[SKILL_SEARCH_MCP], FIRST_START), times: |_| Some(4.0) },
    Target { name: "Importing again, against the first import",
        ours: (COMMANDS, IMPORT_AGAIN), theirs: (&[COMMANDS], IMPORT), times: |_| Some(10.0) },
    Target { name: "Importing again, against the first import by words",
        ours: (COMMANDS, IMPORT_AGAIN), theirs: (&[COMMANDS], IMPORT_WORDS), times: |_| Some(10.0) },
];

fn keyword_margin(size: usize) -> Option<f64> {
    Some(if size >= LARGE { 5.0 } else { 2.0 })
}

pub fn verdicts(figures: &Figures, installed_bytes: u64) -> String {
    let rows = TARGETS.iter().map(|target| (target.name, |size| target.verdict(figures, size).unwrap_or_default()));
    let megabytes = installed_bytes as f64 / 1e6;
    format!(
        "{}\nInstalled with the model: {megabytes:.1} MB (under {MOST_INSTALLED_MB}{})\n",
        figures.table("Times better (target)", rows),
        mark(megabytes < MOST_INSTALLED_MB)
    )
}

impl Target {
    fn verdict(&self, figures: &Figures, size: usize) -> Option<String> {
        let (others, measure) = self.theirs;
        let best = others.iter().filter_map(|other| figures.get(size, other, measure)).min_by(f64::total_cmp)?;
        let (times, wanted) = (best / figures.get(size, self.ours.0, self.ours.1)?, (self.times)(size)?);
        Some(format!("{} ({}{})", rounded(times), rounded(wanted), mark(times >= wanted)))
    }
}

fn mark(is_reached: bool) -> &'static str {
    if is_reached { "" } else { ", **missed**" }
}
