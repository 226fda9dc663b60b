//! What the prompt hook has already suggested in a conversation. Each has a small file that lists the skills' ids.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use skilltree_model::Candidate;

const FOLDER: &str = "conversations";
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const ID_CHARS: usize = 64;

pub struct Conversation {
    folder: PathBuf,
    file: PathBuf,
}

impl Conversation {
    /// `id` is whatever the agent calls it.
    pub fn new(data_dir: &Path, id: &str) -> Option<Self> {
        let name: String = id.bytes().take(ID_CHARS).map(|byte| format!("{byte:02x}")).collect();
        let folder = data_dir.join(FOLDER);
        (!name.is_empty()).then(|| Self { file: folder.join(name), folder })
    }

    /// Leaves out the skills that were named before. If the best is one of them, its runners-up are not worth naming.
    pub fn keep_new(&self, skills: &mut Vec<Candidate>) {
        let named = fs::read_to_string(&self.file).unwrap_or_default();
        let is_new = |skill: &Candidate| named.lines().all(|id| id != skill.id.as_str());
        let is_best_new = skills.first().is_some_and(is_new);
        skills.retain(|skill| is_best_new && is_new(skill));
    }

    pub fn remember(&self, skills: &[Candidate]) -> io::Result<()> {
        if !self.file.exists() {
            fs::create_dir_all(&self.folder)?;
            self.forget_old_ones()?;
        }
        let lines: String = skills.iter().map(|skill| format!("{}\n", skill.id)).collect();
        File::options().create(true).append(true).open(&self.file)?.write_all(lines.as_bytes())
    }

    fn forget_old_ones(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let age = entry.metadata().and_then(|it| it.modified()).ok().and_then(|at| at.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) {
                fs::remove_file(entry.path()).ok();
            }
        }
        Ok(())
    }
}
