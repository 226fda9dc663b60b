//! What was learned from use. Lessons are activity: they are read from the database each time, and raise no change.

use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::changes::Write;
use super::rows::{self, Value};
use super::skills::SkillKey;
use super::{Reader, Result, Store, timestamp};

/// How many of its newest lessons an audience keeps for one skill, and in all.
const MOST_PER_SKILL: i64 = 8;
const MOST_PER_AUDIENCE: i64 = 200;

pub struct StoredLesson {
    /// The id of the route's event.
    pub route: i64,
    pub audience: String,
    pub skill: SkillKey,
    pub task: String,
    pub vector: Vec<u8>,
}

impl Reader {
    /// One audience's lessons about some skills.
    pub async fn lessons_about(&self, audience: &str, skills: &[SkillKey]) -> Result<Vec<StoredLesson>> {
        let sql = format!(
            "SELECT route, audience, skill, task, vector FROM lessons WHERE audience = $1 AND skill IN {}",
            rows::placeholders(1, skills.len())
        );
        let values = [Value::text(audience)].into_iter().chain(skills.iter().map(|key| Value::integer(key.0)));
        rows::bound(sql, values).fetch_all(&self.pool).await?.iter().map(lesson).collect()
    }

    /// Oldest first, each with the name of the agent that asked, and when.
    pub async fn lessons(&self) -> Result<Vec<(StoredLesson, String, Timestamp)>> {
        let query = sqlx::query(
            "SELECT route, lessons.audience, lessons.skill, task, vector, actor, at
             FROM lessons JOIN events ON id = route ORDER BY route",
        );
        let described = |row: &AnyRow| Ok((lesson(row)?, row.try_get("actor")?, timestamp(row.try_get("at")?)?));
        query.fetch_all(&self.pool).await?.iter().map(described).collect()
    }
}

impl Store {
    /// A route teaches once, and not at all if its event has meanwhile expired or been cleared.
    pub async fn add_lesson(&self, lesson: &StoredLesson) -> Result<()> {
        let mut transaction = self.begin(&self.writer).await?;
        let insert = sqlx::query(
            r#"INSERT INTO lessons (route, audience, skill, task, vector)
               SELECT id, audience, $2, $3, $4 FROM events WHERE id = $1 AND detail NOT LIKE '%"query":""%'
               ON CONFLICT DO NOTHING"#,
        );
        let insert = insert.bind(lesson.route).bind(lesson.skill.0).bind(&lesson.task).bind(lesson.vector.clone());
        insert.execute(&mut *transaction).await?;
        let trim = sqlx::query(
            "DELETE FROM lessons WHERE audience = $1 AND (
                 route <= (SELECT route FROM lessons WHERE audience = $1 ORDER BY route DESC LIMIT 1 OFFSET $4)
                 OR skill = $2 AND route <=
                     (SELECT route FROM lessons WHERE audience = $1 AND skill = $2 ORDER BY route DESC LIMIT 1 OFFSET $3))",
        );
        let trim = trim.bind(&lesson.audience).bind(lesson.skill.0).bind(MOST_PER_SKILL).bind(MOST_PER_AUDIENCE);
        trim.execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn unlearn(&self, audience: &str, skill: SkillKey) -> Result<()> {
        let mut transaction = self.begin(&self.writer).await?;
        let delete = sqlx::query("DELETE FROM lessons WHERE audience = $1 AND skill = $2").bind(audience).bind(skill.0);
        delete.execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}

impl Write {
    /// Removes one route's lesson, or every lesson, and says how many there were.
    pub async fn remove_lessons(&self, route: Option<i64>) -> Result<usize> {
        let delete = match route {
            Some(route) => sqlx::query("DELETE FROM lessons WHERE route = $1").bind(route),
            None => sqlx::query("DELETE FROM lessons"),
        };
        Ok(delete.execute(&self.pool).await?.rows_affected() as usize)
    }
}

fn lesson(row: &AnyRow) -> Result<StoredLesson> {
    Ok(StoredLesson {
        route: row.try_get("route")?,
        audience: row.try_get("audience")?,
        skill: SkillKey(row.try_get("skill")?),
        task: row.try_get("task")?,
        vector: row.try_get("vector")?,
    })
}
