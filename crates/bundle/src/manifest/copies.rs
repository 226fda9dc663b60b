//! Which of the copies that a manifest's entry names is imported.

use std::path::{Path, PathBuf};

use skilltree_model::{BundlePath, Error, Provenance, Result, limits};

use super::format::{Entry, Folders, bundle_path};
use crate::archive::{ArchivedSkill, without_clutter};
use crate::folder::lone_file;
use crate::header::parse_header;
use crate::manifest_skill::{Chosen, CopySource};
use crate::member::members;
use crate::paths::{is_within, normalize};
use crate::problem::problem;
use crate::version::compare_versions;

struct UsableCopy {
    folder: PathBuf,
    entry_file: BundlePath,
    version: Option<String>,
    is_canonical: bool,
}

/// The highest version among `root` and `candidates`, the earliest of equals; else the archive. The reasons are noted.
pub(super) fn choose(entry: &Entry, folders: &Folders<'_>, provenance: &mut Provenance) -> Result<Chosen> {
    let entry_file = |typed: Option<&String>| bundle_path(typed.map_or("SKILL.md", String::as_str));
    let candidates = entry.candidates.iter().flatten().map(|copy| (&copy.root, copy.entry_file.as_ref(), false));
    let mut copies = Vec::new();
    for (root, file, is_canonical) in entry.root.iter().map(|root| (root, None, true)).chain(candidates) {
        // A candidate that names no entry file may have the entry's own, or the usual one.
        let (folder, named) = (folders.resolve(root), entry_file(file.or(entry.entry_file.as_ref()))?);
        let is_usual = !is_canonical && file.is_none() && !folder.join(named.as_str()).exists();
        let entry_file = if is_usual { entry_file(None)? } else { named };
        match declared_version(&folder, &entry_file) {
            Ok(version) => copies.push(UsableCopy { folder, entry_file, version, is_canonical }),
            Err(cause) => {
                provenance
                    .duplicates
                    .push(problem(&folder.to_string_lossy(), &format!("no usable {entry_file}: {cause}")));
            }
        }
    }
    copies.sort_by(|a, b| compare_versions(b.version.as_deref(), a.version.as_deref()));
    let mut copies = copies.into_iter();
    let Some(best) = copies.next() else {
        let Some(archive) = &entry.archive else { return Err(no_copy(provenance)) };
        provenance.reasons.push("no folder has the entry file, so the archive was used".to_owned());
        let skill = archived(&folders.resolve(archive), entry.archive_prefix.as_deref().unwrap_or_default())?;
        provenance.copy = Some(skill.origin.clone());
        return Ok(Chosen { source: CopySource::Archive(skill), entry_file: entry_file(entry.entry_file.as_ref())? });
    };

    let shown = best.folder.display().to_string();
    for (place, copy) in copies.enumerate() {
        let reason = match (&best.version, compare_versions(best.version.as_deref(), copy.version.as_deref()).is_gt()) {
            (Some(version), true) => format!("version {version} in {shown} is higher"),
            _ if best.is_canonical => format!("the versions tie, and {shown} is the canonical copy"),
            _ => format!("the versions tie, and {shown} is listed first"),
        };
        provenance.duplicates.push(problem(&copy.folder.to_string_lossy(), &reason));
        provenance.reasons.extend((place == 0).then_some(reason));
    }
    provenance.copy = Some(shown);
    Ok(Chosen { source: CopySource::Folder(best.folder), entry_file: best.entry_file })
}

/// A copy that cannot be understood has no version. If it is chosen all the same, reading it says why it fails.
fn declared_version(folder: &Path, entry_file: &BundlePath) -> std::io::Result<Option<String>> {
    let file = lone_file("", &folder.join(entry_file.as_str()))?;
    let text = file.content.map_err(std::io::Error::other)?.read_up_to(limits::SKILL_MD_BYTES)?;
    Ok(parse_header(&text, "").ok().and_then(|parsed| parsed.header.version))
}

fn archived(archive: &Path, prefix: &str) -> Result<ArchivedSkill> {
    let (shown, folder) = (archive.to_string_lossy(), normalize(prefix));
    let mut members = without_clutter(members(archive, &shown)?)?;
    members.retain(|member| member.name != folder && is_within(&member.name, folder));
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    Ok(ArchivedSkill { origin: format!("{shown}!/{folder}"), folder_name: String::new(), prefix, members })
}

fn no_copy(provenance: &Provenance) -> Error {
    let tried: Vec<String> = provenance.duplicates.iter().map(ToString::to_string).collect();
    let cause = if tried.is_empty() { "it names no copy".to_owned() } else { tried.join("; ") };
    Error::invalid(cause, "give it a `root`, a candidate or an `archive` that holds its entry file")
}
