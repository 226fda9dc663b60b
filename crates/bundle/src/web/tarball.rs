//! The files in a `.tar.gz`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::GzDecoder;
use skilltree_model::{Error, Result, count_of, limits};

use super::Downloads;
use crate::member::{Content, LINK, Member};

pub(super) fn members(path: &Path, shown: &str, downloads: &Downloads<'_>) -> Result<Vec<Member>> {
    let damaged = |_: io::Error| Error::invalid(format!("{shown} is not a whole tar archive"), "pack it again");
    let file = File::open(path).map_err(|cause| Error::file(path, cause))?;
    // Long names and entries that are passed over are unpacked too.
    let mut archive = tar::Archive::new(GzDecoder::new(file).take(limits::ARCHIVE_BYTES + 1));
    let mut members = Vec::new();
    for entry in archive.entries().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        let (kind, mode) = (entry.header().entry_type(), entry.header().mode().unwrap_or(0));
        let name = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/").trim_start_matches("./").to_owned();
        if members.len() >= limits::ARCHIVE_ENTRIES {
            return Err(Error::too_large("the archive", count_of(limits::ARCHIVE_ENTRIES, "entry")));
        }
        if kind.is_file() {
            let (path, bytes) = downloads.save(entry, shown)?;
            members.push(Member { name, bytes, executable: mode & 0o100 != 0, content: Ok(Content::Disk(path)) });
        } else if kind.is_symlink() || kind.is_hard_link() {
            members.push(Member { name, bytes: 0, executable: false, content: Err(LINK) });
        }
    }
    Ok(members)
}
