//! What Skilltree costs someone who keeps many agents open all day.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;
use skilltree_soak::Mcp;

use crate::commands::run;
use crate::figures::{Figures, mebibytes};
use crate::servers::start_stdio;
use crate::tools::time_each;
use crate::trial::Trial;

const COSTS: &str = "Many agents";
const AGENTS: usize = 20;
const ROUTES_PER_AGENT: usize = 10;
const RECORDED_ROUTES: usize = 1_000;

pub fn measure(trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
    let mut note = |measure, value| figures.note(trial.size(), COSTS, measure, value);
    note("The prompt hook, with its start", prompt_hook(trial)?);
    note("20 agents on stdio, proportional memory in all, MiB", memory_of_agents(trial)?);
    note("The database's growth for each short route, bytes", growth_per_route(trial)?);
    Ok(())
}

fn prompt_hook(trial: &Trial<'_>) -> Result<f64> {
    let mut has_spoken = false;
    let times = time_each(trial.corpus.short_tasks.iter(), |task| {
        let started = Instant::now();
        has_spoken |= !trial.home.prompt_hook(&[], task)?.is_empty();
        Ok(started.elapsed())
    })?;
    // The hook fails in silence.
    ensure!(has_spoken, "the prompt hook suggested nothing for any task");
    Ok(times.median())
}

fn memory_of_agents(trial: &Trial<'_>) -> Result<f64> {
    let mut agents = (0..AGENTS).map(|_| start_stdio(trial)).collect::<Result<Vec<_>>>()?;
    for (number, task) in trial.corpus.short_tasks.iter().cycle().take(AGENTS * ROUTES_PER_AGENT).enumerate() {
        agents[number % AGENTS].call("route_query", json!({ "query": task, "load": true }))?;
    }
    agents.iter().map(|agent| agent.process().proportional_memory()).sum::<Result<u64>>().map(mebibytes)
}

fn growth_per_route(trial: &Trial<'_>) -> Result<f64> {
    // The last process to close the library folds the log into the file.
    let size = || run(trial, &["list"]).and_then(|_| Ok(trial.home.path("data/library.sqlite").metadata()?.len()));
    let (before, mut agent) = (size()?, start_stdio(trial)?);
    for task in trial.corpus.short_tasks.iter().cycle().take(RECORDED_ROUTES) {
        agent.call("route_query", json!({ "query": task }))?;
    }
    drop(agent);
    Ok((size()? - before) as f64 / RECORDED_ROUTES as f64)
}
