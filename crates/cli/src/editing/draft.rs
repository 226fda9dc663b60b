//! The folder in which a skill is edited. It lasts until the edit is published, so that no text is ever lost.

use std::fs;
use std::path::{Path, PathBuf};

use skilltree_bundle::package::{Package, unpack};
use skilltree_library::{Caller, decode, refuse_workflow};
use skilltree_model::{Base, BundlePath, Error, FileConflict, FileInfo, Result, RevisionId, Skill, SkillId, SkillRef};

use crate::backend::{Backend, Local};

const CONFLICT_MARKER: &str = "<<<<<<< in the library";

pub struct DraftFolder {
    pub id: SkillId,
    pub path: PathBuf,
    pub is_resumed: bool,
    /// The revision that it started from, and each that it was moved to since. A new skill has none.
    pub revisions: Vec<RevisionId>,
    pub original_instructions: String,
}

impl DraftFolder {
    pub fn for_new_skill(local: &Local, id: &SkillId, template: &str) -> Result<Self> {
        let draft = Self::at(local, id, "new");
        if !draft.is_resumed {
            write(&draft.path.join(BundlePath::instructions().as_str()), template)?;
        }
        Ok(Self { original_instructions: template.to_owned(), ..draft })
    }

    pub async fn for_skill(local: &Local, id: &SkillId) -> Result<Self> {
        let mut skill = local.view_skill(&id.clone().into()).await?;
        refuse_workflow(&skill.summary)?;
        let mut draft = Self::at(local, id, "edited");
        if draft.is_resumed {
            let record = draft.record();
            let text = fs::read_to_string(&record).map_err(|cause| Error::file(&record, cause))?;
            draft.revisions = text.lines().map(str::parse).collect::<Result<_>>()?;
            skill = revision(local, id, draft.revisions.last()).await?;
        } else {
            draft.start_from(&skill.summary.revision)?;
            write_skill(local, &skill, &draft.path).await?;
        }
        Ok(Self { original_instructions: skill.instructions, ..draft })
    }

    fn at(local: &Local, id: &SkillId, kind: &str) -> Self {
        let path = local.data_dir.join("drafts").join(kind).join(id.as_str());
        Self {
            id: id.clone(),
            is_resumed: path.is_dir(),
            path,
            revisions: Vec::new(),
            original_instructions: String::new(),
        }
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

    /// Only a draft that has met a conflict can have any.
    pub fn file_with_markers(&self) -> Option<BundlePath> {
        let package = Package::from_folder(&self.path).ok().filter(|_| self.revisions.len() > 1)?;
        let has_marker = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).lines().any(|line| line == CONFLICT_MARKER);
        package.bundle.files.iter().find(|file| package.bytes(file).is_ok_and(has_marker)).map(|file| file.path.clone())
    }

    /// Makes this an edit of a newer revision, with the overlaps marked in their files. Returns the first of those.
    pub async fn move_to(
        &mut self,
        local: &Local,
        current: &RevisionId,
        conflicts: &[FileConflict],
    ) -> Result<PathBuf> {
        let merged = local
            .host
            .folders
            .merge_folder(&self.id, self.revisions.last().unwrap_or(current), current, &self.path)
            .await?;
        for (path, bytes) in merged {
            let file = self.path.join(path.as_str());
            match bytes {
                Some(bytes) => write(&file, bytes)?,
                None => fs::remove_file(&file).map_err(|cause| Error::file(&file, cause))?,
            }
        }
        self.start_from(current)?;
        self.original_instructions = revision(local, &self.id, Some(current)).await?.instructions;
        self.file(conflicts.iter().find(|file| !file.overlaps.is_empty()).map(|file| file.path.clone()))
    }

    pub fn delete(&self) -> Result<()> {
        fs::remove_dir_all(&self.path).map_err(|cause| Error::file(&self.path, cause))?;
        fs::remove_file(self.record()).ok();
        Ok(())
    }

    /// The error, with where the edit is and how to go on with it.
    pub fn keep_after(&self, error: &Error) -> Error {
        let command = if self.base() == Base::New { "new" } else { "edit" };
        let (path, id) = (self.path.display(), &self.id);
        let hint =
            format!("{}; your text is kept in {path}, and `skilltree {command} {id}` opens it again", error.hint());
        Error::invalid(error.to_string(), hint)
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

async fn revision(local: &Local, id: &SkillId, revision: Option<&RevisionId>) -> Result<Skill> {
    let wanted = SkillRef { id: id.clone(), revision: revision.map(RevisionId::to_string) };
    local.library.skills.show(&Caller::owner(), &wanted).await
}

async fn write_skill(local: &Local, skill: &Skill, folder: &Path) -> Result<()> {
    let pinned = skill.summary.pinned();
    let read = async |file: &FileInfo, offset| local.file_bytes(&pinned, file, offset).await;
    unpack(&skill.summary.revision, &skill.files, folder, &[], read).await.map(drop)
}

fn write(file: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let written = fs::create_dir_all(file.parent().unwrap_or(file)).and_then(|()| fs::write(file, content));
    written.map_err(|cause| Error::file(file, cause))
}
