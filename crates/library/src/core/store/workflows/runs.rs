//! Runs and their events. They are no change to the library, so they leave every process's catalog as it is.

use futures_util::TryStreamExt;
use jiff::Timestamp;
use skilltree_model::workflow::{Entry, EntryKind, Run, RunEvent, RunId};
use skilltree_model::{EventDetail, RevisionId};
use sqlx::Row;
use sqlx::any::AnyRow;

use crate::core::caller::Permit;
use crate::core::store::changes::Write;
use crate::core::store::events::record_in;
use crate::core::store::rows::{self, Value};
use crate::core::store::skills::SkillKey;
use crate::core::store::{Reader, Result, Store, now, timestamp};

pub struct StoredRun {
    pub id: RunId,
    pub workflow: SkillKey,
    pub revision: RevisionId,
    pub folder: Option<String>,
    pub state: Run,
    /// The number of its latest event; 0 until it is first saved.
    pub last_event: i64,
    pub updated_at: Timestamp,
}

macro_rules! select_runs {
    ($filter:literal) => {
        concat!("SELECT id, workflow, revision, folder, state, last_event, updated_at FROM runs ", $filter)
    };
}

impl Reader {
    pub async fn run(&self, id: &RunId) -> Result<Option<StoredRun>> {
        let query = sqlx::query(select_runs!("WHERE id = $1")).bind(id.as_str());
        query.fetch_optional(&self.pool).await?.as_ref().map(stored_run).transpose()
    }

    /// The latest runs to change, among those whose workflow and folder are wanted.
    pub async fn runs(
        &self,
        only_open: bool,
        most: usize,
        is_wanted: impl Fn(SkillKey, Option<&str>) -> bool,
        mut each: impl FnMut(StoredRun),
    ) -> Result<()> {
        let query = match only_open {
            true => sqlx::query(select_runs!("WHERE is_over = 0 ORDER BY updated_at DESC")),
            false => sqlx::query(select_runs!("ORDER BY updated_at DESC")),
        };
        let (mut rows, mut count) = (query.fetch(&self.pool), 0);
        while count < most
            && let Some(row) = rows.try_next().await?
        {
            if is_wanted(SkillKey(row.try_get("workflow")?), row.try_get::<Option<String>, _>("folder")?.as_deref()) {
                each(stored_run(&row)?);
                count += 1;
            }
        }
        Ok(())
    }

    /// A step's latest report.
    pub async fn step_report(&self, run: &RunId, step: &str) -> Result<Option<Entry>> {
        let sql = "SELECT entry FROM run_events WHERE run = $1 AND reported = $2 ORDER BY number DESC LIMIT 1";
        let entry: Option<String> =
            sqlx::query_scalar(sql).bind(run.as_str()).bind(step).fetch_optional(&self.pool).await?;
        Ok(entry.as_deref().map(serde_json::from_str).transpose()?)
    }

    /// The latest `most` events, as of the moment that the run was read. Oldest first.
    pub async fn run_events(&self, run: &StoredRun, most: i64) -> Result<Vec<RunEvent>> {
        let query = sqlx::query(
            "SELECT number, at, actor, channel, entry FROM run_events
             WHERE run = $1 AND number > $2 AND number <= $3 ORDER BY number",
        );
        let query = query.bind(run.id.as_str()).bind(run.last_event - most).bind(run.last_event);
        query.fetch_all(&self.pool).await?.iter().map(run_event).collect()
    }
}

impl Store {
    /// Syncs a run's new state to disk, with the entries that led to it and what the activity says of them.
    ///
    /// False if the run has changed since it was read.
    pub async fn save_run(
        &self,
        run: &StoredRun,
        caller: &Permit,
        entries: &[Entry],
        activity: Vec<(SkillKey, EventDetail)>,
    ) -> Result<bool> {
        let at = now().as_millisecond();
        let mut events = Vec::new();
        for (number, entry) in (run.last_event + 1..).zip(entries) {
            let is_report = matches!(entry.kind, EntryKind::Completed | EntryKind::Failed);
            events.push([
                Value::text(&run.id),
                Value::integer(number),
                Value::integer(at),
                Value::text(caller.signature()),
                Value::text(caller.channel.as_str()),
                Value::Text(entry.step.clone().filter(|_| is_report)),
                Value::text(serde_json::to_string(entry)?),
            ]);
        }
        let query = match run.last_event {
            0 => sqlx::query(
                "INSERT INTO runs (workflow, revision, folder, id, state, is_over, last_event, updated_at)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
            )
            .bind(run.workflow.0)
            .bind(run.revision.as_str())
            .bind(run.folder.clone()),
            _ => sqlx::query(
                "UPDATE runs SET state = $3, is_over = $4, last_event = $5, updated_at = $6
                 WHERE last_event = $1 AND id = $2",
            )
            .bind(run.last_event),
        };
        let query = query
            .bind(run.id.as_str())
            .bind(serde_json::to_string(&run.state)?)
            .bind(i64::from(run.state.status().is_over()))
            .bind(run.last_event + entries.len() as i64)
            .bind(at);

        let mut transaction = self.begin(&self.synced_writer).await?;
        let is_current = query.execute(&mut *transaction).await?.rows_affected() == 1;
        if is_current {
            let target = "run_events (run, number, at, actor, channel, reported, entry)";
            rows::insert(&mut transaction, target, "", events).await?;
            for (skill, detail) in activity {
                record_in(&mut transaction, caller, Some(skill), detail).await?;
            }
        }
        transaction.commit().await?;
        self.commits().of_activity.notify_one();
        Ok(is_current)
    }

    pub async fn delete_run(&self, run: &StoredRun, caller: &Permit, event: EventDetail) -> Result<()> {
        let mut transaction = self.begin(&self.synced_writer).await?;
        for sql in ["DELETE FROM run_events WHERE run = $1", "DELETE FROM runs WHERE id = $1"] {
            sqlx::query(sql).bind(run.id.as_str()).execute(&mut *transaction).await?;
        }
        record_in(&mut transaction, caller, Some(run.workflow), event).await?;
        Ok(transaction.commit().await?)
    }
}

impl Write {
    /// Erases a run's input, and the notes and reports that quote it. False if there is no such run.
    pub async fn clear_run_input(&self, id: &RunId, input: &str) -> Result<bool> {
        // A move that read the run earlier must start again, or it would write the input back.
        let claim = sqlx::query_scalar("UPDATE runs SET last_event = last_event + 1 WHERE id = $1 RETURNING state");
        let state: Option<String> = claim.bind(id.as_str()).fetch_optional(&self.pool).await?;
        let Some(mut state) = state.as_deref().map(serde_json::from_str::<Run>).transpose()? else { return Ok(false) };
        let erase = |text: &mut String| {
            if text.contains(input) {
                text.clear();
            }
        };
        state.input.clear();
        state.steps.iter_mut().for_each(|step| erase(&mut step.note));
        state.recent_artifacts.iter_mut().for_each(|artifact| erase(&mut artifact.summary));
        let update = sqlx::query("UPDATE runs SET state = $2 WHERE id = $1").bind(id.as_str());
        update.bind(serde_json::to_string(&state)?).execute(&self.pool).await?;

        let entries = sqlx::query_as::<_, (i64, String)>("SELECT number, entry FROM run_events WHERE run = $1");
        for (number, entry) in entries.bind(id.as_str()).fetch_all(&self.pool).await? {
            let mut entry: Entry = serde_json::from_str(&entry)?;
            match entry.kind {
                EntryKind::Started => entry.text.clear(),
                _ => erase(&mut entry.text),
            }
            entry.artifacts.iter_mut().for_each(|artifact| erase(&mut artifact.summary));
            let update = sqlx::query("UPDATE run_events SET entry = $3 WHERE run = $1 AND number = $2");
            let update = update.bind(id.as_str()).bind(number).bind(serde_json::to_string(&entry)?);
            update.execute(&self.pool).await?;
        }
        Ok(true)
    }
}

fn stored_run(row: &AnyRow) -> Result<StoredRun> {
    Ok(StoredRun {
        id: row.try_get::<&str, _>("id")?.parse()?,
        workflow: SkillKey(row.try_get("workflow")?),
        revision: row.try_get::<&str, _>("revision")?.parse()?,
        folder: row.try_get("folder")?,
        state: serde_json::from_str(row.try_get("state")?)?,
        last_event: row.try_get("last_event")?,
        updated_at: timestamp(row.try_get("updated_at")?)?,
    })
}

fn run_event(row: &AnyRow) -> Result<RunEvent> {
    Ok(RunEvent {
        number: row.try_get("number")?,
        at: timestamp(row.try_get("at")?)?,
        actor: row.try_get("actor")?,
        channel: row.try_get("channel")?,
        entry: serde_json::from_str(row.try_get("entry")?)?,
    })
}
