//! Backups: one file that holds a whole library, in a form that both databases take.

pub(crate) mod automatic;
pub(crate) mod file;
pub(crate) mod staged;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde::Serialize;
use skilltree_model::{Error, Result};

pub use self::automatic::{BackupReason, DailyBackup, KeptBackup, kept_backups, make_daily_backup};
pub(crate) use self::automatic::{daily_failure, open_store, purge_backups, replace_backups_holding};
use self::file::{BackupReader, BackupWriter, Header, Item};
use self::staged::StagedFile;
use crate::core::Core;
use crate::core::store::Store;
use crate::core::store::backup::{Cell, Session, Table, tables};

/// What a backup holds.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    pub file: String,
    pub bytes: u64,
    pub created_at: Timestamp,
    /// The format of the library that it was made from.
    pub format: i64,
    /// By table.
    pub rows: BTreeMap<String, usize>,
    /// Pieces of files that no longer had their hash in that library.
    pub damaged_chunks: usize,
}

/// Writes a backup to a file that the owner names.
#[derive(Clone)]
pub struct Backups {
    store: Arc<Store>,
}

impl Backups {
    pub(crate) fn new(core: &Core) -> Self {
        Self { store: core.store.clone() }
    }

    /// Writes the library as it is at one moment to a new file, while others go on using it.
    pub async fn create_backup(&self, file: &Path) -> Result<Backup> {
        let mut session = self.store.session().await?;
        let backup = write(&mut session, file).await?;
        session.close().await?;
        Ok(backup)
    }
}

/// Checks a backup's version and checksum, and reads all of it. No library is needed.
pub fn verify_backup(file: &Path) -> Result<Backup> {
    let mut reader = BackupReader::open(file)?;
    let mut backup = Backup::empty(file, &reader.header);
    while let Some(item) = reader.next_item()? {
        if let Item::Row(table, row) = item {
            backup.count(table, &row);
        }
    }
    Ok(Backup { bytes: reader.bytes, ..backup })
}

pub(crate) async fn write(session: &mut Session, file: &Path) -> Result<Backup> {
    let unwritable = |cause| Error::file(file, cause);
    let staged = StagedFile::new(file)?;
    let header = Header::now(session.begin_snapshot().await?);
    let mut backup = Backup::empty(file, &header);
    let mut writer = BackupWriter::new(staged.file(), &header).map_err(unwritable)?;
    for table in tables(header.format).await? {
        if table.is_transient() {
            continue;
        }
        writer.start_table(&table).map_err(unwritable)?;
        let mut rows = session.rows(&table);
        while let Some(row) = rows.try_next().await? {
            backup.count(&table, &row);
            writer.add_row(&row).map_err(unwritable)?;
        }
    }
    session.end_snapshot().await?;
    writer.finish().map_err(unwritable)?;
    Ok(Backup { bytes: staged.publish()?, ..backup })
}

impl Backup {
    pub fn skill_count(&self) -> usize {
        self.rows_in("skills")
    }

    pub fn revision_count(&self) -> usize {
        self.rows_in("revisions")
    }

    pub fn event_count(&self) -> usize {
        self.rows_in("events")
    }

    /// Such a key can be read only with the library's secret key, which no backup holds.
    pub fn has_provider_key(&self) -> bool {
        self.rows_in("jev_provider") > 0
    }

    fn rows_in(&self, table: &str) -> usize {
        self.rows.get(table).copied().unwrap_or(0)
    }

    fn empty(file: &Path, header: &Header) -> Self {
        let Header { created_at, format, .. } = *header;
        Self {
            file: file.display().to_string(),
            bytes: 0,
            created_at,
            format,
            rows: BTreeMap::new(),
            damaged_chunks: 0,
        }
    }

    fn count(&mut self, table: &Table, row: &[Cell]) {
        *self.rows.entry(table.name.clone()).or_default() += 1;
        if let ("chunks", [Cell::Text(Some(hash)), Cell::Bytes(Some(bytes)), ..]) = (table.name.as_str(), row) {
            self.damaged_chunks += usize::from(skilltree_bundle::hash_bytes(bytes).as_str() != hash);
        }
    }
}
