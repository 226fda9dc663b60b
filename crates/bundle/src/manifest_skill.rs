//! The files of a manifest's entry: those of its chosen copy, and those that it takes from elsewhere.

use std::path::PathBuf;

use skilltree_model::{BundlePath, Error, Result};

use crate::archive::ArchivedSkill;
use crate::exclusion::secret_by_name;
use crate::folder::{SkillFolder, lone_file};
use crate::header::NameOverrides;
use crate::listing::Listing;
use crate::paths::{is_within, name_of};

#[derive(Debug)]
pub(crate) struct ManifestSkill {
    /// `sources.json!/id`, which stays the same whichever copy is chosen.
    pub(crate) origin: String,
    pub(crate) overrides: NameOverrides,
    pub(crate) chosen: Chosen,
    pub(crate) include_files: Option<Vec<BundlePath>>,
    pub(crate) support_files: Vec<(PathBuf, BundlePath)>,
}

/// The copy that is imported, of those that the entry names.
#[derive(Debug)]
pub(crate) struct Chosen {
    pub(crate) source: CopySource,
    pub(crate) entry_file: BundlePath,
}

#[derive(Debug)]
pub(crate) enum CopySource {
    /// By its real path.
    Folder(PathBuf),
    Archive(ArchivedSkill),
}

impl ManifestSkill {
    /// Its files as far as they were listed, and whether that was all of them.
    pub(crate) fn list(&self) -> (Listing, Result<()>) {
        let name = self.overrides.id.as_ref().map(ToString::to_string).unwrap_or_default();
        let mut listing = Listing::new(self.origin.clone(), name);
        listing.overrides = self.overrides.clone();
        let listed = self.add_own_files(&mut listing).and_then(|()| self.add_support_files(&mut listing));
        (listing, listed)
    }

    fn is_included(&self, path: &str) -> bool {
        let leads_to = |wanted: &BundlePath| is_within(path, wanted.as_str()) || is_within(wanted.as_str(), path);
        self.include_files.as_ref().is_none_or(|wanted| wanted.iter().chain([&self.chosen.entry_file]).any(leads_to))
    }

    fn add_own_files(&self, listing: &mut Listing) -> Result<()> {
        let (own, listed) = match &self.chosen.source {
            CopySource::Folder(path) => {
                let folder = SkillFolder::alone(path.clone()).map_err(|cause| Error::file(path, cause))?;
                folder.list_only(&|path| self.is_included(path))
            }
            CopySource::Archive(skill) => skill.list(),
        };
        listed?;
        let entry_file = &self.chosen.entry_file;
        for wanted in self.include_files.iter().flatten().chain([entry_file]) {
            let is_reported = own.left_out.iter().any(|file| file.path == wanted.as_str());
            if !is_reported && !own.entries.iter().any(|entry| is_within(entry.path.as_str(), wanted.as_str())) {
                return Err(Error::not_found(format!("`{wanted}` in {}", own.origin), "correct the manifest"));
            }
        }
        // Adding the files again repeats what was said of those that are kept.
        listing.problems.extend(own.left_out.into_iter().map(|file| file.problem));
        for entry in own.entries.into_iter().filter(|entry| self.is_included(entry.path.as_str())) {
            if entry.path == *entry_file && !entry_file.is_instructions() {
                listing.add("SKILL.md", entry.bytes, entry.executable, entry.content.clone())?;
            }
            if entry.path.is_instructions() && !entry_file.is_instructions() {
                listing.leave_out(entry.path.as_str(), &format!("the entry file, {entry_file}, takes its place"));
            } else {
                listing.add(entry.path.as_str(), entry.bytes, entry.executable, entry.content)?;
            }
        }
        Ok(())
    }

    fn add_support_files(&self, listing: &mut Listing) -> Result<()> {
        for (file, path) in &self.support_files {
            let member = lone_file(path.as_str(), file).map_err(|cause| Error::file(file, cause))?;
            match secret_by_name(&name_of(file)) {
                Some(reason) => listing.leave_out(path.as_str(), reason),
                None => listing.add_member(path.as_str(), &member)?,
            }
        }
        Ok(())
    }
}
