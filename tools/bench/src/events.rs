//! What reads the activity, as the activity grows.

use anyhow::Result;
use serde_json::json;
use sqlx::{AnyConnection, Connection};

use crate::figures::Figures;
use crate::servers::{Site, start_stdio};
use crate::targets::STDIO;
use crate::trial::Trial;
use crate::{commands, tools};

pub fn measure(trial: &Trial<'_>, sizes: &[usize], figures: &mut Figures) -> Result<()> {
    commands::run(trial, &["import", &trial.skills().to_string_lossy()])?;
    let server = &mut start_stdio(trial)?;
    tools::find_and_load(server, trial, &mut |_, _| {})?;
    tools::the_rest(server, trial, &mut |_, _| {})?;
    let id = trial.sample().next().unwrap_or_default();
    for &size in sizes {
        repeat_events(trial, size)?;
        let note = &mut |measure: &str, value| figures.note(size, STDIO, measure, value);
        tools::find_and_load(server, trial, note)?;
        note("`get_activity`", tools::time_calls(server, (0..20).map(|_| ("get_activity", json!({}))))?.median());
        let site = Site::start(trial)?;
        for (page, path) in [
            ("Activity", "/activity".to_owned()),
            ("Activity, far back", format!("/activity?before={}", size / 10)),
            ("Activity of one skill", format!("/activity?skill={id}")),
            ("A skill", format!("/skills/{id}")),
        ] {
            site.page(figures, size, page, &path)?;
        }
        site.health(figures, size)?;
        drop(site);
        commands::once(trial, figures, size, "`backup create`", &["backup", "create", &format!("backup-{size}")])?;
    }
    Ok(())
}

/// Copies the real events in the database, since a million calls would take too long.
fn repeat_events(trial: &Trial<'_>, size: usize) -> Result<()> {
    let copy = "INSERT INTO events (at, type, audience, actor, channel, skill, detail)
                SELECT (SELECT MAX(at) FROM events), type, audience, actor, channel, skill, detail FROM events
                LIMIT MAX(0, $1 - (SELECT COUNT(*) FROM events))";
    sqlx::any::install_default_drivers();
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut database =
            AnyConnection::connect(&format!("sqlite:{}", trial.home.path("data/library.sqlite").display())).await?;
        while sqlx::query(copy).bind(size as i64).execute(&mut database).await?.rows_affected() > 0 {}
        sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&mut database).await?;
        Ok(database.close().await?)
    })
}
