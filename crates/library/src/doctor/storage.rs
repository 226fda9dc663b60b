//! The database, the files in it, the index and the backups.

use std::path::Path;

use skilltree_model::{Error, Result, count_of};
use skilltree_router::{Checking, WordIndex};

use super::{Diagnosis, Doctor, Verdict};
use crate::backup::{BackupReason, daily_failure, kept_backups, verify_backup};
use crate::config::Config;
use crate::core::Index;
use crate::core::store::Store;
use crate::restore::suggests_damage;

const DAMAGED_NAMED: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IndexFile {
    Sound,
    Missing,
    Damaged,
}

impl IndexFile {
    pub fn inspect(config: &Config) -> Self {
        let file = Index::file_in(&config.data_dir);
        match WordIndex::open(&file, Checking::AtOnce) {
            Some(_) => Self::Sound,
            None if file.exists() => Self::Damaged,
            None => Self::Missing,
        }
    }
}

impl Doctor<'_> {
    pub(super) async fn diagnose_storage(&self, index: IndexFile) -> Vec<Diagnosis> {
        let config = &self.core.config;
        let mut found = match self.diagnose_database().await {
            Ok(found) => found,
            Err(error) => return vec![unusable_database(config, &error)],
        };
        found.extend(self.diagnose_recording().await);
        found.push(Diagnosis::of("index", self.diagnose_index(index).await));
        found
    }

    async fn diagnose_database(&self) -> Result<Vec<Diagnosis>> {
        let config = &self.core.config;
        let mut session = self.core.store.session().await?;
        session.begin_snapshot().await?;
        session.check_structure().await?;
        let verified = session.verify_revisions().await?;
        let has_content = session.has_content().await?;
        session.close().await?;

        let place = match config.database_url {
            Some(_) => "PostgreSQL".to_owned(),
            None => format!("SQLite in {}", config.data_dir.display()),
        };
        let skills = count_of(self.core.catalog.current().await?.len(), "skill");
        let database = format!("{place}, format {}, with {skills}, archived ones included", Store::FORMAT);
        let mut named = Vec::new();
        for revision in verified.damaged.iter().take(DAMAGED_NAMED) {
            named.extend(
                self.core.store.skills_using(revision).await?.iter().map(|(id, _)| format!("{id}@{revision:.7}")),
            );
        }
        let revisions = count_of(verified.revisions, "revision");
        let files = match verified.damaged.len() {
            0 => Diagnosis::ok("files", format!("every file of {revisions} has its hash")),
            damaged => Diagnosis::fault(
                "files",
                format!("files are damaged or missing in {damaged} of {revisions}: {}", named.join(", ")),
                format!("`skilltree export DIR` saves what is sound; then {}", how_to_restore(config)),
            ),
        };
        // Only a library with content gets a daily backup.
        let had_content = || kept_backups(&config.data_dir).iter().any(|backup| backup.occasion == BackupReason::Daily);
        let database = match !has_content && config.database_url.is_none() && had_content() {
            true => {
                let message = format!("{database}: only the examples, though it has held more");
                Diagnosis::warning("database", message, format!("if it was lost, {}", how_to_restore(config)))
            }
            false => Diagnosis::ok("database", database),
        };
        Ok(vec![database, files])
    }

    /// Nothing while all is well.
    async fn diagnose_recording(&self) -> Option<Diagnosis> {
        const CHECK: &str = "writing";
        let count = self.core.store.lost_events();
        let lost = format!("{} could not be recorded", count_of(count, "event"));
        match self.core.store.check_recording().await.map_err(Error::from) {
            Ok(()) => (count > 0)
                .then(|| Diagnosis::warning(CHECK, lost, "recording works again, and the activity notes the gap")),
            Err(error) if count > 0 => Some(Diagnosis::fault(CHECK, format!("{error}, and {lost}"), error.hint())),
            Err(error) => Some(Diagnosis::failure(CHECK, &error)),
        }
    }

    async fn diagnose_index(&self, before: IndexFile) -> Result<Diagnosis> {
        let config = &self.core.config;
        if before == IndexFile::Sound {
            return Ok(Diagnosis::ok("index", "it has its checksum"));
        }
        self.core.index.rebuild().await?;
        Ok(match (before, IndexFile::inspect(config)) {
            (IndexFile::Damaged, IndexFile::Sound) => Diagnosis {
                status: Verdict::Mended,
                ..Diagnosis::ok("index", "it was damaged or of an older version, and is rebuilt")
            },
            (_, IndexFile::Sound) => Diagnosis::ok("index", "there was none yet, and it is built"),
            _ => Diagnosis::fault("index", "it cannot be saved", "check that the data folder's disk has room"),
        })
    }
}

pub fn unusable_database(config: &Config, error: &Error) -> Diagnosis {
    match config.database_url.is_none() && suggests_damage(error) {
        true => Diagnosis::fault("database", error.to_string(), how_to_restore(config)),
        false => Diagnosis::failure("database", error),
    }
}

pub fn diagnose_backups(config: &Config) -> Diagnosis {
    const CHECK: &str = "backups";
    if config.database_url.is_some() {
        return Diagnosis::ok(CHECK, "none are made by themselves on PostgreSQL; schedule `skilltree backup create`");
    }
    if let Some(failure) = daily_failure(&config.data_dir) {
        let hint = "it is tried again within the hour; `skilltree backup create FILE` makes one now";
        return Diagnosis::warning(CHECK, format!("the last daily backup failed: {failure}"), hint);
    }
    let kept = kept_backups(&config.data_dir);
    let Some(newest) = kept.last() else {
        return Diagnosis::ok(CHECK, "none yet; a library with skills of its own gets one each day that it is used");
    };
    match verify_backup(Path::new(&newest.file)) {
        Ok(backup) => {
            let made = backup.created_at.strftime("%F %R UTC");
            Diagnosis::ok(CHECK, format!("{} kept; the newest, of {made}, is whole", kept.len()))
        }
        Err(error) => Diagnosis::warning(CHECK, error.to_string(), "make another with `skilltree backup create FILE`"),
    }
}

fn how_to_restore(config: &Config) -> String {
    match kept_backups(&config.data_dir).pop() {
        Some(newest) => format!("run `skilltree backup restore FILE --replace`; the newest FILE is {}", newest.file),
        None => "run `skilltree backup restore FILE --replace` with a backup of yours".to_owned(),
    }
}
