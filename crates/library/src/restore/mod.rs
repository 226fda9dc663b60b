//! Restoring a backup: all of it or nothing, and never without keeping what it replaces.

mod carry_over;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;
use skilltree_bundle::package::LoadedFolders;
use skilltree_model::{Error, Result};

pub use self::carry_over::CarriedOver;
use self::carry_over::carry_over;
use crate::backup::file::{BackupReader, Item};
use crate::backup::staged::sync_folder;
use crate::backup::{Backup, BackupReason, automatic, open_store, verify_backup};
use crate::config::Config;
use crate::core::Presence;
use crate::core::store::backup::{Loader, Session};
use crate::core::store::{SQLITE_FILE, SQLITE_LOG, refuse_network_disk};
use crate::file_lock::create_private_folder;
use crate::handles::Library;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Restored {
    #[serde(flatten)]
    pub backup: Backup,
    /// Where the library that was there has been kept, unless it held nothing.
    pub replaced: Option<String>,
    pub carried_over: CarriedOver,
}

/// Makes a backup the library. It is refused while another process has that open.
///
/// Whoever may write the data folder is the owner, so there is no caller.
pub async fn restore_backup(config: &Config, file: &Path, may_replace: bool) -> Result<Restored> {
    let backup = verify_backup(file)?;
    refuse_network_disk(config)?;
    create_private_folder(&config.data_dir).map_err(|cause| Error::file(&config.data_dir, cause))?;
    let (replaced, carried_over) = {
        let _turn = automatic::turn(&config.data_dir).await?;
        let _alone = Presence::alone(&config.data_dir).await?.ok_or_else(in_use)?;
        replace(config, file, may_replace).await?
    };
    if let Err(error) = renew_derived_files(config).await {
        tracing::warn!("the library is restored, but its data folder is not up to date: {}", error.with_hint());
    }
    Ok(Restored { backup, replaced: replaced.map(|path| path.display().to_string()), carried_over })
}

/// Returns where the old library is kept, and what was carried over from it.
async fn replace(config: &Config, file: &Path, may_replace: bool) -> Result<(Option<PathBuf>, CarriedOver)> {
    let (mut old, kept) = match sole_session(config).await {
        Ok(mut session) => {
            let kept = keep_present_library(&mut session, config, may_replace).await;
            (Some(session), kept)
        }
        Err(error) => (None, Err(error)),
    };
    let scratch = Scratch::named(&config.data_dir, "restoring-changes");
    let prepared = match (&kept, &mut old) {
        (Err(error), _) if config.database_url.is_some() || !suggests_damage(error) => Err(error.clone()),
        (Err(error), _) if !may_replace => {
            let cause = format!("the library in {} cannot be read: {error}", config.data_dir.display());
            Err(Error::invalid(cause, "add `--replace` to set its files aside and restore the backup"))
        }
        (Ok(None), _) | (_, None) => Ok((file.to_owned(), CarriedOver::default())),
        (_, Some(old)) => carry_over(old, file, &scratch).await,
    };
    match (prepared, kept, old) {
        (Ok((file, carried)), Ok(kept), Some(session)) => load(session, &file).await.map(|()| (kept, carried)),
        (prepared, _, old) => {
            if let Some(session) = old {
                drop(session.close().await);
            }
            let (file, carried) = prepared?;
            Ok((Some(replace_damaged(&config.data_dir, &file).await?), carried))
        }
    }
}

async fn sole_session(config: &Config) -> Result<Session> {
    open_store(config).await?.into_sole_session().await?.ok_or_else(in_use)
}

/// Backs the present library up, unless it holds nothing. Fails if it cannot be read whole.
async fn keep_present_library(session: &mut Session, config: &Config, may_replace: bool) -> Result<Option<PathBuf>> {
    session.check_structure().await?;
    let has_content = session.has_content().await?;
    if has_content && !may_replace {
        let hint = "add `--replace`, which keeps a backup of it, or restore into another `--data-dir`";
        return Err(Error::invalid("this library has content of its own", hint));
    }
    if !has_content && !session.has_events().await? {
        return Ok(None);
    }
    let path = BackupReason::BeforeRestore.new_file(&config.data_dir);
    crate::backup::write(session, &path).await?;
    Ok(Some(path))
}

/// A folder for a SQLite library that only this restore uses. It is deleted when dropped.
pub(super) struct Scratch {
    pub folder: PathBuf,
}

impl Scratch {
    /// The name is fixed, so that each restore deletes what one that was killed has left.
    fn named(data_dir: &Path, name: &str) -> Self {
        Self { folder: data_dir.join(name) }
    }

    pub async fn load(&self, backup: &Path) -> Result<()> {
        let emptied = unless_missing(fs::remove_dir_all(&self.folder));
        emptied.and_then(|()| create_private_folder(&self.folder)).map_err(|cause| Error::file(&self.folder, cause))?;
        load(sole_session(&Config::in_folder(&self.folder)).await?, backup).await
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.folder).ok();
    }
}

pub(crate) fn suggests_damage(error: &Error) -> bool {
    matches!(error, Error::Database { fault: None | Some(skilltree_model::StorageFault::Damaged), .. })
}

async fn load(mut session: Session, file: &Path) -> Result<()> {
    let mut reader = BackupReader::open(file)?;
    let mut loader = Loader::begin(&mut session, reader.header.format).await?;
    while let Some(item) = reader.next_item()? {
        match item {
            Item::Table(table) => loader.start_table(table).await?,
            Item::Row(_, row) => loader.add_row(row).await?,
        }
    }
    loader.commit().await?;
    Ok(session.close().await?)
}

/// Builds a new file beside one that SQLite cannot use, then swaps them. Returns the folder that keeps the old one.
async fn replace_damaged(data_dir: &Path, file: &Path) -> Result<PathBuf> {
    let (scratch, aside) = (Scratch::named(data_dir, "restoring"), BackupReason::Damaged.new_file(data_dir));
    scratch.load(file).await?;
    if scratch.folder.join(SQLITE_LOG).exists() {
        return Err(Error::file(&scratch.folder, "the new library could not be written out; the disk may be full"));
    }

    let swap = || {
        create_private_folder(&aside)?;
        // A link, so that there is never a moment without a library, in which a new one would be made.
        fs::hard_link(data_dir.join(SQLITE_FILE), aside.join(SQLITE_FILE))?;
        unless_missing(fs::rename(data_dir.join(SQLITE_LOG), aside.join(SQLITE_LOG)))?;
        unless_missing(fs::remove_file(data_dir.join(format!("{SQLITE_FILE}-shm"))))?;
        sync_folder(&aside)?;
        fs::rename(scratch.folder.join(SQLITE_FILE), data_dir.join(SQLITE_FILE))?;
        sync_folder(data_dir)
    };
    swap().map_err(|cause| Error::file(data_dir, cause))?;
    Ok(aside)
}

/// Drops what was derived from the old library, and builds the index to spare the first agent the wait.
async fn renew_derived_files(config: &Config) -> Result<()> {
    delete_loaded_copies(&config.data_dir)?;
    let library = Library::open(config).await?;
    let rebuilt = library.core().index.rebuild().await;
    library.close().await;
    rebuilt
}

fn unless_missing(result: std::io::Result<()>) -> std::io::Result<()> {
    result.or_else(|cause| if cause.kind() == ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}

fn in_use() -> Error {
    Error::invalid(
        "another process has this library open",
        "stop every Skilltree server on it and quit the agents that start one, then restore again; nothing was changed",
    )
}

/// Deletes the copies of skills that agents have loaded. Each is written again when it is next loaded.
fn delete_loaded_copies(data_dir: &Path) -> Result<()> {
    LoadedFolders::of_library(data_dir).iter().try_for_each(LoadedFolders::erase_all)
}
