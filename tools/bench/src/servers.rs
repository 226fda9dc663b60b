//! Skilltree as a server: on stdio, over HTTP, and its pages.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use skilltree_soak::{Mcp, Server};

use crate::corpus;
use crate::figures::{Figures, milliseconds};
use crate::stdio::Session;
use crate::targets::{FIRST_ANSWER, MEMORY, START, STDIO};
use crate::tools::{self, time_each};
use crate::trial::Trial;

pub const ROUNDS: usize = 5;
const HTTP: &str = "Skilltree over HTTP";
const PAGES: &str = "Pages, rendered";
const EDITS: usize = 9;
const PAGE_LOADS: usize = 20;

pub fn start_stdio(trial: &Trial<'_>) -> Result<Session> {
    Session::begin(trial.home.start(&["--stdio"])?)
}

pub fn stdio(trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
    let note = &mut |measure: &str, value| figures.note(trial.size(), STDIO, measure, value);
    let started = Instant::now();
    let server = &mut start_stdio(trial)?;
    server.request("tools/list", json!({}))?;
    note(START, milliseconds(started.elapsed()));
    let route = server.call("route_query", json!({ "query": trial.corpus.short_tasks[0], "detail": "full" }))?;
    note(FIRST_ANSWER, milliseconds(started.elapsed()));
    ensure!(route["wordsAlone"].is_null() == trial.uses_model, "the route did not use the model");
    tools::find_and_load(server, trial, note)?;
    note(MEMORY, server.peak_mebibytes());
    tools::the_rest(server, trial, note)?;
    tools::list_every_skill(server, note)
}

/// Publishes a word that no skill had, and asks a running server for it.
pub fn edit_until_routed(trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
    let mut server = start_stdio(trial)?;
    server.call("route_query", json!({ "query": trial.corpus.short_tasks[0] }))?;
    let mut revision = "new".to_owned();
    let times = time_each(0..EDITS, |edit| {
        let task = format!("calibrate the quillometer{edit}");
        corpus::write_skill(&trial.home.path("edited"), "edited", &task, "Read the dial twice.")?;
        let started = Instant::now();
        revision = text(&trial.home.json(&["publish", "edited", "--expect", &revision])?, "revision")?;
        let route = server.call("route_query", json!({ "query": task }))?;
        ensure!(route["selectedSkill"] == "edited", "the edit was not routed to");
        Ok(started.elapsed())
    })?;
    figures.note(trial.size(), STDIO, "`publish` one skill, until it is routed to", times.median());
    Ok(())
}

pub fn http(trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
    let site = Site::start(trial)?;
    let agent = &mut site.server.mcp(&text(&trial.home.json(&["key", "create", "reader"])?, "key")?)?;
    let note = &mut |measure: &str, value| figures.note(trial.size(), HTTP, measure, value);
    tools::find_and_load(agent, trial, note)?;
    tools::the_rest(agent, trial, note)?;
    let route = agent.call("route_query", json!({ "query": trial.corpus.short_tasks[0], "detail": "full" }))?;
    let route = text(&route, "id")?;
    let (id, words) = (trial.sample().next().unwrap_or_default(), trial.keywords().pop_first().unwrap_or_default());
    for (page, path) in [
        ("The tree", "/".to_owned()),
        ("The tree, with a route", format!("/?route={route}")),
        ("The list, searched", format!("/?view=list&q={words}")),
        ("A skill", format!("/skills/{id}")),
        ("Its history", format!("/skills/{id}/history")),
        ("Activity", "/activity".to_owned()),
        ("Workflows", "/workflows".to_owned()),
    ] {
        site.page(figures, trial.size(), page, &path)?;
    }
    site.health(figures, trial.size())
}

/// `skilltree serve`, with the owner's session.
pub struct Site {
    server: Server,
    cookie: String,
}

impl Site {
    pub fn start(trial: &Trial<'_>) -> Result<Self> {
        let server = trial.home.serve()?;
        Ok(Self { cookie: server.sign_in(server.link()?)?, server })
    }

    /// The page shows its progress until the server has read the library.
    pub fn health(&self, figures: &mut Figures, size: usize) -> Result<()> {
        let (mut browser, started) = (self.server.http()?, Instant::now());
        while browser.get("/health", &[("cookie", &self.cookie)])?.text().contains("<progress") {
            std::thread::sleep(Duration::from_millis(50));
        }
        figures.note(size, PAGES, "Health, until its first survey is done", milliseconds(started.elapsed()));
        self.page(figures, size, "Health", "/health")
    }

    pub fn page(&self, figures: &mut Figures, size: usize, page: &str, path: &str) -> Result<()> {
        let mut browser = self.server.http()?;
        let times = time_each(0..PAGE_LOADS, |_| {
            let started = Instant::now();
            let status = browser.get(&path.replace(' ', "+"), &[("cookie", &self.cookie)])?.status;
            ensure!(status == 200, "{path} gave {status}");
            Ok(started.elapsed())
        })?;
        figures.note(size, PAGES, page, times.median());
        Ok(())
    }
}

pub fn text(value: &Value, field: &str) -> Result<String> {
    Ok(value[field].as_str().with_context(|| format!("no `{field}` in {value}"))?.to_owned())
}
