//! A skill that has been read and hashed.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use skilltree_model::{BundlePath, ContentHash, Error, FileInfo, Result, RevisionId, SkillId, limits};

use crate::exclusion::{PRIVATE_KEY, is_editor_debris, is_private_key};
use crate::hash::{Hasher, hash_bytes, revision_id};
use crate::header::{CODEX_SETTINGS, Header, ParsedHeader, forbids_implicit_use, parse_header_with};
use crate::listing::{Entry, Listing};
use crate::member::Content;

/// How much of a skill, beside its `SKILL.md`, stays in memory so that storing it need not read it again.
const KEPT_BYTES: u64 = 1024 * 1024;
const CHUNK_BYTES: u64 = 256 * 1024;

/// One skill: what it says about itself, its manifest, and access to its files.
#[derive(Clone)]
pub struct Bundle {
    pub id: SkillId,
    pub header: Header,
    /// The real path of its folder, or `archive.zip!/inner`. The same on every import.
    pub origin: String,
    pub revision: RevisionId,
    /// Sorted by path.
    pub files: Vec<FileInfo>,
    /// Sorted by path.
    contents: Vec<(BundlePath, Content)>,
}

impl Bundle {
    /// A skill from files in memory, each with its executable bit. Whatever an import would report is an error here.
    pub fn from_files(origin: &str, folder_name: &str, files: Vec<(BundlePath, Vec<u8>, bool)>) -> Result<Bundle> {
        let mut listing = Listing::new(origin.to_owned(), folder_name.to_owned());
        for (path, bytes, executable) in files {
            listing.add(path.as_str(), bytes.len() as u64, executable, Content::Memory(bytes.into()))?;
        }
        let bundle = Self::read(&mut listing)?;
        match listing.problems.first() {
            Some(problem) => Err(Error::invalid(format!("{}: {}", problem.path, problem.message), "correct that file")),
            None => Ok(bundle),
        }
    }

    /// The bytes of one of its files. A large file is read from its source again, so check its hash.
    pub fn open(&self, file: &FileInfo) -> io::Result<Box<dyn Read + Send>> {
        let index = self.contents.binary_search_by_key(&&file.path, |(path, _)| path);
        let index = index.map_err(|_| io::Error::new(io::ErrorKind::NotFound, "the skill has no such file"))?;
        // The file may have grown since it was hashed; one more byte is enough to show that.
        Ok(Box::new(self.contents[index].1.open()?.take(file.bytes.saturating_add(1))))
    }

    /// `SKILL.md` as text.
    pub fn instructions(&self) -> Cow<'_, str> {
        let text = self.contents.iter().find_map(|(path, content)| match content {
            Content::Memory(bytes) if path.is_instructions() => crate::decode(bytes).ok(),
            _ => None,
        });
        text.unwrap_or_default()
    }

    /// Reads the listed files, and adds to the listing's problems.
    pub(crate) fn read(listing: &mut Listing) -> Result<Self> {
        listing.entries.sort_by(|a, b| a.path.cmp(&b.path));
        listing.check_collisions()?;
        let (path, text, parsed) = read_instructions(listing)?;
        for repair in &parsed.repairs {
            listing.report(path.as_str(), repair);
        }
        let entries = std::mem::take(&mut listing.entries);

        let (mut files, mut contents) = (Vec::new(), Vec::new());
        let mut room = KEPT_BYTES;
        for entry in entries {
            // Only a file that was chosen by name gets this far.
            if entry.path.as_str().split('/').any(is_editor_debris) {
                listing.leave_out(entry.path.as_str(), "it is an editor's swap, backup or lock file");
                continue;
            }
            let hashed = if entry.path.is_instructions() {
                Some((hash_bytes(&text), Content::Memory(Arc::clone(&text))))
            } else {
                hash_unless_secret(&entry, &mut room).map_err(|cause| unreadable(&entry, cause))?
            };
            let Some((sha256, content)) = hashed else {
                listing.leave_out(entry.path.as_str(), PRIVATE_KEY);
                continue;
            };
            contents.push((entry.path.clone(), content));
            files.push(FileInfo { path: entry.path, bytes: entry.bytes, sha256, executable: entry.executable });
        }
        let (origin, revision) = (listing.origin.clone(), revision_id(&files));
        Ok(Self { id: parsed.id, header: parsed.header, origin, revision, files, contents })
    }
}

impl fmt::Debug for Bundle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Bundle").field("id", &self.id).field("origin", &self.origin).finish_non_exhaustive()
    }
}

/// The path and bytes of a listed skill's `SKILL.md`, and what it says.
pub(crate) fn read_instructions(listing: &Listing) -> Result<(BundlePath, Arc<[u8]>, ParsedHeader)> {
    let entry = listing.entries.iter().find(|entry| entry.path.is_instructions()).ok_or_else(|| {
        Error::invalid("there is no usable SKILL.md", "put a readable SKILL.md in the skill's folder")
    })?;
    let text = read_whole(entry).map_err(|cause| unreadable(entry, cause))?;
    let mut parsed = parse_header_with(&text, &listing.folder_name, &listing.overrides)?;
    if let Some(settings) = listing.entries.iter().find(|entry| entry.path.as_str() == CODEX_SETTINGS) {
        let bytes =
            settings.content.read_up_to(limits::FRONTMATTER_BYTES).map_err(|cause| unreadable(settings, cause))?;
        parsed.header.model_may_invoke &= !forbids_implicit_use(&bytes);
    }
    Ok((entry.path.clone(), text, parsed))
}

/// A file's hash and where to get its bytes again, or nothing for a private key.
fn hash_unless_secret(entry: &Entry, room: &mut u64) -> io::Result<Option<(ContentHash, Content)>> {
    let is_key = |start: &[u8]| is_private_key(entry.path.as_str(), start);
    if entry.bytes <= *room {
        *room -= entry.bytes;
        let bytes = read_whole(entry)?;
        return Ok((!is_key(&bytes)).then(|| (hash_bytes(&bytes), Content::Memory(bytes))));
    }
    let mut reader = open_bounded(entry)?;
    let mut chunk = Vec::with_capacity(CHUNK_BYTES.min(entry.bytes + 1) as usize);
    let (mut hasher, mut length) = (Hasher::default(), 0);
    while reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? > 0 {
        if length == 0 && is_key(&chunk) {
            return Ok(None);
        }
        hasher.update(&chunk);
        length += chunk.len();
        chunk.clear();
    }
    check_length(entry, length)?;
    Ok(Some((hasher.finish(), entry.content.clone())))
}

fn read_whole(entry: &Entry) -> io::Result<Arc<[u8]>> {
    let mut bytes = Vec::with_capacity(entry.bytes as usize + 1);
    open_bounded(entry)?.read_to_end(&mut bytes)?;
    check_length(entry, bytes.len())?;
    Ok(bytes.into())
}

/// The limits were checked against the listed size, so reading stops as soon as that proves false.
fn open_bounded(entry: &Entry) -> io::Result<impl Read> {
    Ok(entry.content.open()?.take(entry.bytes + 1))
}

fn check_length(entry: &Entry, length: usize) -> io::Result<()> {
    if length as u64 == entry.bytes { Ok(()) } else { Err(io::Error::other("its size is not the one listed for it")) }
}

fn unreadable(entry: &Entry, cause: io::Error) -> Error {
    Error::file(Path::new(entry.path.as_str()), cause)
}
