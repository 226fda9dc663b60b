//! Keeps the word index in step with the store.
//!
//! The index is derived. Whoever holds its lock saves it with the last change that it covers; every process opens
//! that file and applies the few later changes in memory. No request waits for the lock.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use skilltree_model::{Error, ImportProgress, ProgressStage, Result};
use skilltree_router::{Checking, Document, Stamp, WordIndex};
use tokio::sync::RwLock;

use super::catalog::Catalog;
use super::store::{SkillKey, SkillText, Store};
use crate::file_lock::FileLock;
use crate::threads::blocking;

const SKILLS_PER_BATCH: usize = 128;
/// After this, the importer may have been suspended, so each process indexes the import for itself.
const LONGEST_TRAILING: Duration = Duration::from_secs(20);

const PAUSE_FOR_IMPORT: Duration = Duration::from_millis(50);

pub struct Index {
    store: Arc<Store>,
    library: String,
    file: PathBuf,
    lock_file: PathBuf,
    import_lock_file: PathBuf,
    /// The change at which the loaded index has stayed behind an import, and since when.
    trailing: Mutex<Option<(i64, Instant)>>,
    loaded: RwLock<Loaded>,
}

/// An importer's turn at saving the index, and its sign to other processes that it has not finished.
pub struct ImportLock(Option<[FileLock; 2]>);

#[derive(Default)]
struct Loaded {
    words: WordIndex,
    change: i64,
}

impl Index {
    pub fn new(store: Arc<Store>, data_dir: &Path, library: &str) -> Self {
        Self {
            store,
            library: library.to_owned(),
            file: Self::file_in(data_dir),
            lock_file: data_dir.join("index.lock"),
            import_lock_file: data_dir.join("index-import.lock"),
            trailing: Mutex::default(),
            loaded: RwLock::default(),
        }
    }

    pub fn file_in(data_dir: &Path) -> PathBuf {
        data_dir.join("words.index")
    }

    /// Asks the index, once it covers the catalog.
    ///
    /// While an importer indexes many skills, the answer lacks those, so that no agent waits for them.
    pub async fn ask<T>(&self, catalog: &Catalog, question: impl Fn(&WordIndex) -> T) -> Result<T> {
        let needed = self.change_before_import(catalog).await?.unwrap_or(catalog.change);
        let answer = |loaded: &Loaded| {
            let answer = (loaded.change >= needed).then(|| question(&loaded.words));
            // Damage to the file shows only when that part is read.
            answer.filter(|_| !loaded.words.is_damaged())
        };
        if let Some(answer) = answer(&*self.loaded.read().await) {
            return Ok(answer);
        }
        // The second round is for damage that the first one finds.
        for _ in 0..2 {
            let mut loaded = self.loaded.write().await;
            if loaded.change < needed || loaded.words.is_damaged() {
                // If this request is cancelled half way, the next one starts from the saved file.
                let outdated = std::mem::take(&mut *loaded);
                *loaded = match outdated.words.is_damaged() {
                    true => self.catch_up(Loaded::default(), Checking::AtOnce).await?,
                    false => self.catch_up(outdated, Checking::WhenRead).await?,
                };
            }
            if let Some(answer) = answer(&loaded.downgrade()) {
                return Ok(answer);
            }
        }
        Err(Error::file(&self.file, "it is damaged, and will be rebuilt"))
    }

    /// Does what the first question would wait for. It needs no catalog, so that both can be loaded at once.
    pub async fn load(&self) -> Result<()> {
        let mut loaded = self.loaded.write().await;
        if loaded.change == 0 {
            *loaded = self.catch_up(Loaded::default(), Checking::WhenRead).await?;
        }
        Ok(())
    }

    /// An index of the caller's own, in which a change can be tried.
    pub async fn copy(&self) -> Result<WordIndex> {
        Ok(self.catch_up(Loaded::default(), Checking::AtOnce).await?.words)
    }

    /// Whether so many changes are worth saving the index for, rather than being applied by every process.
    pub fn is_worth_saving(changed: usize, skills: usize) -> bool {
        changed > (skills / 256).max(16)
    }

    /// Waits until [`Self::ask`] answers for every skill, for results that are kept until the next change.
    pub async fn wait_for_import(&self, catalog: &Catalog) -> Result<()> {
        while self.change_before_import(catalog).await?.is_some() {
            tokio::time::sleep(PAUSE_FOR_IMPORT).await;
        }
        Ok(())
    }

    /// The change that the loaded index covers, if a large import after it is being indexed at this moment.
    async fn change_before_import(&self, catalog: &Catalog) -> Result<Option<i64>> {
        let covered = self.loaded.read().await.change;
        if covered == 0
            || covered >= catalog.change
            || !FileLock::is_held(&self.import_lock_file)
            || !Self::is_worth_saving(self.store.count_texts_changed_since(covered).await?, catalog.len())
        {
            return Ok(None);
        }
        let mut trailing = self.trailing.lock().unwrap_or_else(PoisonError::into_inner);
        trailing.take_if(|(change, _)| *change != covered);
        Ok((trailing.get_or_insert((covered, Instant::now())).1.elapsed() < LONGEST_TRAILING).then_some(covered))
    }

    /// An importer asks in the middle of its write, so it does not wait. Without the lock, it saves nothing.
    pub async fn lock(&self) -> Result<ImportLock> {
        let Some(turn) = FileLock::try_acquire(&self.lock_file)? else { return Ok(ImportLock(None)) };
        Ok(ImportLock(Some([FileLock::acquire(self.import_lock_file.clone()).await?, turn])))
    }

    /// Brings the saved file up to date, while requests go on using what is loaded.
    pub async fn save(&self, lock: ImportLock, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<()> {
        let Some([_sign, turn]) = lock.0 else { return Ok(()) };
        self.saved_up_to_date(turn, progress).await.map(drop)
    }

    /// Deletes the saved file and builds it anew, so that no word of an earlier revision stays in it.
    pub async fn rebuild(&self) -> Result<()> {
        let lock = FileLock::acquire(self.lock_file.clone()).await?;
        self.delete()?;
        self.saved_up_to_date(lock, &|_| {}).await.map(drop)
    }

    /// Saves the index anew unless it is later than a purge. A save leaves out the words of earlier revisions.
    pub async fn save_after(&self, purge: i64) -> Result<()> {
        let lock = FileLock::acquire(self.lock_file.clone()).await?;
        if self.open(Checking::AtOnce).await?.0.is_none_or(|saved| saved.change < purge) {
            self.saved_up_to_date(lock, &|_| {}).await?;
        }
        Ok(())
    }

    fn delete(&self) -> Result<()> {
        // The second is what a save that was killed leaves behind.
        for file in [self.file.clone(), self.file.with_added_extension("tmp")].iter().filter(|file| file.exists()) {
            std::fs::remove_file(file).map_err(|cause| Error::file(file, cause))?;
        }
        Ok(())
    }

    async fn catch_up(&self, mut loaded: Loaded, checking: Checking) -> Result<Loaded> {
        let (saved, change) = self.open(checking).await?;
        if let Some(saved) = saved.filter(|saved| saved.change > loaded.change) {
            loaded = saved;
        }
        let changed = self.store.texts_changed_since(loaded.change).await?;
        // The purge may have been made on another server, which cannot reach this file.
        let must_save = Self::is_worth_saving(loaded.words.unsaved() + changed.len(), loaded.words.saved())
            || self.store.last_purge_since(loaded.change).await?.is_some();
        if must_save && let Ok(Some(lock)) = FileLock::try_acquire(&self.lock_file) {
            return self.saved_up_to_date(lock, &|_| {}).await;
        }
        Ok(Loaded { words: reindex(loaded.words, &self.store, &changed, &|_| {}).await?, change })
    }

    async fn saved_up_to_date(&self, _lock: FileLock, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<Loaded> {
        let (saved, change) = self.open(Checking::AtOnce).await?;
        let saved = saved.unwrap_or_default();
        let changed = self.store.texts_changed_since(saved.change).await?;
        let mut words = reindex(saved.words, &self.store, &changed, progress).await?;
        let is_tainted = self.store.last_purge_since(saved.change).await?.is_some();
        if is_tainted || !changed.is_empty() {
            let (file, stamp) = (self.file.clone(), Stamp { library: self.library.clone(), change: change as u64 });
            words = blocking(move || {
                // The index is whole in memory, so a full disk costs only the next start's time.
                if let Err(cause) = words.save(&file, &stamp) {
                    tracing::warn!("cannot save the search index to {}: {cause}", file.display());
                    if is_tainted {
                        std::fs::remove_file(&file).ok();
                    }
                }
                words
            })
            .await;
        }
        Ok(Loaded { words, change })
    }

    /// The saved index, if it is sound and belongs to this library's past, and the library's last change.
    async fn open(&self, checking: Checking) -> Result<(Option<Loaded>, i64)> {
        let file = self.file.clone();
        let opened = blocking(move || WordIndex::open(&file, checking)).await;
        let last_change = self.store.last_change().await?;
        let saved = opened.filter(|(_, stamp)| stamp.library == self.library && stamp.change as i64 <= last_change);
        Ok((saved.map(|(words, stamp)| Loaded { words, change: stamp.change as i64 }), last_change))
    }
}

/// Indexes one batch of skills while the next is read.
async fn reindex(
    mut words: WordIndex,
    store: &Store,
    keys: &[SkillKey],
    progress: &(dyn Fn(ImportProgress) + Sync),
) -> Result<WordIndex> {
    let mut batches = keys.chunks(SKILLS_PER_BATCH);
    let mut batch = batches.next();
    let mut texts = read(store, batch).await?;
    let mut done = 0;
    while let Some(keys_of_batch) = batch.map(<[SkillKey]>::to_vec) {
        done += keys_of_batch.len();
        batch = batches.next();
        let (indexed, next) =
            tokio::join!(blocking(move || replace(words, &keys_of_batch, &texts)), read(store, batch));
        (words, texts) = (indexed, next?);
        progress(ImportProgress { stage: ProgressStage::Indexing, done, total: keys.len() });
    }
    Ok(words)
}

async fn read(store: &Store, batch: Option<&[SkillKey]>) -> Result<Vec<SkillText>> {
    Ok(match batch {
        Some(keys) => store.texts(keys).await?,
        None => Vec::new(),
    })
}

/// Indexes the texts, and removes the skills that have none because they are no longer active.
fn replace(mut words: WordIndex, keys: &[SkillKey], texts: &[SkillText]) -> WordIndex {
    for key in keys.iter().filter(|key| texts.iter().all(|text| text.key != **key)) {
        words.remove(key.0 as u64);
    }
    words.upsert(&texts.iter().map(document).collect::<Vec<_>>());
    words
}

pub fn document(text: &SkillText) -> Document<'_> {
    Document {
        key: text.key.0 as u64,
        name: &text.name,
        description: &text.description,
        notes: &text.hints,
        body: skilltree_bundle::split_frontmatter(&text.instructions).1,
    }
}
