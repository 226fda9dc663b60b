//! Seeing to the daily backup, whichever way Skilltree is used.
//!
//! It is made by a process of its own, so that it takes neither time nor memory from requests, and is finished even if
//! an agent's session ends first. Once the program's file is replaced, a thread makes it: the new program might migrate
//! the library under this one.

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use skilltree_library::{Config, DailyBackup, make_daily_backup};

/// Leaves the first seconds to start-up.
const FIRST_LOOK: Duration = Duration::from_secs(3);
const BETWEEN_LOOKS: Duration = Duration::from_secs(600);

static PROGRAM_AT_START: LazyLock<Option<(PathBuf, SystemTime)>> = LazyLock::new(program);

/// For as long as this process runs.
pub async fn run_daily_backups(config: Config) {
    LazyLock::force(&PROGRAM_AT_START);
    tokio::time::sleep(FIRST_LOOK).await;
    loop {
        if DailyBackup::of(&config) != DailyBackup::NotDue {
            match start(&config) {
                // Someone must collect its status.
                Ok(mut backup) => drop(std::thread::spawn(move || backup.wait())),
                Err(_) => {
                    let (runtime, config) = (tokio::runtime::Handle::current(), config.clone());
                    tokio::task::spawn_blocking(move || runtime.block_on(make_here(&config))).await.ok();
                }
            }
        }
        tokio::time::sleep(BETWEEN_LOOKS).await;
    }
}

/// For a process that has done its job. Nobody waits for a backup that takes more than a moment.
pub async fn daily_backup_on_exit(config: &Config) {
    match DailyBackup::of(config) {
        DailyBackup::NotDue => {}
        DailyBackup::Slow if start(config).is_ok() => {}
        DailyBackup::Quick | DailyBackup::Slow => make_here(config).await,
    }
}

async fn make_here(config: &Config) {
    if let Err(error) = make_daily_backup(config).await {
        tracing::warn!("the daily backup failed: {}", error.with_hint());
    }
}

/// It gets none of our streams, since whoever reads them would wait for it. `doctor` reports its failure.
fn start(config: &Config) -> io::Result<Child> {
    let (program, _) = program().filter(|now| Some(now) == PROGRAM_AT_START.as_ref()).ok_or(io::ErrorKind::NotFound)?;
    let mut command = Command::new(program);
    command.args(["backup", "daily", "--data-dir"]).arg(&config.data_dir);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

/// This program's file, and when it was written.
fn program() -> Option<(PathBuf, SystemTime)> {
    let path = std::env::current_exe().ok()?;
    let written = path.metadata().and_then(|file| file.modified()).ok()?;
    Some((path, written))
}
