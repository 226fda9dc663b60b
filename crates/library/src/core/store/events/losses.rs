//! Counts the events that could not be recorded, until some process can say so in the activity.
//!
//! The count is the length of a file with nothing written in it, which takes no room on a full disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use skilltree_model::Error;

use crate::file_lock::private_file;

pub struct Losses {
    file: PathBuf,
    has_warned: AtomicBool,
}

/// Events that count as lost if this is dropped, as it is when a write fails or the process ends first.
pub struct Unsaved {
    pub count: usize,
    losses: Arc<Losses>,
}

impl Losses {
    pub fn new(data_dir: &Path) -> Self {
        Self { file: data_dir.join("unrecorded-events"), has_warned: AtomicBool::new(false) }
    }

    pub fn count(&self) -> usize {
        self.file.metadata().map_or(0, |file| file.len() as usize)
    }

    pub fn watch(self: &Arc<Self>) -> Unsaved {
        Unsaved { count: 1, losses: self.clone() }
    }

    /// Takes over the events that were lost so far.
    pub fn take(self: &Arc<Self>) -> Option<Unsaved> {
        let count = self.count();
        (count > 0 && self.set_count(0).is_ok()).then(|| Unsaved { count, losses: self.clone() })
    }

    /// Logs the first failure of each series.
    pub fn note_outcome(&self, failure: Option<&Error>) {
        match failure {
            Some(error) => self.warn(&error.with_hint()),
            None => self.has_warned.store(false, Ordering::Relaxed),
        }
    }

    fn warn(&self, cause: &str) {
        if !self.has_warned.swap(true, Ordering::Relaxed) {
            tracing::warn!("activity is not being recorded: {cause}");
        }
    }

    fn set_count(&self, count: usize) -> std::io::Result<()> {
        private_file(&self.file)?.set_len(count as u64)
    }
}

impl Unsaved {
    pub fn saved(mut self) {
        self.count = 0;
    }
}

impl Drop for Unsaved {
    fn drop(&mut self) {
        if self.count > 0 {
            self.losses.warn("another process holds the database's lock");
            // If not even this can be written, the log has said it.
            self.losses.set_count(self.losses.count() + self.count).ok();
        }
    }
}
