//! Keeps linked folders current.

use skilltree_bundle::Network;
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, SystemTime};

use skilltree_bundle::{Discovery, EXPORT_MANIFEST, Source};
use skilltree_model::{Problem, Result};

use super::{ImportOptions, ImportRequest, Imports};
use crate::core::ChangeFeed;
use crate::export::layout;
use crate::file_lock::FileLock;
use crate::polling::{Look, poll};

const PAUSE: Duration = Duration::from_millis(500);
/// How often a process that does not watch asks whether the one that did has ended.
const PAUSE_FOR_LOCK: Duration = Duration::from_secs(2);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);
/// A large collection always has some, and each start would print them all again.
const MOST_PROBLEMS_LOGGED: usize = 3;

/// What the last import of one source saw.
#[derive(Default)]
struct LastImport {
    fingerprint: Option<u64>,
    /// Those of the last import, which the log has told of.
    problems: HashSet<Problem>,
}

impl LastImport {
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

impl Imports {
    /// Runs for as long as a server does. Of the servers on one data folder, one watches at a time.
    pub(crate) async fn keep_watching_sources(&self) {
        let _turn = loop {
            match FileLock::try_acquire(&self.data_dir.join("watch.lock")) {
                Ok(Some(turn)) => break turn,
                Ok(None) => tokio::time::sleep(PAUSE_FOR_LOCK).await,
                Err(error) => return tracing::warn!("watching failed: {}", error.with_hint()),
            }
        };
        let (mut changes, mut last_import) = (self.watcher.changes(), HashMap::new());
        loop {
            match self.import_next_change(&mut changes, &mut last_import).await {
                Ok(()) => {}
                Err(_) if self.store.is_closed() => return,
                Err(error) => {
                    tracing::warn!("watching failed: {}", error.with_hint());
                    tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
                }
            }
        }
    }

    /// Waits for watched sources to change, and imports those. It returns early if other sources are to be watched.
    async fn import_next_change(&self, changes: &mut ChangeFeed, seen: &mut HashMap<String, LastImport>) -> Result<()> {
        let (addresses, sources): (Vec<String>, Vec<Source>) = self.watched_sources().await?.into_iter().unzip();
        seen.retain(|address, _| addresses.contains(address));
        let imported: Vec<Option<u64>> = addresses.iter().map(|address| seen.get(address)?.fingerprint).collect();
        let mut latest = imported.clone();
        let look = move || {
            let now: Vec<Option<u64>> = sources.iter().map(|source| Some(fingerprint(source))).collect();
            let before = std::mem::replace(&mut latest, now.clone());
            let is_settled = |place: &usize| now[*place] != imported[*place] && now[*place] == before[*place];
            let settled: Vec<_> = (0..now.len()).filter(is_settled).map(|place| (place, now[place])).collect();
            match settled.is_empty() {
                false => Look::Changed(settled),
                true if now == imported => Look::Unchanged,
                true => Look::Changing,
            }
        };
        let other_sources = async {
            loop {
                changes.next().await;
                if self.watched_sources().await?.iter().map(|(address, _)| address).ne(&addresses) {
                    return Ok(());
                }
            }
        };
        let settled = tokio::select! {
            settled = poll(PAUSE, look), if !addresses.is_empty() => settled?,
            result = other_sources => return result,
        };
        for (place, fingerprint) in settled {
            let seen = seen.entry(addresses[place].clone()).or_default();
            self.import_change(&addresses[place], seen).await?;
            seen.fingerprint = fingerprint;
        }
        Ok(())
    }

    /// Each with its address.
    async fn watched_sources(&self) -> Result<Vec<(String, Source)>> {
        if let Some(root) = &self.mirrored {
            return Ok(vec![(root.display().to_string(), Source::Path(root.clone()))]);
        }
        let watched = self.store.sources().await?.into_iter().filter(|record| record.is_watched);
        watched.map(|record| Ok((record.address.clone(), record.source()?))).collect()
    }

    async fn import_change(&self, address: &str, seen: &mut LastImport) -> Result<()> {
        let request = ImportRequest::Update(vec![address.to_owned()]);
        let lines = match self.mirrored {
            Some(_) => self.refresh_mirror().await?.new_problems.iter().map(Problem::to_string).collect(),
            None => {
                let report = self.read_and_commit(&request, &ImportOptions::default(), true, &|_| {}).await?;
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
pub(super) fn fingerprint(source: &Source) -> u64 {
    let of = |found: Discovery| {
        let mut hasher = DefaultHasher::new();
        (found.fingerprint(), workflow_times(Path::new(&found.root)), found.problems).hash(&mut hasher);
        hasher.finish()
    };
    source.discover(&Network::default()).map_or(0, of)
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
        let mut seen = LastImport::default();

        let counted = "skills: 9 problems with the files; `skilltree update` lists them";
        assert_eq!(seen.news("skills", problems(9)), [counted]);
        assert_eq!(seen.news("skills", problems(9)), [""; 0]);
        assert_eq!(seen.news("skills", problems(10)), ["skills: note 9"]);
    }
}
