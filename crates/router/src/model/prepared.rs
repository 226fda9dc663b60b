//! The model as it is run: with the adapter merged, in one file that every process maps and so shares.
//!
//! The file has the weights and the vocabulary in the safetensors format, and then a checksum.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use bytemuck::{Pod, cast_slice, try_cast_slice};
use memmap2::Mmap;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::tokenizer::Tokenizer;
use super::{ModelError, adapter, files, onnx};
use crate::Vector;
use crate::disk::{CHECKSUM_BYTES, Replacement, checksum, file_checksum};

const FORMAT: u32 = 2;
/// Preparing takes a fraction of this, so a process that holds the lock for longer has probably been suspended.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(10);

/// Its bytes last as long as the process.
pub struct Prepared(SafeTensors<'static>);

impl Prepared {
    /// From the published files, after checking their SHA-256. Nothing is written.
    pub fn in_memory(folder: &Path) -> Result<Self, ModelError> {
        Self::from_bytes(prepare(folder)?)
    }

    /// From the prepared file in `cache`, which is made anew from the files in `folder` if it is missing or damaged.
    pub fn shared(folder: &Path, cache: &Path) -> Result<Self, ModelError> {
        // The user should hear if a folder that they named has lost its model, or was given another.
        let existing = || (folder == cache || is_unchanged(folder, cache)).then(|| Self::mapped(cache))?;
        if let Some(prepared) = existing() {
            return Ok(prepared);
        }
        // Agents often start together. One that did not wait for the file would keep a copy of its own until it ends.
        let Ok(_turn) = wait_for_turn(cache) else { return Self::in_memory(folder) };
        if let Some(prepared) = existing() {
            return Ok(prepared);
        }
        let bytes = prepare(folder)?;
        // The disk may be full.
        save(cache, &bytes).ok().and_then(|()| Self::mapped(cache)).map_or_else(|| Self::from_bytes(bytes), Ok)
    }

    pub fn tensor<T: Pod>(&self, name: &str) -> Option<&'static [T]> {
        try_cast_slice(self.0.tensor(name).ok()?.data()).ok()
    }

    fn mapped(folder: &Path) -> Option<Self> {
        let file = File::open(path_in(folder)).ok()?;
        // SAFETY: the file is never changed once it has its name. It is only replaced, by renaming another over it.
        #[expect(unsafe_code, reason = "processes share memory only through a mapping")]
        let mapping = unsafe { Mmap::map(&file) }.ok()?;
        let (content, expected) = mapping.split_last_chunk()?;
        // Reading the file instead of the mapping keeps the vectors of unused words out of this process's memory.
        (file_checksum(&file, content.len() as u64).ok()? == *expected).then(|| Self::from_bytes(mapping).ok())?
    }

    fn from_bytes(bytes: impl Deref<Target = [u8]> + 'static) -> Result<Self, ModelError> {
        let bytes: &'static [u8] = Box::leak(Box::new(bytes));
        SafeTensors::deserialize(&bytes[..bytes.len() - CHECKSUM_BYTES]).map(Self).map_err(ModelError::run)
    }
}

fn path_in(folder: &Path) -> PathBuf {
    folder.join(format!("prepared-{FORMAT}-{}.bin", Vector::ENCODER))
}

/// Whether `folder` has the model's files, and they were not written since the prepared file in `cache` was.
fn is_unchanged(folder: &Path, cache: &Path) -> bool {
    let Ok(prepared) = path_in(cache).metadata().and_then(|it| it.modified()) else { return false };
    // A date in the future came with the file, from another machine's clock.
    let since = prepared..=SystemTime::now();
    files::FILES.iter().all(|file| {
        let found = file.find(folder).and_then(|path| path.metadata().ok());
        found.is_some_and(|it| it.len() == file.bytes && it.modified().is_ok_and(|written| !since.contains(&written)))
    })
}

fn prepare(folder: &Path) -> Result<Vec<u8>, ModelError> {
    let (path, json) = files::TOKENIZER.read(folder)?;
    let tokenizer = Tokenizer::from_json(&json).map_err(|cause| ModelError::file(&path, cause))?;
    let weights = onnx::weights(&files::WEIGHTS.read(folder)?.1);
    let merged = weights.and_then(|mut weights| adapter::merge(&mut weights).map(|()| weights));
    let weights = merged.ok_or_else(|| ModelError::run("the adapter does not fit it"))?;

    let floats = weights.floats.iter().map(|(name, floats)| (name.as_str(), Dtype::F32, cast_slice(floats)));
    let bytes = weights.bytes.iter().map(|(name, bytes)| (name.as_str(), Dtype::U8, bytes.as_slice()));
    let tensors = floats.chain(bytes).chain(tokenizer.tensors()).map(|(name, kind, bytes)| {
        TensorView::new(kind, vec![bytes.len() * 8 / kind.bitsize()], bytes).map(|tensor| (name, tensor))
    });
    let tensors = tensors.collect::<Result<Vec<_>, _>>();
    let mut bytes = tensors.and_then(|tensors| safetensors::serialize(tensors, None)).map_err(ModelError::run)?;
    bytes.extend(checksum(&bytes));
    Ok(bytes)
}

/// The lock for preparing the model, which is held until the file is dropped.
fn wait_for_turn(cache: &Path) -> io::Result<File> {
    fs::create_dir_all(cache)?;
    let lock = File::options().write(true).create(true).truncate(false).open(cache.join("prepared.lock"))?;
    let deadline = Instant::now() + LONGEST_WAIT;
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => thread::sleep(PAUSE),
            Err(cause) => return Err(cause.into()),
        }
    }
}

fn save(cache: &Path, bytes: &[u8]) -> io::Result<()> {
    let (replacement, mut file) = Replacement::begin(&path_in(cache))?;
    file.write_all(bytes)?;
    replacement.commit()
}
