//! The files being edited, and the draft that they come to. No view and no request.

use skilltree_model::{BundlePath, Draft, DraftFile, Error, FileContent, FileInfo, Intent, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Work {
    /// `SKILL.md` first.
    pub files: Vec<WorkFile>,
    open: usize,
    stored: Vec<BundlePath>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WorkFile {
    pub path: BundlePath,
    /// What it was in the base revision.
    pub stored: Option<FileInfo>,
    pub body: Body,
    pub executable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Unread,
    /// Too long, or not text.
    Opaque,
    Text {
        saved: String,
        typed: String,
    },
    /// In base64.
    Uploaded(String),
}

impl Body {
    pub fn text(saved: String) -> Self {
        Self::Text { typed: saved.clone(), saved }
    }
}

impl WorkFile {
    pub fn typed(&self) -> Option<&str> {
        match &self.body {
            Body::Text { typed, .. } => Some(typed),
            _ => None,
        }
    }

    pub fn is_changed(&self) -> bool {
        let is_alike = |stored: &FileInfo| stored.path == self.path && stored.executable == self.executable;
        self.is_edited() || !self.stored.as_ref().is_some_and(is_alike)
    }

    pub fn is_edited(&self) -> bool {
        matches!(&self.body, Body::Uploaded(_)) || matches!(&self.body, Body::Text { saved, typed } if saved != typed)
    }

    fn to_draft(&self) -> DraftFile {
        let stored = self.stored.as_ref();
        let content = match &self.body {
            Body::Uploaded(bytes) => Some(FileContent::Base64(bytes.clone())),
            Body::Text { typed, .. } if stored.is_none() => Some(FileContent::Text(typed.clone())),
            Body::Text { typed, .. } if self.is_edited() => Some(FileContent::Typed(typed.clone())),
            _ => None,
        };
        DraftFile {
            path: self.path.clone(),
            from: stored.map(|stored| stored.path.clone()).filter(|from| *from != self.path),
            content,
            executable: Some(self.executable).filter(|bit| stored.is_none_or(|stored| stored.executable != *bit)),
        }
    }
}

impl Work {
    /// Without `stored` files, the instructions are those of a new skill.
    pub fn new(stored: Vec<FileInfo>, instructions: String) -> Self {
        let file = |stored: &FileInfo| WorkFile {
            path: stored.path.clone(),
            stored: Some(stored.clone()),
            body: Body::Unread,
            executable: stored.executable,
        };
        let mut files: Vec<WorkFile> = stored.iter().map(file).collect();
        files.sort_by_key(|file| !file.path.is_instructions());
        let mut work = Self { files, open: 0, stored: stored.into_iter().map(|file| file.path).collect() };
        let path = work.files.first().map_or_else(BundlePath::instructions, |file| file.path.clone());
        work.put(path, Body::text(instructions));
        work
    }

    pub fn open_file(&self) -> &WorkFile {
        &self.files[self.open]
    }

    pub fn open_file_mut(&mut self) -> &mut WorkFile {
        &mut self.files[self.open]
    }

    pub fn open(&mut self, path: &BundlePath) {
        self.open = self.place(path).unwrap_or(self.open);
    }

    /// Adds a file, or replaces the content of the one at that path, and opens it.
    pub fn put(&mut self, path: BundlePath, body: Body) {
        self.open = self.place(&path).unwrap_or(self.files.len());
        match self.files.get_mut(self.open) {
            Some(file) => file.body = body,
            None => self.files.push(WorkFile { path, stored: None, body, executable: false }),
        }
    }

    /// The path, if it is sound and no file has it.
    pub fn free_path(&self, typed: &str) -> Result<BundlePath> {
        let path: BundlePath = typed.trim().parse()?;
        match self.place(&path) {
            Some(_) => Err(Error::invalid(format!("there is a file `{path}` already"), "choose another name")),
            None => Ok(path),
        }
    }

    pub fn delete_open_file(&mut self) {
        self.files.remove(std::mem::take(&mut self.open));
    }

    /// The stored files that were deleted or renamed.
    fn gone(&self) -> impl Iterator<Item = &BundlePath> {
        let present: std::collections::HashSet<_> = self.files.iter().map(|file| &file.path).collect();
        self.stored.iter().filter(move |path| !present.contains(path))
    }

    /// An untouched template is not worth a warning.
    pub fn has_unsaved_changes(&self) -> bool {
        self.files[0].is_edited() || self.files[1..].iter().any(WorkFile::is_changed) || self.gone().next().is_some()
    }

    /// Only what was changed, so that saving over a newer revision keeps that one's changes to other files.
    pub fn to_draft(&self, intent: Intent) -> Draft {
        let files = self.files.iter().filter(|file| file.is_changed()).map(WorkFile::to_draft).collect();
        Draft { intent, files, remove: self.gone().cloned().collect(), is_whole: false }
    }

    fn place(&self, path: &BundlePath) -> Option<usize> {
        self.files.iter().position(|file| file.path == *path)
    }
}
