//! Keeps linked folders current.
//!
//! Sizes and times are polled. Unlike the system's notifications, that sees through links, network disks and editors
//! that save by renaming, and it catches up with whatever changed while no server ran.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use skilltree_bundle::{Discovery, EXPORT_MANIFEST, Source};
use skilltree_model::{Problem, Result};

use super::{ImportOptions, ImportRequest};
use crate::export::layout;
use crate::file_lock::FileLock;
use crate::{Caller, Library, blocking};

const SHORTEST_PAUSE: Duration = Duration::from_millis(400);
/// Large folders are looked at less often, so that watching takes a twentieth of one core at most.
const PAUSE_PER_LOOK: u32 = 20;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);
/// A large collection always has some, and each start would print them all again.
const MOST_PROBLEMS_LOGGED: usize = 3;

/// The fingerprints of one source.
#[derive(Default)]
struct Sightings {
    latest: Option<u64>,
    imported: Option<u64>,
    /// Those of the last import, which the log has told of.
    problems: HashSet<Problem>,
}

impl Sightings {
    /// What the log should say of an import's problems.
    fn news(&mut self, address: &str, problems: Vec<Problem>) -> Vec<String> {
        let new: Vec<String> =
            problems.iter().filter(|it| !self.problems.contains(it)).map(Problem::to_string).collect();
        self.problems = problems.into_iter().collect();
        match new.len() {
            0..=MOST_PROBLEMS_LOGGED => new,
            count => {
                vec![format!("{address}: {count} problems with the files; `skilltree update` lists them")]
            }
        }
    }
}

impl Library {
    /// Runs for as long as a server does. Of the servers on one data folder, one watches at a time.
    pub async fn watch_sources(&self) {
        let _turn = loop {
            match FileLock::try_acquire(&self.0.data_dir.join("watch.lock")) {
                Ok(Some(turn)) => break turn,
                Ok(None) => tokio::time::sleep(SHORTEST_PAUSE).await,
                Err(error) => return tracing::warn!("watching failed: {}", error.with_hint()),
            }
        };
        let mut sightings = HashMap::new();
        loop {
            let pause = match self.look_at_sources(&mut sightings).await {
                Ok(pause) => pause,
                Err(_) if self.store().is_closed() => return,
                Err(error) => {
                    tracing::warn!("watching failed: {}", error.with_hint());
                    PAUSE_AFTER_FAILURE
                }
            };
            tokio::time::sleep(pause).await;
        }
    }

    /// Imports the watched sources that have changed, and says how long to wait before looking again.
    async fn look_at_sources(&self, sightings: &mut HashMap<String, Sightings>) -> Result<Duration> {
        self.store().sweep_staged().await?;
        let sources = self.watched_sources().await?;
        sightings.retain(|address, _| sources.iter().any(|(watched, _)| watched == address));
        let (mut looking, mut is_settling) = (Duration::ZERO, false);
        for (address, source) in sources {
            let started = Instant::now();
            let fingerprint = Some(fingerprint(source).await);
            looking += started.elapsed();
            let seen = sightings.entry(address.clone()).or_default();
            // A save may be half done, so it must look the same twice.
            if std::mem::replace(&mut seen.latest, fingerprint) != fingerprint {
                is_settling = true;
            } else if seen.imported != fingerprint {
                self.import_change(&address, seen).await?;
                seen.imported = fingerprint;
            }
        }
        Ok(SHORTEST_PAUSE.max(if is_settling { looking } else { looking * PAUSE_PER_LOOK }))
    }

    /// Each with its address.
    async fn watched_sources(&self) -> Result<Vec<(String, Source)>> {
        if let Some(root) = &self.0.mirrored {
            return Ok(vec![(root.display().to_string(), Source::Path(root.clone()))]);
        }
        let watched = self.store().sources().await?.into_iter().filter(|record| record.is_watched);
        watched.map(|record| Ok((record.address.clone(), record.source()?))).collect()
    }

    async fn import_change(&self, address: &str, seen: &mut Sightings) -> Result<()> {
        let caller = Caller { channel: "watch", ..Caller::owner() };
        let request = ImportRequest::Update(vec![address.to_owned()]);
        let lines = match self.0.mirrored {
            Some(_) => self.refresh_mirror().await?.new_problems.iter().map(Problem::to_string).collect(),
            None => {
                let report = self.read_and_commit(&caller, &request, &ImportOptions::default(), true, &|_| {}).await?;
                report.findings.iter().for_each(|finding| tracing::warn!("a serious finding: {finding}"));
                report.held.iter().for_each(|id| tracing::warn!("`{id}` is held until you approve it"));
                seen.news(address, report.problems)
            }
        };
        for line in lines {
            tracing::warn!("{line}");
        }
        Ok(())
    }
}

/// A source that cannot be read has a fingerprint too, so that it is reported once.
pub(super) async fn fingerprint(source: Source) -> u64 {
    let of = |found: Discovery| {
        let mut hasher = DefaultHasher::new();
        (found.fingerprint(), workflow_times(Path::new(&found.root)), found.problems).hash(&mut hasher);
        hasher.finish()
    };
    blocking(move || source.discover(false).map_or(0, of)).await
}

/// When each workflow was last written, if the source is an export.
fn workflow_times(source: &Path) -> Vec<SystemTime> {
    let folder = source.ends_with(EXPORT_MANIFEST).then(|| source.with_file_name(layout::WORKFLOWS));
    let files = folder.and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
    let mut times: Vec<_> = files.filter_map(|file| file.ok()?.metadata().ok()?.modified().ok()).collect();
    times.sort();
    times
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_counts_many_problems_and_then_tells_only_of_new_ones() {
        let problems = |count| (0..count).map(|it| Problem::new(Path::new("skills"), format!("note {it}"))).collect();
        let mut seen = Sightings::default();

        let counted = "skills: 9 problems with the files; `skilltree update` lists them";
        assert_eq!(seen.news("skills", problems(9)), [counted]);
        assert_eq!(seen.news("skills", problems(9)), [""; 0]);
        assert_eq!(seen.news("skills", problems(10)), ["skills: note 9"]);
    }
}
