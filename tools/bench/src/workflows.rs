//! A long workflow: its commands, and a run of it over MCP.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use skilltree_soak::Mcp;

use crate::commands;
use crate::figures::Figures;
use crate::servers::{start_stdio, text};
use crate::targets::STDIO;
use crate::tools::time_each;
use crate::trial::Trial;

const STEPS: usize = 50;

pub fn measure(trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
    let node = |(number, skill)| json!({ "id": format!("step-{number}"), "skill": skill, "tool": "claude" });
    let nodes: Vec<Value> = trial.sample().take(STEPS).enumerate().map(node).collect();
    let edges: Vec<Value> =
        nodes.windows(2).map(|pair| json!({ "from": pair[0]["id"], "to": pair[1]["id"] })).collect();
    let workflow =
        json!({ "version": 1, "name": "chain", "description": "A long chain.", "nodes": nodes, "edges": edges });
    trial.home.write("flow/chain.json", workflow.to_string())?;
    for arguments in [
        ["workflow", "import", "flow/chain.json"].as_slice(),
        &["workflow", "validate", "chain"],
        &["workflow", "generate", "chain", "--project", "flow"],
    ] {
        commands::once(
            trial,
            figures,
            trial.size(),
            &format!("`workflow {}`, {STEPS} steps", arguments[1]),
            arguments,
        )?;
    }

    let mut server = start_stdio(trial)?;
    let run = text(&server.call("start_run", json!({ "workflow": "chain", "tool": "claude" }))?, "run")?;
    let times = time_each(nodes.iter(), |node| {
        let report = json!({ "run": run, "step": node["id"], "outcome": "completed", "summary": "Done." });
        let started = Instant::now();
        let brief = server.call("report_run_step", report)?;
        ensure!(brief["status"] == "completed" || brief["step"].is_object(), "the run did not go on: {brief}");
        Ok(started.elapsed())
    })?;
    figures.note(trial.size(), STDIO, "A workflow's step, reported and the next handed over", times.median());
    Ok(())
}
