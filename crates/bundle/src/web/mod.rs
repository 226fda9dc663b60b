//! Skills at a web address: an archive, one `SKILL.md`, or a discovery index.

mod index;
mod tarball;

use std::fmt;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use skilltree_model::{Error, Result, file_name, limits};
use url::Url;

use crate::archive::without_clutter;
use crate::discovery::Discovery;
use crate::git::{Scratch, without_credentials};
use crate::hash::hash_file;
use crate::member::{Content, Member, members};
use crate::network::Network;
use crate::paths::is_instructions;
use crate::problem::mebibytes;
use crate::search::{search_archive, search_members};

const ARCHIVES: &[&str] = &[".zip", ".skill", ".tar.gz", ".tgz"];
const GZIP: &[u8] = b"\x1f\x8b";

/// It displays without credentials.
#[derive(Clone)]
pub struct WebAddress {
    url: Url,
    /// The SHA-256 that the download must have.
    digest: Option<String>,
}

impl WebAddress {
    /// Any http or https address. One that names no file stands for the discovery index below it.
    pub fn parse(text: &str) -> Result<Self> {
        let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let cause = || format!("`{}` is not a web address", without_credentials(text));
        let mut url = url.ok_or_else(|| Error::invalid(cause(), "give an http or https URL"))?;
        url.set_fragment(None);
        Ok(Self { url, digest: None })
    }

    pub(crate) fn with_digest(self, digest: Option<&str>) -> Self {
        Self { digest: digest.map(str::to_owned), ..self }
    }

    /// Whether its path alone shows that it is no repository.
    pub(crate) fn names_a_file(&self) -> bool {
        self.is_archive() || is_instructions(self.file()) || self.url.path().contains(index::WELL_KNOWN)
    }

    pub(crate) fn is_release_asset(&self) -> bool {
        self.is_archive() && self.url.path().contains("/releases/download/")
    }

    fn file(&self) -> &str {
        file_name(self.url.path())
    }

    fn is_archive(&self) -> bool {
        ARCHIVES.iter().any(|end| self.file().to_lowercase().ends_with(end))
    }
}

impl fmt::Display for WebAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(without_credentials(self.url.as_str()).trim_end_matches('/'))
    }
}

impl fmt::Debug for WebAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

pub(crate) fn discover(address: &WebAddress, network: &Network) -> Result<Discovery> {
    let scratch = Arc::new(Scratch::new().map_err(|cause| Error::file(&std::env::temp_dir(), cause))?);
    let downloads = Downloads { network, scratch: &scratch, files: 0.into(), bytes: 0.into() };
    let (shown, digest) = (address.to_string(), address.digest.as_deref());
    let mut found = Discovery::of(shown.clone());
    if address.is_archive() || digest.is_some() {
        search_archive(downloads.archive(&address.url, digest)?, &shown, &mut found);
    } else if is_instructions(address.file()) {
        let folder = address.url.path_segments().and_then(|parts| parts.rev().nth(1)).unwrap_or("skill");
        search_members(vec![downloads.file(&address.url, "SKILL.md", None)?], &shown, folder, &mut found);
    } else {
        search_members(index::members(&address.url, &downloads, &mut found)?, &shown, "skill", &mut found);
    }
    found.scratch.push(scratch);
    Ok(found.finished())
}

/// The files of one source, which together stay within the limits of one archive.
struct Downloads<'a> {
    network: &'a Network,
    scratch: &'a Scratch,
    files: AtomicUsize,
    bytes: AtomicU64,
}

impl Downloads<'_> {
    fn file(&self, url: &Url, name: &str, digest: Option<&str>) -> Result<Member> {
        let (path, bytes) = self.checked(url, digest)?;
        Ok(Member { name: name.to_owned(), bytes, executable: false, content: Ok(Content::Disk(path)) })
    }

    fn archive(&self, url: &Url, digest: Option<&str>) -> Result<Vec<Member>> {
        let ((path, _), shown) = (self.checked(url, digest)?, without_credentials(url.as_str()));
        let start = Content::Disk(path.clone()).read_up_to(2).map_err(|cause| Error::file(&path, cause))?;
        // An index gives both kinds of archive the same type.
        without_clutter(if start == GZIP { tarball::members(&path, &shown, self)? } else { members(&path, &shown)? })
    }

    fn checked(&self, url: &Url, digest: Option<&str>) -> Result<(PathBuf, u64)> {
        let shown = without_credentials(url.as_str());
        let body = self.network.get(url)?;
        let body = body.ok_or_else(|| Error::not_found(format!("file at {shown}"), "check the address"))?;
        let (path, bytes) = self.save(body, &shown)?;
        let Some(digest) = digest.map(|digest| digest.trim_start_matches("sha256:")) else { return Ok((path, bytes)) };
        match hash_file(&path).map_err(|cause| Error::file(&path, cause))?.as_str().eq_ignore_ascii_case(digest) {
            true => Ok((path, bytes)),
            false => Err(Error::invalid(format!("{shown} does not have the listed digest"), "tell its publisher")),
        }
    }

    /// The file is named by a number, so that no name from the source reaches the disk.
    fn save(&self, body: impl Read, shown: &str) -> Result<(PathBuf, u64)> {
        let number = self.files.fetch_add(1, Ordering::Relaxed);
        if number >= limits::ARCHIVE_ENTRIES {
            return Err(Error::too_large(shown, skilltree_model::count_of(limits::ARCHIVE_ENTRIES, "file")));
        }
        let path = self.scratch.path().join(number.to_string());
        let left = limits::ARCHIVE_BYTES.saturating_sub(self.bytes.load(Ordering::Relaxed));
        let mut file = std::fs::File::create(&path).map_err(|cause| Error::file(&path, cause))?;
        let bytes = std::io::copy(&mut body.take(left + 1), &mut file)
            .map_err(|cause| Error::invalid(format!("{shown} did not arrive whole: {cause}"), "try again"))?;
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
        if bytes > left { Err(Error::too_large(shown, mebibytes(limits::ARCHIVE_BYTES))) } else { Ok((path, bytes)) }
    }
}
