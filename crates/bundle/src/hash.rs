//! The hashes that identify files and revisions.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use sha2::{Digest, Sha256};
use skilltree_model::{ContentHash, Error, FileInfo, RevisionId};

/// The SHA-256 of a file's bytes.
pub fn hash_bytes(bytes: &[u8]) -> ContentHash {
    from_digest(&Sha256::digest(bytes))
}

pub(crate) fn hash_file(path: &Path) -> io::Result<ContentHash> {
    let (mut file, mut hasher) = (BufReader::with_capacity(64 << 10, File::open(path)?), Hasher::default());
    while !file.fill_buf()?.is_empty() {
        hasher.update(file.buffer());
        file.consume(file.buffer().len());
    }
    Ok(hasher.finish())
}

/// Hashes a file that arrives in pieces.
#[derive(Clone, Debug, Default)]
pub struct Hasher(Sha256);

impl Hasher {
    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub fn finish(self) -> ContentHash {
        from_digest(&self.0.finalize())
    }
}

/// The SHA-256 of a skill's manifest, in whatever order its files are given.
///
/// The manifest is UTF-8 text with one line for each file, in the byte order of the paths:
///
/// ```text
/// <SHA-256 in lowercase hexadecimal> <x if executable, else -> <path>\n
/// ```
///
/// The first two fields have fixed widths and a path holds no line break, so no two skills share a manifest.
/// Libraries store these ids: the format must never change.
pub fn revision_id(files: &[FileInfo]) -> RevisionId {
    let mut sorted: Vec<&FileInfo> = files.iter().collect();
    sorted.sort_by_key(|file| &file.path);
    let mut manifest = Sha256::new();
    for file in sorted {
        manifest.update(file.sha256.as_str());
        manifest.update(if file.executable { " x " } else { " - " });
        manifest.update(file.path.as_str());
        manifest.update("\n");
    }
    from_digest(&manifest.finalize())
}

fn from_digest<T: TryFrom<String, Error = Error>>(digest: &[u8]) -> T {
    hex::encode(digest).try_into().expect("a SHA-256 is 64 hexadecimal digits")
}
