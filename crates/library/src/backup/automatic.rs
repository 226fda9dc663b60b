//! The backups that a library keeps by itself, in `backups` in its data folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde::Serialize;
use skilltree_model::{Error, Result, RevisionId};

use super::file::{BackupReader, Item};
use crate::config::Config;
use crate::core::Presence;
use crate::core::store::backup::Cell;
use crate::core::store::{SQLITE_FILE, SQLITE_LOG, Store, refuse_network_disk};
use crate::file_lock::FileLock;
use crate::threads::blocking;

const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);
/// Of the daily backups, and of those before a migration.
const KEPT: usize = 3;
/// A library of up to this size is backed up in the blink of an eye.
const SMALL_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BackupReason {
    Daily,
    BeforeMigration,
    /// These two may be the only copy of another library, so nothing but the owner deletes them.
    BeforeRestore,
    Damaged,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KeptBackup {
    pub file: String,
    pub occasion: BackupReason,
    pub created_at: Timestamp,
    pub bytes: u64,
}

/// Whether a daily backup is due, and whether someone could be made to wait for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DailyBackup {
    NotDue,
    Quick,
    Slow,
}

impl DailyBackup {
    /// Looks only at the times of a few files.
    pub fn of(config: &Config) -> Self {
        let data_dir = &config.data_dir;
        let size = |name| data_dir.join(name).metadata().map_or(0, |file| file.len());
        if config.database_url.is_some() || size(SQLITE_FILE) == 0 || is_younger(&failure_note(data_dir), HOUR) {
            return Self::NotDue;
        }
        if BackupReason::Daily.files(data_dir).iter().any(|file| is_younger(file, DAY)) {
            Self::NotDue
        } else if size(SQLITE_FILE) + size(SQLITE_LOG) <= SMALL_BYTES {
            Self::Quick
        } else if is_younger(&Presence::file(data_dir), HOUR) {
            // A large library that is this new has just been imported, and is busy being embedded.
            Self::NotDue
        } else {
            Self::Slow
        }
    }
}

/// Makes the day's backup, unless another process has. After a failure, none is due for an hour.
pub async fn make_daily_backup(config: &Config) -> Result<()> {
    refuse_network_disk(config)?;
    let _turn = turn(&config.data_dir).await?;
    if DailyBackup::of(config) == DailyBackup::NotDue {
        return Ok(());
    }
    let made = async {
        let store = open_store(config).await?;
        let made = add_daily(&store, &config.data_dir).await;
        store.close().await;
        made
    };
    let (made, note) = (made.await, failure_note(&config.data_dir));
    drop(match &made {
        Ok(()) => fs::remove_file(note),
        Err(error) => fs::write(note, error.with_hint()),
    });
    made
}

/// Why the last daily backup failed, if it did.
pub(crate) fn daily_failure(data_dir: &Path) -> Option<String> {
    let note = fs::read_to_string(failure_note(data_dir)).ok()?;
    Some(if note.is_empty() { "the disk had no room even for the cause".to_owned() } else { note })
}

/// Oldest first.
pub fn kept_backups(data_dir: &Path) -> Vec<KeptBackup> {
    let describe = |occasion, path: PathBuf| {
        let file = path.metadata().ok()?;
        let created_at = file.modified().ok()?.try_into().ok()?;
        Some(KeptBackup { file: path.display().to_string(), occasion, created_at, bytes: file.len() })
    };
    let mut kept = Vec::new();
    for occasion in [BackupReason::Daily, BackupReason::BeforeMigration, BackupReason::BeforeRestore] {
        kept.extend(occasion.files(data_dir).into_iter().filter_map(|path| describe(occasion, path)));
    }
    kept.sort_by_key(|backup| backup.created_at);
    kept
}

/// Opens the database, and backs it up first if it has to be migrated.
pub(crate) async fn open_store(config: &Config) -> Result<Store> {
    Ok(Store::open(config, |store| back_up_before_migration(store, &config.data_dir)).await?)
}

async fn back_up_before_migration(store: Store, data_dir: &Path) -> Result<()> {
    let file = BackupReason::BeforeMigration.new_file(data_dir);
    tracing::info!("upgrading the library to format {}, after backing it up to {}", Store::FORMAT, file.display());
    let mut session = store.session().await?;
    super::write(&mut session, &file).await?;
    session.close().await?;
    BackupReason::BeforeMigration.prune(data_dir, &file)
}

pub(crate) async fn purge_backups(store: &Store, data_dir: &Path, revision: &RevisionId) -> Result<()> {
    let revision = revision.clone();
    let is_revision = move |table: &str, row: &[Cell]| matches!((table, row), ("revisions", [Cell::Text(Some(id)), ..]) if id == revision.as_str());
    replace_backups_holding(store, data_dir, "the revision", is_revision).await
}

/// Replaces the automatic backups that hold an erased row with a new one, and names those that must stay.
pub(crate) async fn replace_backups_holding(
    store: &Store,
    data_dir: &Path,
    what: &str,
    is_erased: impl Fn(&str, &[Cell]) -> bool + Clone + Send + Sync + 'static,
) -> Result<()> {
    let _turn = turn(data_dir).await?;
    super::staged::sweep(&folder(data_dir));
    let holders = async |occasions: [BackupReason; 2]| {
        let mut files = occasions.map(|occasion| occasion.files(data_dir)).concat();
        let is_erased = is_erased.clone();
        blocking(move || {
            // What cannot be read cannot be cleared either.
            files.retain(|file| holds(file, &is_erased).unwrap_or(true));
            files
        })
        .await
    };
    let tainted = holders([BackupReason::Daily, BackupReason::BeforeMigration]).await;
    if !tainted.is_empty() {
        add_daily(store, data_dir).await?;
    }
    for file in tainted.iter().filter(|file| file.exists()) {
        fs::remove_file(file).map_err(|cause| Error::file(file, cause))?;
    }
    for file in holders([BackupReason::BeforeRestore, BackupReason::Damaged]).await {
        tracing::warn!("{} may still hold {what}; delete it when you no longer need it", file.display());
    }
    Ok(())
}

/// Daily backups, purges and restores take turns.
pub(crate) async fn turn(data_dir: &Path) -> Result<FileLock> {
    FileLock::acquire(data_dir.join("backup.lock")).await
}

/// Neither an empty library nor a damaged one may push the good backups out.
async fn add_daily(store: &Store, data_dir: &Path) -> Result<()> {
    let mut session = store.session().await?;
    if !session.has_content().await? {
        return Ok(session.close().await?);
    }
    let file = BackupReason::Daily.new_file(data_dir);
    let backup = super::write(&mut session, &file).await?;
    session.close().await?;
    if backup.damaged_chunks > 0 {
        fs::remove_file(&file).map_err(|cause| Error::file(&file, cause))?;
        return Err(Error::invalid("the library holds damaged files", "run `skilltree doctor`"));
    }
    BackupReason::Daily.prune(data_dir, &file)
}

fn holds(file: &Path, is_erased: impl Fn(&str, &[Cell]) -> bool) -> Result<bool> {
    let mut reader = BackupReader::open(file)?;
    while let Some(item) = reader.next_item()? {
        if let Item::Row(table, row) = item
            && is_erased(&table.name, &row)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

impl BackupReason {
    const TIME: &str = "%Y%m%dT%H%M%S%.3fZ";

    fn prefix(self) -> &'static str {
        match self {
            Self::Daily => "daily-",
            Self::BeforeMigration => "before-migration-",
            Self::BeforeRestore => "before-restore-",
            Self::Damaged => "damaged-",
        }
    }

    /// What is kept of a damaged library is a folder.
    fn suffix(self) -> &'static str {
        if self == Self::Damaged { "" } else { ".backup" }
    }

    pub(crate) fn new_file(self, data_dir: &Path) -> PathBuf {
        folder(data_dir).join(format!("{}{}{}", self.prefix(), Timestamp::now().strftime(Self::TIME), self.suffix()))
    }

    /// Oldest first. Only names that we give count, so a backup that the owner put there is never deleted.
    fn files(self, data_dir: &Path) -> Vec<PathBuf> {
        let is_ours = |name: &str| {
            let time = name.strip_prefix(self.prefix()).and_then(|rest| rest.strip_suffix(self.suffix()));
            time.is_some_and(|time| jiff::fmt::strtime::parse(Self::TIME, time).is_ok())
        };
        let entries = fs::read_dir(folder(data_dir)).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            entries.filter(|entry| entry.file_name().to_str().is_some_and(is_ours)).map(|entry| entry.path()).collect();
        files.sort();
        files
    }

    /// `newest` stays even if the clock was set back.
    fn prune(self, data_dir: &Path, newest: &Path) -> Result<()> {
        for file in self.files(data_dir).iter().rev().filter(|file| *file != newest).skip(KEPT - 1) {
            fs::remove_file(file).map_err(|cause| Error::file(file, cause))?;
        }
        Ok(())
    }
}

fn folder(data_dir: &Path) -> PathBuf {
    data_dir.join("backups")
}

fn failure_note(data_dir: &Path) -> PathBuf {
    data_dir.join("backup-failure.txt")
}

fn is_younger(file: &Path, age: Duration) -> bool {
    let distance = |time: SystemTime| time.elapsed().unwrap_or_else(|ahead| ahead.duration());
    file.metadata().and_then(|file| file.modified()).is_ok_and(|time| distance(time) < age)
}
