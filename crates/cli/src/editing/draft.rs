//! The folder in which a skill is edited. It lasts until the edit is published, so that no text is ever lost.

use std::fs;
use std::path::{Path, PathBuf};

use skilltree_bundle::hash_bytes;
use skilltree_bundle::package::{Package, unpack};
use skilltree_library::{decode, refuse_workflow};
use skilltree_model::{
    Base, BundlePath, DraftFile, Error, FileConflict, FileInfo, Intent, ReopenedProposal, Result, RevisionId, Skill,
    SkillId, SkillRef,
};

use crate::backend::{Backend, EditedFolder};

const CONFLICT_MARKER: &str = "<<<<<<< in the library";

pub struct DraftFolder {
    pub id: SkillId,
    pub path: PathBuf,
    pub is_resumed: bool,
    /// The revision that it started from, and each that it was moved to since. A new skill has none.
    pub revisions: Vec<RevisionId>,
    pub original_instructions: String,
    original_files: Vec<FileInfo>,
}

impl DraftFolder {
    pub fn for_new_skill(backend: &impl Backend, id: &SkillId, template: &str) -> Result<Self> {
        let draft = Self::at(backend, id, "new");
        if !draft.is_resumed {
            write(&draft.path.join(BundlePath::instructions().as_str()), template)?;
        }
        Ok(Self { original_instructions: template.to_owned(), ..draft })
    }

    pub async fn for_skill(backend: &impl Backend, id: &SkillId) -> Result<Self> {
        Self::at(backend, id, "edited").open(backend, None).await
    }

    /// The skill as it is now, with a proposal's changes laid over it and their overlaps marked.
    pub async fn for_proposal(backend: &impl Backend, reopened: ReopenedProposal) -> Result<Self> {
        let ReopenedProposal { proposal, changes, removed } = reopened;
        let mut draft = Self::at(backend, &proposal.skill_id, &format!("proposal-{}", proposal.revision.short()));
        if let Some(current) = &proposal.current_revision {
            draft = draft.open(backend, Some(current)).await?;
        }
        if !draft.is_resumed {
            draft.apply(changes, &removed)?;
        }
        Ok(draft)
    }

    fn at(backend: &impl Backend, id: &SkillId, kind: &str) -> Self {
        // Two libraries may each have a skill of this name.
        let library = backend.server().map(|server| format!("-{}", &hash_bytes(server.as_bytes()).as_str()[..8]));
        let folder = format!("{kind}{}", library.unwrap_or_default());
        let path = backend.config().data_dir.join("drafts").join(folder).join(id.as_str());
        Self {
            id: id.clone(),
            is_resumed: path.is_dir(),
            path,
            revisions: Vec::new(),
            original_instructions: String::new(),
            original_files: Vec::new(),
        }
    }

    /// Writes the skill to the folder, unless an earlier edit is there.
    async fn open(mut self, backend: &impl Backend, at: Option<&RevisionId>) -> Result<Self> {
        if self.is_resumed {
            let record = self.record();
            let text = fs::read_to_string(&record).map_err(|cause| Error::file(&record, cause))?;
            self.revisions = text.lines().map(str::parse).collect::<Result<_>>()?;
        }
        let skill = revision(backend, &self.id, self.revisions.last().or(at)).await?;
        refuse_workflow(&skill.summary)?;
        if !self.is_resumed {
            self.start_from(&skill.summary.revision)?;
            write_skill(backend, &skill, &self.path).await?;
        }
        Ok(Self { original_instructions: skill.instructions, original_files: skill.files, ..self })
    }

    pub fn edit(&self, message: &str) -> EditedFolder<'_> {
        let intent = Intent { id: Some(self.id.clone()), base: self.base(), message: message.to_owned() };
        EditedFolder { intent, before: &self.original_files, path: &self.path }
    }

    pub fn is_unchanged(&self) -> bool {
        Package::from_folder(&self.path).is_ok_and(|package| package.bundle.files == self.original_files)
    }

    pub fn base(&self) -> Base {
        self.revisions.last().map_or(Base::New, Base::from)
    }

    /// The file to open, in a folder that exists.
    pub fn file(&self, wanted: Option<BundlePath>) -> Result<PathBuf> {
        let Some(wanted) = wanted.or_else(|| self.file_with_markers()) else { return self.instructions_file() };
        let file = self.path.join(wanted.as_str());
        let folder = file.parent().unwrap_or(&self.path);
        fs::create_dir_all(folder).map_err(|cause| Error::file(folder, cause))?;
        Ok(file)
    }

    pub fn instructions(&self) -> Result<String> {
        let file = self.instructions_file()?;
        Ok(decode(&fs::read(&file).map_err(|cause| Error::file(&file, cause))?)?.into_owned())
    }

    /// A skill may well speak of such markers, so they count only where it had none.
    pub fn file_with_markers(&self) -> Option<BundlePath> {
        let package = Package::from_folder(&self.path).ok()?;
        let changed = package.bundle.files.iter().filter(|file| !self.original_files.contains(file));
        let mut changed = changed
            .filter(|file| !file.path.is_instructions() || !self.original_instructions.contains(CONFLICT_MARKER));
        let has_marker = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).lines().any(|line| line == CONFLICT_MARKER);
        changed.find(|file| package.bytes(file).is_ok_and(has_marker)).map(|file| file.path.clone())
    }

    /// Makes this an edit of a newer revision, with the overlaps marked in their files. Returns the first of those.
    pub async fn move_to(
        &mut self,
        backend: &impl Backend,
        current: &RevisionId,
        conflicts: &[FileConflict],
    ) -> Result<PathBuf> {
        let merged = backend.catch_up_folder(self.edit(""), current).await?;
        let skill = revision(backend, &self.id, Some(current)).await?;
        self.apply(merged.files, &merged.remove)?;
        self.start_from(current)?;
        (self.original_instructions, self.original_files) = (skill.instructions, skill.files);
        self.file(conflicts.iter().find(|file| !file.overlaps.is_empty()).map(|file| file.path.clone()))
    }

    pub fn delete(&self) -> Result<()> {
        fs::remove_dir_all(&self.path).map_err(|cause| Error::file(&self.path, cause))?;
        fs::remove_file(self.record()).ok();
        Ok(())
    }

    /// The error, with where the edit is and how to go on with it.
    pub fn keep_after(&self, error: &Error, command: &str) -> Error {
        let hint =
            format!("{}; your text is kept in {}, and `{command}` opens it again", error.hint(), self.path.display());
        Error::invalid(error.to_string(), hint)
    }

    fn apply(&self, changes: Vec<DraftFile>, removed: &[BundlePath]) -> Result<()> {
        for file in removed.iter().map(|path| self.path.join(path.as_str())) {
            fs::remove_file(&file).map_err(|cause| Error::file(&file, cause))?;
        }
        for DraftFile { path, content, executable, .. } in changes {
            let file = self.path.join(path.as_str());
            if let Some(content) = content {
                write(&file, content.into_bytes(&path)?)?;
            }
            if let Some(executable) = executable {
                set_executable(&file, executable).map_err(|cause| Error::file(&file, cause))?;
            }
        }
        Ok(())
    }

    fn start_from(&mut self, revision: &RevisionId) -> Result<()> {
        self.revisions.push(revision.clone());
        write(&self.record(), self.revisions.iter().map(|revision| format!("{revision}\n")).collect::<String>())
    }

    /// Beside the folder, so that it is no file of the skill.
    fn record(&self) -> PathBuf {
        self.path.with_extension("revisions")
    }

    /// Some skills spell it `skill.md`.
    fn instructions_file(&self) -> Result<PathBuf> {
        let files = fs::read_dir(&self.path).map_err(|cause| Error::file(&self.path, cause))?.flatten();
        let found = files.map(|file| file.file_name()).find(|name| name.eq_ignore_ascii_case("SKILL.md"));
        Ok(self.path.join(found.unwrap_or_else(|| "SKILL.md".into())))
    }
}

async fn revision(backend: &impl Backend, id: &SkillId, revision: Option<&RevisionId>) -> Result<Skill> {
    backend.view_skill(&SkillRef { id: id.clone(), revision: revision.map(RevisionId::to_string) }).await
}

async fn write_skill(backend: &impl Backend, skill: &Skill, folder: &Path) -> Result<()> {
    let pinned = skill.summary.pinned();
    let read = async |file: &FileInfo, offset| backend.file_bytes(&pinned, file, offset).await;
    unpack(&skill.summary.revision, &skill.files, folder, &[], read).await.map(drop)
}

fn write(file: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let written = fs::create_dir_all(file.parent().unwrap_or(file)).and_then(|()| fs::write(file, content));
    written.map_err(|cause| Error::file(file, cause))
}

#[cfg(unix)]
fn set_executable(file: &Path, executable: bool) -> std::io::Result<()> {
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(if executable { 0o755 } else { 0o644 }))
}

#[cfg(not(unix))]
fn set_executable(_: &Path, _: bool) -> std::io::Result<()> {
    Ok(())
}
