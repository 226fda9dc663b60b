//! Skilltree as a server: on stdio, over HTTP, and its pages.

use std::io::BufRead;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use reqwest::blocking::Client;
use reqwest::header::{COOKIE, SET_COOKIE};
use serde_json::{Value, json};

use crate::client::{Http, Mcp, Stdio};
use crate::figures::{Figures, milliseconds};
use crate::targets::{FIRST_ANSWER, MEMORY, START, STDIO};
use crate::tools::{self, time_each};
use crate::trial::Trial;
use crate::{commands, corpus};

pub const ROUNDS: usize = 3;
const HTTP: &str = "Skilltree over HTTP";
const PAGES: &str = "Pages, rendered";
const EDITS: usize = 9;
const PAGE_LOADS: usize = 20;

pub fn start_stdio(trial: &Trial<'_>) -> Result<Stdio> {
    let mut command = trial.skilltree();
    command.arg("--stdio");
    Stdio::start(command)
}

pub fn stdio(trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
    let note = &mut |measure: &str, value| figures.note(trial.size(), STDIO, measure, value);
    let started = Instant::now();
    let server = &mut start_stdio(trial)?;
    server.request("tools/list", json!({}))?;
    note(START, milliseconds(started.elapsed()));
    let route = server.call("route_query", json!({ "query": trial.corpus.short_tasks[0] }))?;
    note(FIRST_ANSWER, milliseconds(started.elapsed()));
    ensure!(content(&route.result)?["wordsAlone"].is_null() == trial.uses_model, "the route did not use the model");
    tools::find_and_load(server, trial, note)?;
    note(MEMORY, server.peak_mebibytes()?);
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
        corpus::write_skill(&trial.path("edited"), "edited", &task, "Read the dial twice.")?;
        let published = commands::run(trial, &["publish", "edited", "--expect", &revision])?;
        let route = server.call("route_query", json!({ "query": task }))?;
        ensure!(content(&route.result)?["selectedSkill"] == "edited", "the edit was not routed to");
        let took = published.took + route.took;
        revision = text(&published.json()?, "revision")?;
        Ok(took)
    })?;
    figures.note(trial.size(), STDIO, "`publish` one skill, until it is routed to", times.median());
    Ok(())
}

pub fn http(trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
    let mut site = Site::start(trial)?;
    let note = &mut |measure: &str, value| figures.note(trial.size(), HTTP, measure, value);
    tools::find_and_load(&mut site.mcp, trial, note)?;
    tools::the_rest(&mut site.mcp, trial, note)?;
    let route = site.mcp.call("route_query", json!({ "query": trial.corpus.short_tasks[0] }))?;
    let route = text(&content(&route.result)?, "id")?;
    let (id, words) = (trial.sample().next().unwrap_or_default(), trial.keywords().pop_first().unwrap_or_default());
    for (page, path) in [
        ("The tree", "/".to_owned()),
        ("The tree, with a route", format!("/?route={route}")),
        ("The list, searched", format!("/?view=list&q={words}")),
        ("A skill", format!("/skills/{id}")),
        ("Its history", format!("/skills/{id}/history")),
        ("Activity", "/activity".to_owned()),
        ("Workflows", "/workflows".to_owned()),
        ("Health", "/health".to_owned()),
    ] {
        site.page(figures, trial.size(), page, &path)?;
    }
    Ok(())
}

/// `skilltree serve`, with an agent's key and the owner's session.
pub struct Site {
    _server: Stdio,
    mcp: Http,
    origin: String,
    cookie: String,
}

impl Site {
    pub fn start(trial: &Trial<'_>) -> Result<Self> {
        let token = text(&commands::run(trial, &["key", "create", "reader"])?.json()?, "key")?;
        let mut command = trial.skilltree();
        command.args(["serve", "--port", "0", "--no-open", "--json"]);
        let mut server = Stdio::spawn(command)?;
        let mut line = String::new();
        server.output.read_line(&mut line)?;
        let started: Value = serde_json::from_str(&line)?;
        rustls::crypto::ring::default_provider().install_default().ok();
        let client = Client::builder().no_proxy().timeout(None).redirect(reqwest::redirect::Policy::none()).build()?;
        let signed_in = client.get(text(&started, "signIn")?).send()?;
        let cookie = signed_in.headers().get(SET_COOKIE).context("no session")?.to_str()?.split(';').take(1).collect();
        Ok(Self {
            _server: server,
            mcp: Http { client, url: text(&started, "mcp")?, token },
            origin: text(&started, "url")?,
            cookie,
        })
    }

    pub fn page(&self, figures: &mut Figures, size: usize, page: &str, path: &str) -> Result<()> {
        let times = time_each(0..PAGE_LOADS, |_| {
            let (request, started) = (self.mcp.client.get(format!("{}{path}", self.origin)), Instant::now());
            request.header(COOKIE, &self.cookie).send()?.error_for_status()?.bytes()?;
            Ok(started.elapsed())
        })?;
        figures.note(size, PAGES, page, times.median());
        Ok(())
    }
}

fn content(result: &Value) -> Result<Value> {
    Ok(serde_json::from_str(&text(&result["content"][0], "text")?)?)
}

fn text(value: &Value, field: &str) -> Result<String> {
    Ok(value[field].as_str().with_context(|| format!("no `{field}` in {value}"))?.to_owned())
}
