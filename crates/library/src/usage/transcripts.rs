//! The owner's consent to reading transcripts, and keeping up with them.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use skilltree_agents::transcripts::{UseLog, claude_counters, claude_counters_file};
use skilltree_agents::{Ledger, Machine};
use skilltree_model::{ImportProgress, ProgressStage, Result};
use tokio::sync::{Mutex, watch};

use super::log_file::LogFile;
use super::missed::Search;
use super::names::Names;
use super::native::{NativeUse, Tally};
use crate::core::store::{Store, change};
use crate::core::{Core, HostFiles, LiveCatalog, Permit};
use crate::routing::{LocalRouter, Tuning};
use crate::threads::{blocking, run_in_place};
use crate::triggers::Triggers;

/// A page waits this long for the reading, and then shows its progress.
const PATIENCE: Duration = Duration::from_millis(500);
/// A table asks at every keystroke, so pages pause between readings for ten times as long as the last one took.
const PAUSE_FACTOR: u32 = 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// The library's last change, and the time and size of each file that a tally is made from.
type Sources = (i64, [Option<(SystemTime, u64)>; 2], Option<SystemTime>);

#[derive(Default)]
pub(crate) struct TranscriptsCache {
    /// Locked while a page's reading runs. It holds when the next one is due.
    reading: Arc<Mutex<Option<Instant>>>,
    progress: watch::Sender<Option<ImportProgress>>,
    tally: Mutex<Option<(Sources, Arc<Tally>)>>,
    pub(super) search: watch::Sender<Search>,
}

/// Reads the records that this machine's agents keep of their own work.
#[derive(Clone)]
pub struct Transcripts {
    owner: Permit,
    pub(super) files: HostFiles,
    pub(super) store: Arc<Store>,
    pub(super) catalog: LiveCatalog,
    pub(super) log: LogFile,
    pub(super) cache: Arc<TranscriptsCache>,
    pub(super) router: LocalRouter,
    pub(super) tuning: Tuning,
    pub(super) triggers: Triggers,
}

impl Transcripts {
    pub(crate) fn new(
        core: &Core,
        owner: &Permit,
        files: HostFiles,
        cache: Arc<TranscriptsCache>,
        router: LocalRouter,
        tuning: Tuning,
        triggers: Triggers,
    ) -> Self {
        let (store, catalog, log) =
            (core.store.clone(), core.catalog.clone(), LogFile::in_folder(&core.config.data_dir));
        Self { owner: owner.clone(), files, store, catalog, log, cache, router, tuning, triggers }
    }

    /// Remembers the owner's consent, and says whether it is new.
    pub async fn allow_transcripts(&self) -> Result<bool> {
        if self.log.exists() {
            return Ok(false);
        }
        let lock = self.log.lock().await?;
        if !self.log.exists() {
            self.log.save(&UseLog::default(), &lock)?;
        }
        drop(lock);
        *self.cache.reading.lock().await = None;
        self.record("Allowed").await.map(|()| true)
    }

    /// Revokes the consent and erases all that was read. Says whether there was any consent.
    pub async fn forget_transcripts(&self) -> Result<bool> {
        let lock = self.log.lock().await?;
        let was_allowed = self.log.exists();
        self.log.remove(&lock)?;
        drop(lock);
        self.cache.search.send_replace(Search::Idle);
        *self.cache.tally.lock().await = None;
        if was_allowed {
            self.record("Stopped").await?;
        }
        Ok(was_allowed)
    }

    /// Reads all that is new first. Without consent it knows only Claude Code's own counters.
    pub async fn native_use(&self, machine: &Machine, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<NativeUse> {
        self.catch_up(machine, progress).await?;
        Ok(NativeUse { tally: self.tally(machine).await?, progress: None })
    }

    /// For a page. A long reading goes on in the background, and the answer then says how far it is.
    pub async fn native_use_so_far(&self, machine: &Machine) -> Result<NativeUse> {
        if self.log.exists() {
            self.start_reading(machine);
        }
        let starting = ImportProgress { stage: ProgressStage::ReadingTranscripts, done: 0, total: 0 };
        let is_reading = tokio::time::timeout(PATIENCE, self.cache.reading.lock()).await.is_err();
        let progress = is_reading.then(|| self.cache.progress.borrow().unwrap_or(starting));
        Ok(NativeUse { tally: self.tally(machine).await?, progress })
    }

    fn start_reading(&self, machine: &Machine) {
        let Ok(mut due) = self.cache.reading.clone().try_lock_owned() else { return };
        if due.is_some_and(|due| Instant::now() < due) {
            return;
        }
        let (this, machine, started) = (self.clone(), machine.clone(), Instant::now());
        tokio::spawn(async move {
            let report = |progress| _ = this.cache.progress.send_replace(Some(progress));
            if let Err(error) = this.catch_up(&machine, &report).await {
                tracing::warn!("the counts of use are not current: {}", error.with_hint());
            }
            this.cache.progress.send_replace(None);
            *due = Some(Instant::now() + (started.elapsed() * PAUSE_FACTOR).min(LONGEST_PAUSE));
        });
    }

    async fn catch_up(&self, machine: &Machine, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<()> {
        if !self.log.exists() {
            return Ok(());
        }
        let lock = self.log.lock().await?;
        run_in_place(|| {
            let Some(mut log) = self.log.load()? else { return Ok(()) };
            let (megabytes, shown) = (|bytes: u64| (bytes / 1_000_000) as usize, Cell::new(0));
            let report = |done, total| {
                let (done, total) = (megabytes(done), megabytes(total));
                if shown.replace(done) != done {
                    progress(ImportProgress { stage: ProgressStage::ReadingTranscripts, done, total });
                }
            };
            if log.catch_up(machine, &report) { self.log.save(&log, &lock) } else { Ok(()) }
        })
    }

    async fn tally(&self, machine: &Machine) -> Result<Arc<Tally>> {
        let mut cached = self.cache.tally.lock().await;
        let catalog = self.catalog.current().await?;
        let stamps = [self.log.path(), &claude_counters_file(machine)].map(stamp);
        let sources = (catalog.change, stamps, Ledger::written_at(machine));
        if let Some((_, tally)) = cached.as_ref().filter(|(known, _)| *known == sources) {
            return Ok(tally.clone());
        }
        let (file, home) = (self.log.clone(), machine.clone());
        let (log, counters) = blocking(move || (file.load(), claude_counters(&home))).await;
        let tally = match log? {
            None if counters.is_empty() => Tally::default(),
            log => {
                let names = Names::of(&self.store, &catalog, machine).await?;
                blocking(move || Tally::new(log.as_ref(), &counters, &names)).await
            }
        };
        Ok(cached.insert((sources, Arc::new(tally))).1.clone())
    }

    /// The activity tells of the consent, and open pages follow it.
    async fn record(&self, verb: &str) -> Result<()> {
        let write = self.store.write(&self.owner).await?;
        write.record(None, change(verb, "reading agents' transcripts")).await?;
        Ok(write.commit().await?)
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
