//! `skilltree backup`.

use std::path::PathBuf;

use clap::Subcommand;
use skilltree_library::{
    Backup, CarriedOver, Config, KeptBackup, Restored, kept_backups, make_daily_backup, restore_backup, verify_backup,
};
use skilltree_model::{Error, Result, SkillId, count_of};

use crate::Output;
use crate::backend::Local;

#[derive(Debug, Subcommand)]
pub enum BackupCommand {
    /// Write the whole library to one checksummed file, even while it is in use
    ///
    /// It holds every revision, placement, profile, key hash, workflow, run and event, and restores into SQLite or
    /// PostgreSQL. It is not encrypted, and only you may read it.
    Create {
        /// A file that does not exist yet
        file: PathBuf,
    },
    /// Verify a backup, then make it the library, whole or not at all
    ///
    /// Stop the servers and agents that use the library first. What was revoked, purged, held or cleared since the
    /// backup stays so.
    Restore {
        /// A file that `backup create` wrote, or one from `backup list`
        file: PathBuf,
        /// Replace a library that has content or is damaged; it is kept in the data folder's `backups`
        #[arg(long, alias = "force")]
        replace: bool,
    },
    /// Check a backup without restoring it
    Verify {
        /// A file that `backup create` wrote, or one from `backup list`
        file: PathBuf,
    },
    /// List the backups that the library has made by itself
    List,
    /// Make the daily backup if it is due; Skilltree starts this by itself
    #[command(hide = true)]
    Daily,
}

impl BackupCommand {
    pub async fn run(self, config: &Config, output: Output) -> Result<()> {
        match self {
            Self::Create { file } => {
                let local = Local::open(config).await?;
                let backup = local.host.backups.create_backup(&file).await;
                local.close().await;
                show_created(output, &backup?)
            }
            Self::Verify { file } => {
                let backup = verify_backup(&file)?;
                output.show(&backup, |backup| describe("Verified", backup))?;
                refuse_damage(&backup)
            }
            Self::Restore { file, replace } => show_restored(output, &restore_backup(config, &file, replace).await?),
            Self::List => {
                let kept = kept_backups(&config.data_dir);
                if kept.is_empty() {
                    output.remark("There are none yet. `skilltree backup create FILE` makes one now.");
                }
                output.show(&kept, |kept| kept.iter().map(kept_line).collect())
            }
            Self::Daily => make_daily_backup(config).await,
        }
    }
}

fn show_created(output: Output, backup: &Backup) -> Result<()> {
    output.show(backup, |backup| describe("Wrote", backup))?;
    if backup.has_provider_key() {
        output.remark("Jev's key is in it, encrypted. What decrypts it, secret.key or SKILL_TREE_SECRET_KEY, is not.");
    }
    refuse_damage(backup)
}

fn show_restored(output: Output, restored: &Restored) -> Result<()> {
    let backup = &restored.backup;
    output.show(restored, |restored| {
        let kept = restored.replaced.iter().map(|kept| format!("\nThe library that was here is kept as {kept}"));
        describe("Restored", backup) + &kept.collect::<String>() + &carried_lines(&restored.carried_over)
    })?;
    output.remark("Browsers must sign in again.");
    if !restored.carried_over.is_complete {
        output.remark(
            "No library here could say what was revoked, purged, held or cleared after the backup, so do that again.",
        );
    }
    if backup.has_provider_key() {
        output.remark(
            "Jev's key needs the secret.key or SKILL_TREE_SECRET_KEY that it was saved with, or entering again.",
        );
    }
    refuse_damage(backup)
}

fn carried_lines(carried: &CarriedOver) -> String {
    let ids = |ids: &[SkillId]| ids.iter().map(SkillId::as_str).collect::<Vec<_>>().join(", ");
    let events = |count| if count > 0 { count_of(count, "event") } else { String::new() };
    let lines = [
        ("Keys that stay revoked", carried.revoked_keys.join(", ")),
        ("Revisions that stay purged", carried.purged.join(", ")),
        ("Skills that keep their later revision, since the backup's is purged", ids(&carried.advanced)),
        ("Skills that are emptied and archived, since the backup's revision is purged", ids(&carried.archived)),
        ("Skills that stay held", ids(&carried.held)),
        ("Task text that stays cleared", events(carried.cleared.events)),
        ("Activity that stays expired", events(carried.expired_events)),
    ];
    lines.iter().filter(|(_, what)| !what.is_empty()).map(|(kind, what)| format!("\n{kind}: {what}")).collect()
}

fn refuse_damage(backup: &Backup) -> Result<()> {
    match backup.damaged_chunks {
        0 => Ok(()),
        _ => Err(Error::invalid(
            "some files were damaged in the library, and are so in the backup",
            "keep your older backups; `skilltree doctor` names the skills",
        )),
    }
}

fn describe(verb: &str, backup: &Backup) -> String {
    format!(
        "{verb} {} ({}, of {}): {} with the archived ones, {} and {}.",
        backup.file,
        size(backup.bytes),
        backup.created_at.strftime("%F %R UTC"),
        count_of(backup.skill_count(), "skill"),
        count_of(backup.revision_count(), "revision"),
        count_of(backup.event_count(), "event"),
    )
}

fn kept_line(backup: &KeptBackup) -> String {
    format!("{}  {:>9}  {}\n", backup.created_at.strftime("%F %R UTC"), size(backup.bytes), backup.file)
}

fn size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}
