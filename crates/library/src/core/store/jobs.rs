//! The imports that pages follow. Any server shows or confirms one; the one that has its files runs it.

use jiff::{SignedDuration, Timestamp};
use skilltree_model::{ImportJob, JobState};
use sqlx::Row;

use super::{Reader, Result, Store, now, timestamp};

pub enum Confirmation {
    Awaited,
    /// With the skills that were chosen, if there was a choice.
    Given(Vec<String>),
}

impl Reader {
    /// With the last time that its runner was heard of.
    pub async fn job(&self, id: &str) -> Result<Option<(ImportJob, Timestamp)>> {
        let query = sqlx::query("SELECT subject, is_preview, state, seen_at FROM import_jobs WHERE id = $1");
        let Some(row) = query.bind(id).fetch_optional(&self.pool).await? else { return Ok(None) };
        let job = ImportJob {
            id: id.to_owned(),
            subject: row.try_get("subject")?,
            is_preview: row.try_get::<i64, _>("is_preview")? == 1,
            state: serde_json::from_str(row.try_get("state")?)?,
        };
        Ok(Some((job, timestamp(row.try_get("seen_at")?)?)))
    }

    /// Nothing once the job is gone.
    pub async fn job_confirmation(&self, runner: &str) -> Result<Option<Confirmation>> {
        let query = sqlx::query_as("SELECT is_preview, chosen FROM import_jobs WHERE runner = $1").bind(runner);
        Ok(match query.fetch_optional(&self.pool).await? {
            None => None,
            Some::<(i64, String)>((0, chosen)) => Some(Confirmation::Given(serde_json::from_str(&chosen)?)),
            Some(_) => Some(Confirmation::Awaited),
        })
    }
}

impl Store {
    /// Its first id also names its runner. All but the newest `kept` finished jobs go, and any that is `lifetime` old.
    pub async fn add_job(&self, job: &ImportJob, kept: i64, lifetime: SignedDuration) -> Result<()> {
        let prune = sqlx::query(
            "DELETE FROM import_jobs WHERE seen_at < $2 OR (is_running = 0 AND id NOT IN
                 (SELECT id FROM import_jobs ORDER BY seen_at DESC LIMIT $1))",
        );
        prune.bind(kept).bind((now() - lifetime).as_millisecond()).execute(&self.writer).await?;
        sqlx::query(
            "INSERT INTO import_jobs (runner, id, subject, is_preview, is_running, state, seen_at)
             VALUES ($1, $1, $2, $3, 1, $4, $5)",
        )
        .bind(&job.id)
        .bind(job.subject.replace('\0', " "))
        .bind(i64::from(job.is_preview))
        .bind(serde_json::to_string(&job.state)?)
        .bind(now().as_millisecond())
        .execute(&self.writer)
        .await?;
        Ok(())
    }

    pub async fn set_job_state(&self, runner: &str, state: &JobState) -> Result<()> {
        sqlx::query("UPDATE import_jobs SET is_running = $2, state = $3, seen_at = $4 WHERE runner = $1")
            .bind(runner)
            .bind(i64::from(matches!(state, JobState::Running { .. })))
            .bind(serde_json::to_string(state)?)
            .bind(now().as_millisecond())
            .execute(&self.writer)
            .await?;
        self.commits().of_activity.notify_one();
        Ok(())
    }

    /// False if the job's state is no longer `old`. `job` is its id, or its runner.
    pub async fn replace_job_state(&self, job: &str, old: &JobState, new: &JobState) -> Result<bool> {
        let query = sqlx::query(
            "UPDATE import_jobs SET is_running = $2, state = $3, seen_at = $4
             WHERE (id = $1 OR runner = $1) AND state = $5",
        );
        let query = query.bind(job).bind(i64::from(matches!(new, JobState::Running { .. })));
        let query = query.bind(serde_json::to_string(new)?).bind(now().as_millisecond());
        Ok(query.bind(serde_json::to_string(old)?).execute(&self.writer).await?.rows_affected() == 1)
    }

    /// Turns a finished preview into a running import with a new id. Of several who try at once, one succeeds.
    pub async fn confirm_job(&self, preview: &str, id: &str, state: &JobState, chosen: &[String]) -> Result<bool> {
        let query = sqlx::query(
            "UPDATE import_jobs SET id = $2, is_preview = 0, is_running = 1, state = $3, seen_at = $4, chosen = $5
             WHERE id = $1 AND is_preview = 1 AND is_running = 0",
        );
        let query = query.bind(preview).bind(id).bind(serde_json::to_string(state)?).bind(now().as_millisecond());
        Ok(query.bind(serde_json::to_string(chosen)?).execute(&self.writer).await?.rows_affected() == 1)
    }
}
