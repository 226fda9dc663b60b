//! The log, on standard error: lines for a person, or JSON for a collector. It holds no secret and no task.

use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::middleware::Next;
use axum::response::Response;
use skilltree_cli::Output;
use skilltree_model::Error;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

const LEVEL: &str = "SKILL_TREE_LOG";
const FORMAT: &str = "SKILL_TREE_LOG_FORMAT";

pub fn start(is_verbose: bool) {
    let level = setting(LEVEL).map(|level| level.parse::<LevelFilter>());
    let ours = match level {
        _ if is_verbose => LevelFilter::DEBUG,
        Some(Ok(level)) => level,
        _ => LevelFilter::INFO,
    };
    // rmcp quotes the requests that it refuses, and sqlx the parts of an address that it does not know.
    let levels = Targets::new()
        .with_default(ours.min(LevelFilter::WARN))
        .with_target("skilltree", ours)
        .with_target("sqlx", LevelFilter::OFF)
        .with_target("rmcp", if is_verbose { LevelFilter::WARN } else { LevelFilter::OFF });
    // On stdio, stdout carries the protocol and nothing else.
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
    let log = match is_json() {
        true => log.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed(),
        false => log.without_time().with_target(false).boxed(),
    };
    tracing_subscriber::registry().with(log).with(levels).init();

    if matches!(level, Some(Err(_))) {
        tracing::warn!("{LEVEL} is ignored; set it to error, warn, info or debug");
    }
    if setting(FORMAT).is_some_and(|format| !matches!(&*format, "json" | "text")) {
        tracing::warn!("{FORMAT} is ignored; set it to text or json");
    }
}

pub fn is_json() -> bool {
    setting(FORMAT).as_deref() == Some("json")
}

pub fn warn_at_start(warning: &str) {
    match is_json() {
        true => tracing::warn!("{warning}"),
        false => Output { json: false }.remark(&format!("warning: {warning}")),
    }
}

/// The failure that ends the process.
pub fn report(error: &Error) {
    match is_json() {
        true => tracing::error!(hint = error.hint(), "{error}"),
        false => skilltree_cli::report_error(error),
    }
}

/// Notes the route's pattern and never the address, which may hold a task or a sign-in link's secret.
pub async fn request(request: Request, next: Next) -> Response {
    if !tracing::enabled!(tracing::Level::DEBUG) {
        return next.run(request).await;
    }
    let (started, method) = (Instant::now(), request.method().clone());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let response = next.run(request).await;
    let route = route.as_ref().map_or("page", MatchedPath::as_str);
    let (status, milliseconds) = (response.status().as_u16(), started.elapsed().as_micros() as f64 / 1000.0);
    tracing::debug!(%method, route, status, milliseconds, "request");
    response
}

fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_lowercase()).filter(|value| !value.is_empty())
}
