//! Restoring a backup: all of it or nothing, and never without keeping what it replaces.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;
use skilltree_model::{Error, Result};

use super::automatic::{self, Occasion};
use super::file::{Item, Reader};
use super::staged::sync_folder;
use super::{Backup, verify_backup};
use crate::presence::Presence;
use crate::store::backup::{Loader, Session};
use crate::store::{SQLITE_FILE, SQLITE_LOG, Store};
use crate::{Config, Library, create_private_folder};

#[derive(Clone, Debug, Serialize)]
pub struct Restored {
    #[serde(flatten)]
    pub backup: Backup,
    /// Where the library that was there has been kept, unless it held nothing.
    pub replaced: Option<String>,
}

/// Makes a backup the library. It is refused while another process has that open.
///
/// Whoever may write the data folder is the owner, so there is no caller.
pub async fn restore_backup(config: &Config, file: &Path, may_replace: bool) -> Result<Restored> {
    let backup = verify_backup(file)?;
    create_private_folder(&config.data_dir).map_err(|cause| Error::file(&config.data_dir, cause))?;
    let replaced = {
        let _turn = automatic::turn(&config.data_dir).await?;
        let _alone = Presence::alone(&config.data_dir).await?.ok_or_else(in_use)?;
        match make_way(config, may_replace).await {
            Ok(Way::Clear(session, kept)) => load(session, file).await.map(|()| kept)?,
            Ok(Way::Refused(refusal)) => return Err(refusal),
            Err(error) if config.database_url.is_some() || !suggests_damage(&error) => return Err(error),
            Err(_) if may_replace => Some(replace_damaged(&config.data_dir, file).await?),
            Err(error) => {
                let cause = format!("the library in {} cannot be read: {error}", config.data_dir.display());
                return Err(Error::invalid(cause, "add `--replace` to set its files aside and restore the backup"));
            }
        }
    };
    if let Err(error) = rebuild_index(config).await {
        tracing::warn!("the library is restored, but not indexed yet: {}", error.with_hint());
    }
    Ok(Restored { backup, replaced: replaced.map(|path| path.display().to_string()) })
}

enum Way {
    /// With the backup of what is there now.
    Clear(Session, Option<PathBuf>),
    Refused(Error),
}

/// Fails if the present library cannot be read whole.
async fn make_way(config: &Config, may_replace: bool) -> Result<Way> {
    let Some(mut session) = Store::open(config).await?.into_sole_session().await? else {
        return Ok(Way::Refused(in_use()));
    };
    let kept = async {
        session.check_structure().await?;
        let has_content = session.has_content().await?;
        if has_content && !may_replace {
            let hint = "add `--replace`, which keeps a backup of it, or restore into another `--data-dir`";
            return Ok(Err(Error::invalid("this library has content of its own", hint)));
        }
        if !has_content && !session.has_events().await? {
            return Ok(Ok(None));
        }
        let path = Occasion::BeforeRestore.new_file(&config.data_dir);
        super::write(&mut session, &path).await?;
        Result::<_>::Ok(Ok(Some(path)))
    };
    let obstacle = match kept.await {
        Ok(Ok(kept)) => return Ok(Way::Clear(session, kept)),
        Ok(Err(refusal)) => Ok(Way::Refused(refusal)),
        Err(error) => Err(error),
    };
    drop(session.close().await);
    obstacle
}

pub(crate) fn suggests_damage(error: &Error) -> bool {
    const OTHER_CAUSES: [&str; 5] = ["disk is full", "disk I/O error", "readonly", "unable to open", "is locked"];
    matches!(error, Error::Database { cause } if !OTHER_CAUSES.iter().any(|words| cause.contains(words)))
}

async fn load(mut session: Session, file: &Path) -> Result<()> {
    let mut reader = Reader::open(file)?;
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
    let (scratch, aside) = (data_dir.join("restoring"), Occasion::Damaged.new_file(data_dir));
    let unusable = |cause| Error::file(data_dir, cause);
    // A restore that was killed may have left it.
    unless_missing(fs::remove_dir_all(&scratch)).and_then(|()| create_private_folder(&scratch)).map_err(unusable)?;
    let store = Store::open(&Config::in_folder(&scratch)).await?;
    load(store.into_sole_session().await?.ok_or_else(in_use)?, file).await?;
    if scratch.join(SQLITE_LOG).exists() {
        return Err(Error::file(&scratch, "the new library could not be written out; the disk may be full"));
    }

    let swap = || {
        create_private_folder(&aside)?;
        // A link, so that there is never a moment without a library, in which a new one would be made.
        fs::hard_link(data_dir.join(SQLITE_FILE), aside.join(SQLITE_FILE))?;
        unless_missing(fs::rename(data_dir.join(SQLITE_LOG), aside.join(SQLITE_LOG)))?;
        unless_missing(fs::remove_file(data_dir.join(format!("{SQLITE_FILE}-shm"))))?;
        sync_folder(&aside)?;
        fs::rename(scratch.join(SQLITE_FILE), data_dir.join(SQLITE_FILE))?;
        sync_folder(data_dir)?;
        fs::remove_dir_all(&scratch)
    };
    swap().map_err(unusable)?;
    Ok(aside)
}

/// Spares the first agent the wait.
async fn rebuild_index(config: &Config) -> Result<()> {
    let library = Library::open(config).await?;
    let rebuilt = library.0.index.rebuild(library.store()).await;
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
