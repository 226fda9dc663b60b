//! Seeing to the daily backup, whichever way Skilltree is used.
//!
//! It is made by a process of its own, so that it takes neither time nor memory from requests, and is finished even if
//! an agent's session ends first.

use std::io;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use skilltree_library::{Config, DailyBackup, make_daily_backup};

/// Leaves the first seconds to start-up.
const FIRST_LOOK: Duration = Duration::from_secs(3);
const BETWEEN_LOOKS: Duration = Duration::from_secs(600);

/// For as long as this process runs.
pub async fn keep_daily_backups(config: Config) {
    tokio::time::sleep(FIRST_LOOK).await;
    loop {
        if DailyBackup::of(&config) != DailyBackup::NotDue {
            match start(&config) {
                // Someone must collect its status.
                Ok(mut backup) => drop(std::thread::spawn(move || backup.wait())),
                Err(cause) => tracing::warn!("cannot start the daily backup: {cause}"),
            }
        }
        tokio::time::sleep(BETWEEN_LOOKS).await;
    }
}

/// For a process that has done its job. Nobody waits for a backup that takes more than a moment.
pub async fn leave_daily_backup(config: &Config) {
    let made = match DailyBackup::of(config) {
        DailyBackup::NotDue => Ok(()),
        DailyBackup::Quick => make_daily_backup(config).await.map_err(|error| error.with_hint()),
        DailyBackup::Slow => start(config).map(drop).map_err(|cause| cause.to_string()),
    };
    if let Err(cause) = made {
        tracing::warn!("the daily backup failed: {cause}");
    }
}

/// It gets none of our streams, since whoever reads them would wait for it. `doctor` reports its failure.
fn start(config: &Config) -> io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["backup", "daily", "--data-dir"]).arg(&config.data_dir);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}
