//! Files, stored once per content in chunks.

mod reliance;
mod sweep;

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;

use skilltree_bundle::{Bundle, Hasher, hash_bytes};
use skilltree_model::{ContentHash, Error, FileInfo};

pub use self::reliance::Reliance;
use super::rows::{self, Value};
use super::{Reader, Result, Store};

/// sqlx cannot stream a value, so no value is larger than this.
const CHUNK_BYTES: u64 = 1 << 20;
/// How much of a file is in memory at a time while it is written to a folder.
const PIECE_BYTES: u64 = 4 << 20;
/// SQLite has one writer, and every route writes an event, so no transaction may be long.
const BYTES_PER_TRANSACTION: usize = 2 << 20;

/// Stores revisions in short transactions. Nobody sees one until a [`super::Write`] points a skill at it.
pub struct Staging<'store> {
    store: &'store Store,
    /// Sorted, so that two importers lock PostgreSQL's rows in the same order.
    chunks: BTreeMap<ContentHash, Vec<u8>>,
    parts: BTreeMap<(ContentHash, i64), ContentHash>,
    revisions: BTreeMap<String, [Value; 7]>,
    bytes: usize,
}

impl<'store> Staging<'store> {
    pub fn new(store: &'store Store) -> Self {
        Self { store, chunks: BTreeMap::new(), parts: BTreeMap::new(), revisions: BTreeMap::new(), bytes: 0 }
    }

    /// Stages a skill's files. The inner error says that one could not be read as it was when it was hashed.
    pub async fn add(&mut self, bundle: &Bundle) -> Result<std::io::Result<()>> {
        self.add_files(bundle, &bundle.files).await
    }

    /// The same, where all but these `files` are stored already.
    pub async fn add_files(&mut self, bundle: &Bundle, files: &[FileInfo]) -> Result<std::io::Result<()>> {
        for file in files {
            if let Err(cause) = self.add_file(bundle, file).await? {
                return Ok(Err(std::io::Error::other(format!("{}: {cause}", file.path))));
            }
        }
        self.revisions.insert(bundle.revision.to_string(), super::revisions::row(bundle)?);
        Ok(Ok(()))
    }

    async fn add_file(&mut self, bundle: &Bundle, file: &FileInfo) -> Result<std::io::Result<()>> {
        let mut reader = match bundle.open(file) {
            Ok(reader) => reader,
            Err(cause) => return Ok(Err(cause)),
        };
        let mut whole = Hasher::default();
        let mut hashes = Vec::new();
        for _ in 0..file.bytes.div_ceil(CHUNK_BYTES) {
            let mut chunk = Vec::with_capacity(file.bytes.min(CHUNK_BYTES) as usize);
            if let Err(cause) = reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk) {
                return Ok(Err(cause));
            }
            whole.update(&chunk);
            let hash = hash_bytes(&chunk);
            hashes.push(hash.clone());
            self.bytes += chunk.len();
            self.chunks.insert(hash, chunk);
            if self.bytes >= BYTES_PER_TRANSACTION {
                self.flush().await?;
            }
        }
        if whole.finish() != file.sha256 {
            return Ok(Err(std::io::Error::other("it changed while it was being read")));
        }
        if hashes.len() > 1 {
            self.parts.extend((0..).zip(hashes).map(|(part, chunk)| ((file.sha256.clone(), part), chunk)));
        }
        Ok(Ok(()))
    }

    pub async fn flush(&mut self) -> Result<()> {
        if self.chunks.is_empty() && self.revisions.is_empty() {
            return Ok(());
        }
        let Self { store, chunks, parts, revisions, .. } = std::mem::replace(self, Self::new(self.store));
        let chunks = chunks.into_iter().map(|(hash, bytes)| [Value::text(hash), Value::Bytes(bytes)]).collect();
        let part = |((file, part), chunk)| [Value::text(file), Value::integer(part), Value::text(chunk)];
        let parts = parts.into_iter().map(part).collect();
        let revisions = revisions.into_values().collect();

        const KEEP: &str = "ON CONFLICT DO NOTHING";
        let mut transaction = store.begin(&store.writer).await?;
        sweep::note_use(&mut transaction).await?;
        rows::insert(&mut transaction, "chunks (hash, bytes)", KEEP, chunks).await?;
        rows::insert(&mut transaction, "file_parts (file, part, chunk)", KEEP, parts).await?;
        rows::insert(&mut transaction, super::revisions::TARGET, KEEP, revisions).await?;
        Ok(transaction.commit().await?)
    }
}

impl Reader {
    /// As [`Self::read_piece`], but without a query if the file is these instructions, which were read already.
    pub async fn read_piece_given(&self, instructions: &str, file: &FileInfo, offset: u64) -> Result<Vec<u8>> {
        match offset == 0
            && file.bytes == instructions.len() as u64
            && file.sha256 == hash_bytes(instructions.as_bytes())
        {
            true => Ok(instructions.as_bytes().to_vec()),
            false => self.read_piece(file, offset).await,
        }
    }

    /// The next bytes of a file that is being written to a folder.
    pub async fn read_piece(&self, file: &FileInfo, offset: u64) -> Result<Vec<u8>> {
        self.read_file(file, offset..offset + PIECE_BYTES).await
    }

    /// The bytes of a file that lie in `range`. Only the chunks that hold them are read.
    pub async fn read_file(&self, file: &FileInfo, range: Range<u64>) -> Result<Vec<u8>> {
        let (start, end) = (range.start, range.end.min(file.bytes));
        if start >= end {
            return Ok(Vec::new());
        }
        let first = start / CHUNK_BYTES;
        let chunks: Vec<Vec<u8>> = if file.bytes <= CHUNK_BYTES {
            let query = sqlx::query_scalar("SELECT bytes FROM chunks WHERE hash = $1").bind(file.sha256.as_str());
            Vec::from_iter(query.fetch_optional(&self.pool).await?)
        } else {
            sqlx::query_scalar(
                "SELECT bytes FROM file_parts JOIN chunks ON hash = chunk
                 WHERE file = $1 AND part BETWEEN $2 AND $3 ORDER BY part",
            )
            .bind(file.sha256.as_str())
            .bind(first as i64)
            .bind(((end - 1) / CHUNK_BYTES) as i64)
            .fetch_all(&self.pool)
            .await?
        };
        let skipped = first * CHUNK_BYTES;
        let bytes = chunks.concat();
        let wanted = bytes.get((start - skipped) as usize..(end - skipped) as usize);
        Ok(wanted.ok_or_else(|| Error::database(format!("part of {} is missing", file.path)))?.to_vec())
    }
}
