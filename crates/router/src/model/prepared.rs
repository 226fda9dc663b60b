//! The model as it is run: with the adapter merged, in one file that every process maps and so shares.
//!
//! The file has the weights, the graph and the vocabulary, then the lengths of the first two, and a checksum.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use memmap2::Mmap;

use super::tokenizer::Tokenizer;
use super::{ModelError, adapter, files, onnx};
use crate::Vector;
use crate::disk::{Replacement, checked, checksum};

/// What the graph calls its weights.
pub const WEIGHTS_NAME: &str = "weights.data";
const FORMAT: u32 = 1;

/// It lasts as long as the process, since the runtime borrows the weights only on those terms.
#[derive(Clone, Copy)]
pub struct Prepared {
    pub weights: &'static [u8],
    pub graph: &'static [u8],
    pub vocabulary: &'static str,
}

impl Prepared {
    /// From the published files, after checking their SHA-256. Nothing is written.
    pub fn in_memory(folder: &Path) -> Result<Self, ModelError> {
        Self::from_bytes(prepare(folder)?)
    }

    /// From the prepared file in `folder`, which is made anew if it is missing or damaged.
    pub fn shared(folder: &Path) -> Result<Self, ModelError> {
        if let Some(prepared) = Self::mapped(folder) {
            return Ok(prepared);
        }
        let bytes = prepare(folder)?;
        // The disk may be full, or another process may be writing the file.
        save(folder, &bytes).ok().and_then(|()| Self::mapped(folder)).map_or_else(|| Self::from_bytes(bytes), Ok)
    }

    fn mapped(folder: &Path) -> Option<Self> {
        let file = File::open(path_in(folder)).ok()?;
        // SAFETY: the file is never changed once it has its name. It is only replaced, by renaming another over it.
        #[expect(unsafe_code, reason = "processes share memory only through a mapping")]
        let mapping = unsafe { Mmap::map(&file) }.ok()?;
        Self::from_bytes(mapping).ok()
    }

    fn from_bytes(bytes: impl Deref<Target = [u8]> + 'static) -> Result<Self, ModelError> {
        let parts = || {
            let length = checked(&bytes)?.len();
            let bytes: &'static [u8] = Box::leak(Box::new(bytes));
            let (rest, graph_length) = bytes[..length].split_last_chunk()?;
            let (rest, weights_length) = rest.split_last_chunk()?;
            let (weights, rest) = rest.split_at_checked(u32::from_le_bytes(*weights_length) as usize)?;
            let (graph, vocabulary) = rest.split_at_checked(u32::from_le_bytes(*graph_length) as usize)?;
            Some(Self { weights, graph, vocabulary: str::from_utf8(vocabulary).ok()? })
        };
        parts().ok_or_else(|| ModelError::run("its prepared form is damaged"))
    }
}

fn path_in(folder: &Path) -> PathBuf {
    folder.join(format!("prepared-{FORMAT}-{}.bin", Vector::ENCODER))
}

fn prepare(folder: &Path) -> Result<Vec<u8>, ModelError> {
    let (path, json) = files::TOKENIZER.read(folder)?;
    let vocabulary = Tokenizer::vocabulary(&json).map_err(|cause| ModelError::file(&path, cause))?;
    let (_, mut model) = files::WEIGHTS.read(folder)?;
    let parts = adapter::merge(&mut model).and_then(|()| onnx::split(&model, WEIGHTS_NAME));
    let (graph, mut bytes) = parts.ok_or_else(|| ModelError::run("the adapter does not fit it"))?;
    let lengths = [bytes.len(), graph.len()].map(|length| (length as u32).to_le_bytes());
    bytes.extend([&graph, vocabulary.as_bytes(), lengths.as_flattened()].concat());
    bytes.extend(checksum(&bytes));
    Ok(bytes)
}

fn save(folder: &Path, bytes: &[u8]) -> io::Result<()> {
    let lock = File::options().write(true).create(true).truncate(false).open(folder.join("prepared.lock"))?;
    lock.try_lock()?;
    let (replacement, mut file) = Replacement::begin(&path_in(folder))?;
    file.write_all(bytes)?;
    replacement.commit()
}
