//! The steps to format 3 that SQL alone cannot take, because they apply today's rules to the stored revisions.

use futures_util::TryStreamExt;
use skilltree_bundle::{CODEX_SETTINGS, forbids_implicit_use, revision_id, secret_by_name};
use skilltree_model::FileInfo;
use sqlx::AnyConnection;

use super::{Result, now};

const AUTHOR: &str = "Skilltree";
const MESSAGE: &str = "Left out a copy of a file of secrets";

pub(super) async fn read_revisions_again(connection: &mut AnyConnection) -> Result<()> {
    mark_explicit_only(connection).await?;
    for (id, kept) in revisions_with_secrets(connection).await? {
        leave_secrets_out(connection, &id, &kept).await?;
    }
    Ok(())
}

/// Before format 3, a skill's settings for Codex were not read.
async fn mark_explicit_only(connection: &mut AnyConnection) -> Result<()> {
    let query = sqlx::query_as::<_, (String, String)>("SELECT id, manifest FROM revisions WHERE manifest LIKE $1");
    for (id, manifest) in query.bind(format!("%{CODEX_SETTINGS}%")).fetch_all(&mut *connection).await? {
        let files: Vec<FileInfo> = serde_json::from_str(&manifest)?;
        let Some(file) = files.iter().find(|file| file.path.as_str() == CODEX_SETTINGS) else { continue };
        let query = sqlx::query_scalar::<_, Vec<u8>>("SELECT bytes FROM chunks WHERE hash = $1");
        let settings = query.bind(file.sha256.as_str()).fetch_optional(&mut *connection).await?;
        if settings.is_some_and(|settings| forbids_implicit_use(&settings)) {
            let update = sqlx::query("UPDATE revisions SET model_may_invoke = 0 WHERE id = $1").bind(id);
            update.execute(&mut *connection).await?;
        }
    }
    Ok(())
}

/// Each with its other files. Before format 3, a copy such as `.env~` was imported like any file.
async fn revisions_with_secrets(connection: &mut AnyConnection) -> Result<Vec<(String, Vec<FileInfo>)>> {
    let is_secret = |file: &FileInfo| file.path.as_str().rsplit('/').next().and_then(secret_by_name).is_some();
    let mut rows = sqlx::query_as::<_, (String, String)>("SELECT id, manifest FROM revisions").fetch(connection);
    let mut found = Vec::new();
    while let Some((id, manifest)) = rows.try_next().await? {
        let mut files: Vec<FileInfo> = serde_json::from_str(&manifest)?;
        if files.iter().any(is_secret) {
            files.retain(|file| !is_secret(file));
            found.push((id, files));
        }
    }
    Ok(found)
}

/// The revision stays in the history, withheld from agents. A skill that is at it moves on to one of the `kept` files.
async fn leave_secrets_out(connection: &mut AnyConnection, old: &str, kept: &[FileInfo]) -> Result<()> {
    let (new, manifest) = (revision_id(kept), serde_json::to_string(kept)?);
    let between = |sql: &'static str| sqlx::query(sql).bind(old).bind(new.as_str());
    let statements = [
        between(
            "INSERT INTO revisions (id, description, version, hints, model_may_invoke, instructions, manifest)
             SELECT $2, description, version, hints, model_may_invoke, instructions, $3 FROM revisions
             WHERE id = $1 AND id IN (SELECT revision FROM skills) ON CONFLICT DO NOTHING",
        )
        .bind(manifest),
        // A skill that was held stays held.
        between(
            "INSERT INTO withheld_revisions (skill, revision) SELECT skill, $2 FROM withheld_revisions
             WHERE revision = $1 AND skill IN (SELECT key FROM skills WHERE revision = $1) ON CONFLICT DO NOTHING",
        ),
        between(
            "INSERT INTO history (skill, number, revision, author, message, at)
             SELECT key, revision_number + 1, $2, $3, $4, $5 FROM skills WHERE revision = $1",
        )
        .bind(AUTHOR)
        .bind(MESSAGE)
        .bind(now().as_millisecond()),
        // Otherwise the next update would take the new revision for the owner's edit.
        between(
            "UPDATE lineages SET detail = REPLACE(detail, $1, $2)
             WHERE skill IN (SELECT key FROM skills WHERE revision = $1)",
        ),
        between("UPDATE skills SET revision = $2, revision_number = revision_number + 1 WHERE revision = $1"),
        sqlx::query(
            "INSERT INTO withheld_revisions (skill, revision) SELECT DISTINCT skill, revision FROM history
             WHERE revision = $1 ON CONFLICT DO NOTHING",
        )
        .bind(old),
    ];
    for statement in statements {
        statement.execute(&mut *connection).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use sqlx::Connection;

    use super::*;
    use crate::core::store::Dialect;
    use crate::core::store::migrate::apply_steps;

    #[tokio::test]
    async fn format_3_reads_the_codex_settings_of_earlier_revisions() {
        sqlx::any::install_default_drivers();
        let mut connection = AnyConnection::connect("sqlite::memory:").await.unwrap();
        assert!(apply_steps(&mut connection, Dialect::Sqlite, 0, 2).await.is_ok());
        for allows in ["false", "true"] {
            let settings = format!("policy:\n  allow_implicit_invocation: {allows}\n").into_bytes();
            let (path, sha256) = (CODEX_SETTINGS.parse().unwrap(), skilltree_bundle::hash_bytes(&settings));
            let chunk = sqlx::query("INSERT INTO chunks (hash, bytes) VALUES ($1, $2)").bind(sha256.as_str());
            chunk.bind(settings).execute(&mut connection).await.unwrap();
            let manifest = serde_json::to_string(&[FileInfo { path, bytes: 0, sha256, executable: false }]).unwrap();
            let revision = sqlx::query(
                "INSERT INTO revisions (id, description, hints, model_may_invoke, instructions, manifest)
                 VALUES ($1, '', '', 1, '', $2)",
            );
            revision.bind(allows).bind(manifest).execute(&mut connection).await.unwrap();
        }
        assert!(apply_steps(&mut connection, Dialect::Sqlite, 2, 3).await.is_ok());
        let manual = sqlx::query_scalar::<_, String>("SELECT id FROM revisions WHERE model_may_invoke = 0");
        assert_eq!(manual.fetch_all(&mut connection).await.unwrap(), ["false"]);
    }
}
