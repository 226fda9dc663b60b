//! A package as an edit, for a server that has the revision which it started from.

use skilltree_model::{Draft, DraftFile, FileInfo, Intent, Result};

use super::Package;

impl Package {
    /// Only the files that differ from `before`.
    pub fn changes_since(&self, before: &[FileInfo], intent: Intent) -> Result<Draft> {
        let sent = |file: &FileInfo| {
            let sent = DraftFile::with_bytes(file.path.clone(), &self.bytes(file)?);
            Ok(DraftFile { executable: Some(file.executable), ..sent })
        };
        let after = &self.bundle.files;
        let gone = before.iter().filter(|old| after.iter().all(|file| file.path != old.path));
        Ok(Draft {
            intent,
            files: after.iter().filter(|file| !before.contains(file)).map(sent).collect::<Result<_>>()?,
            remove: gone.map(|file| file.path.clone()).collect(),
            is_whole: false,
        })
    }
}
