//! Other MCP servers for skills, and how each is asked the same things.

use std::process::{Command, Stdio};
use std::str::FromStr;
use std::time::Instant;

use anyhow::{Context, Error, Result};
use serde_json::{Value, json};
use skilltree_soak::{Mcp, Process};

use crate::figures::{Figures, milliseconds};
use crate::stdio::Session;
use crate::targets::{FIRST_ANSWER, FIRST_START, KEYWORDS, LOAD, MEMORY, SHORT_TASK, SLOW_KEYWORDS, START};
use crate::tools::time_calls;
use crate::trial::Trial;

pub const AGENT_SKILL_SEARCH: &str = "agent-skill-search";
pub const SKILLPORT: &str = "skillport-mcp";
pub const SKILLZ: &str = "skillz";
pub const SKILL_SEARCH_MCP: &str = "skill-search-mcp";

struct Kind {
    name: &'static str,
    /// Above this, its first start takes minutes.
    most_skills: usize,
    /// Tells it where the library is.
    point: fn(&mut Command, &Trial<'_>),
    /// A tool that must be called once before any search.
    index: Option<&'static str>,
    search: Option<&'static str>,
    load: fn(&str) -> (&str, Value),
}

const KINDS: &[Kind] = &[
    Kind {
        name: AGENT_SKILL_SEARCH,
        most_skills: 10_000,
        point: |command, trial| _ = command.env("SKILL_CATALOG_DIRS", trial.skills()),
        index: None,
        search: Some("skill_search"),
        load: |id| ("skill_view", json!({ "name": id })),
    },
    Kind {
        name: SKILLPORT,
        most_skills: 10_000,
        point: |command, trial| _ = command.arg("--skills-dir").arg(trial.skills()),
        index: None,
        search: Some("search_skills"),
        load: |id| ("load_skill", json!({ "skill_id": id })),
    },
    Kind {
        name: SKILLZ,
        most_skills: 10_000,
        point: |command, trial| _ = command.arg(trial.skills()),
        index: None,
        search: None,
        load: |id| (id, json!({ "task": "read it" })),
    },
    Kind {
        name: SKILL_SEARCH_MCP,
        most_skills: 100,
        point: |_, _| {},
        index: Some("reindex"),
        search: Some("search_skills"),
        load: |id| ("get_skill", json!({ "name": id })),
    },
];

#[derive(Clone)]
pub struct Peer {
    kind: &'static Kind,
    program: String,
    arguments: Vec<String>,
}

impl FromStr for Peer {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, command) = text.split_once('=').context("write it as NAME=COMMAND")?;
        let kind = KINDS.iter().find(|kind| kind.name == name).context("there is no such peer; see --help")?;
        let mut words = shell_words::split(command)?.into_iter();
        Ok(Self { kind, program: words.next().context("its command is empty")?, arguments: words.collect() })
    }
}

impl Peer {
    pub fn measure(&self, trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
        let Kind { name, most_skills, point, index, search, load } = *self.kind;
        if trial.size() > most_skills {
            return Ok(());
        }
        let is_first = figures.get(trial.size(), name, START).is_none();
        let mut note = |measure, value| figures.note(trial.size(), name, measure, value);
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(trial.peers_home()).env("HOME", trial.peers_home());
        point(command.env("FASTMCP_CHECK_FOR_UPDATES", "off").env("DO_NOT_TRACK", "1"), trial);

        let started = Instant::now();
        let mut server = Process::start(command.stderr(Stdio::null()))
            .and_then(Session::begin)
            .with_context(|| format!("{name} did not start"))?;
        server.request("tools/list", json!({}))?;
        note(START, milliseconds(started.elapsed()));
        if let Some(index) = index.filter(|_| is_first) {
            time_calls(&mut server, [(index, json!({}))].into_iter())?;
        }
        if let Some(search) = search {
            let ask = |query: &String| (search, json!({ "query": query }));
            time_calls(&mut server, trial.corpus.short_tasks[..1].iter().map(ask))?;
            note(if is_first { FIRST_START } else { FIRST_ANSWER }, milliseconds(started.elapsed()));
            note(SHORT_TASK, time_calls(&mut server, trial.corpus.short_tasks[1..].iter().map(ask))?.median());
            let times = time_calls(&mut server, trial.keywords().iter().map(ask))?;
            note(KEYWORDS, times.median());
            note(SLOW_KEYWORDS, times.percentile(95));
        }
        note(LOAD, time_calls(&mut server, trial.sample().map(load))?.median());
        note(MEMORY, server.peak_mebibytes());
        Ok(())
    }
}
