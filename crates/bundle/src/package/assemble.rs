//! One skill that is about to be published, held to the same rules as an imported one.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use skilltree_model::{BundlePath, Error, FileInfo, Result, SkillId};

use crate::exclusion::is_clutter;
use crate::folder::{Child, SkillFolder, children};
use crate::header::parse_header;
use crate::listing::{LeftOut, Listing};
use crate::member::Content;
use crate::{Bundle, Header};

pub struct PackageFile {
    pub path: BundlePath,
    pub bytes: Vec<u8>,
    pub executable: bool,
}

#[derive(Clone, Debug)]
pub struct Package {
    pub bundle: Bundle,
    /// What was repaired or left out.
    pub notes: Vec<String>,
}

impl Package {
    /// Each of these files was chosen, so one that an import would leave out is an error.
    ///
    /// `name` stands in where the frontmatter has none.
    pub fn from_files(name: &str, files: Vec<PackageFile>) -> Result<Self> {
        let mut listing = Listing::new(String::new(), name.to_owned());
        for PackageFile { path, bytes, executable } in files {
            refuse_clutter(&path)?;
            listing.add(path.as_str(), bytes.len() as u64, executable, Content::Memory(bytes.into()))?;
        }
        let package = Self::read(&mut listing)?;
        if let Some(LeftOut { path, reason, .. }) = listing.left_out.first() {
            let cause = format!("`{path}` cannot be part of a skill: {reason}");
            return Err(Error::invalid(cause, "remove that file; nothing was changed"));
        }
        Ok(package)
    }

    /// The skill whose `SKILL.md` is in this very folder, with everything below it.
    pub fn from_folder(folder: &Path) -> Result<Self> {
        let path = dunce::canonicalize(folder).map_err(|cause| Error::file(folder, cause))?;
        let children = children(&path).map_err(|cause| Error::file(folder, cause))?;
        if !children.iter().any(Child::is_instructions) {
            let hint = "name the skill's own folder; `skilltree import` takes a folder of many";
            return Err(Error::invalid(format!("{} has no SKILL.md", folder.display()), hint));
        }
        let (mut listing, listed) =
            SkillFolder { import_root: path.clone(), path, children, nested_skills: HashSet::new() }.list();
        listed.and_then(|()| Self::read(&mut listing))
    }

    pub fn bytes(&self, file: &FileInfo) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(file.bytes as usize);
        let read = self.bundle.open(file).and_then(|mut reader| reader.read_to_end(&mut bytes));
        read.map_err(|cause| Error::file(Path::new(file.path.as_str()), cause))?;
        Ok(bytes)
    }

    fn read(listing: &mut Listing) -> Result<Self> {
        let bundle = Bundle::read(listing)?;
        let notes = listing.problems.iter().map(|problem| {
            let path = problem.path.strip_prefix(&listing.origin).unwrap_or(&problem.path);
            format!("{}: {}", path.trim_start_matches('/'), problem.message)
        });
        Ok(Self { notes: notes.collect(), bundle })
    }
}

/// The id that a `SKILL.md` asks for, and its header. `name` stands in where the frontmatter has none.
pub fn read_header(instructions: &[u8], name: &str) -> Result<(SkillId, Header)> {
    parse_header(instructions, name).map(|parsed| (parsed.id, parsed.header))
}

/// A fetched `.git/config` could make git run a stranger's command.
pub(super) fn refuse_clutter(path: &BundlePath) -> Result<()> {
    match path.as_str().split('/').find(|part| is_clutter(part) || part.eq_ignore_ascii_case(".git")) {
        Some(part) => Err(Error::invalid(
            format!("`{path}` cannot be part of a skill: `{part}` belongs to another program"),
            "remove that file; nothing was changed",
        )),
        None => Ok(()),
    }
}
