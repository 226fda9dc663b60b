//! Skilltree's MCP tools, timed alike on stdio and HTTP.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use skilltree_soak::Mcp;

use crate::figures::{Times, milliseconds};
use crate::targets::{KEYWORDS, LOAD, SHORT_TASK, SLOW_KEYWORDS};
use crate::trial::Trial;

/// A slow measure stops after this long, with the samples that it has.
const PATIENCE: Duration = Duration::from_secs(2);
const REPEATS: usize = 30;

/// Takes one sample for each input, one at a time.
pub fn time_each<T>(inputs: impl Iterator<Item = T>, time: impl FnMut(T) -> Result<Duration>) -> Result<Times> {
    let started = Instant::now();
    Ok(Times(inputs.take_while(|_| started.elapsed() < PATIENCE).map(time).collect::<Result<_>>()?))
}

pub fn time_calls<'a>(server: &mut impl Mcp, calls: impl Iterator<Item = (&'a str, Value)>) -> Result<Times> {
    time_each(calls, |(tool, arguments)| {
        let (params, started) = (json!({ "name": tool, "arguments": arguments }), Instant::now());
        let (reply, took) = (server.request("tools/call", params)?, started.elapsed());
        ensure!(reply["result"]["isError"] == false, "{tool} {arguments}: {reply}");
        Ok(took)
    })
}

/// What the peers do too.
pub fn find_and_load(server: &mut impl Mcp, trial: &Trial<'_>, note: &mut impl FnMut(&str, f64)) -> Result<()> {
    let route = |task| ("route_query", json!({ "query": task }));
    note(SHORT_TASK, time_calls(server, trial.corpus.short_tasks[1..].iter().map(route))?.median());
    note("A long task", time_calls(server, trial.corpus.long_tasks.iter().map(route))?.median());
    let times = time_calls(server, trial.keywords().iter().map(|words| ("list_skills", json!({ "query": words }))))?;
    note(KEYWORDS, times.median());
    note(SLOW_KEYWORDS, times.percentile(95));
    note(LOAD, time_calls(server, trial.sample().map(|id| ("get_skill", json!({ "id": id }))))?.median());
    Ok(())
}

pub fn the_rest(server: &mut impl Mcp, trial: &Trial<'_>, note: &mut impl FnMut(&str, f64)) -> Result<()> {
    let arguments = |tool, id: &str, task: &str| match tool {
        "recommend_skills" => json!({ "task": task }),
        "get_skill_file" => json!({ "id": id, "path": "SKILL.md" }),
        "get_skill_history" => json!({ "id": id }),
        "report_skill_activity" => json!({ "skillId": id, "outcome": "completed", "summary": task, "agent": "bench" }),
        _ => json!({}),
    };
    for tool in [
        "recommend_skills",
        "get_skill_file",
        "get_skill_history",
        "get_skill_tree",
        "report_skill_activity",
        "get_activity",
    ] {
        let inputs = trial.sample().zip(&trial.corpus.short_tasks).take(REPEATS);
        note(
            &format!("`{tool}`"),
            time_calls(server, inputs.map(|(id, task)| (tool, arguments(tool, id, task))))?.median(),
        );
    }
    Ok(())
}

pub fn list_every_skill(server: &mut impl Mcp, note: &mut impl FnMut(&str, f64)) -> Result<()> {
    let (started, mut cursor) = (Instant::now(), Value::Null);
    loop {
        let mut page = server.request("skills/list", json!({ "cursor": cursor }))?;
        ensure!(page["result"]["skills"].is_array(), "skills/list: {page}");
        cursor = page["result"]["nextCursor"].take();
        if cursor.is_null() {
            note("`skills/list`, every page", milliseconds(started.elapsed()));
            return Ok(());
        }
    }
}
