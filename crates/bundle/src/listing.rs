//! The files of one skill before they are read, held to the same rules wherever they come from.

use std::collections::HashMap;

use skilltree_model::{BundlePath, Error, Problem, Result, count_of, file_name, limits};
use unicode_normalization::UnicodeNormalization;

use crate::exclusion::secret_by_name;
use crate::header::NameOverrides;
use crate::member::{Content, Member};
use crate::paths::is_instructions;
use crate::problem::{mebibytes, problem};

pub(crate) struct Listing {
    pub(crate) origin: String,
    pub(crate) folder_name: String,
    pub(crate) overrides: NameOverrides,
    /// Whether the origin is a lone file, not a folder.
    pub(crate) is_one_file: bool,
    pub(crate) entries: Vec<Entry>,
    pub(crate) problems: Vec<Problem>,
    /// These are among the problems too.
    pub(crate) left_out: Vec<LeftOut>,
    bytes: u64,
}

pub(crate) struct LeftOut {
    pub(crate) path: String,
    pub(crate) reason: String,
    pub(crate) problem: Problem,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) path: BundlePath,
    pub(crate) bytes: u64,
    pub(crate) executable: bool,
    pub(crate) content: Content,
}

impl Listing {
    pub(crate) fn new(origin: String, folder_name: String) -> Self {
        Self {
            origin,
            folder_name,
            overrides: NameOverrides::default(),
            is_one_file: false,
            entries: Vec::new(),
            problems: Vec::new(),
            left_out: Vec::new(),
            bytes: 0,
        }
    }

    /// Adds a file, or reports why it is left out. An error refuses the whole skill.
    pub(crate) fn add(&mut self, path: &str, bytes: u64, executable: bool, content: Content) -> Result<()> {
        let name = file_name(path);
        if let Some(reason) = secret_by_name(name) {
            self.leave_out(path, reason);
            return Ok(());
        }
        let path: BundlePath = match path.parse() {
            Ok(path) => path,
            Err(error) => {
                self.leave_out(path, &error.to_string());
                return Ok(());
            }
        };
        self.check_limits(&path, bytes)?;
        if is_instructions(name) && !path.is_instructions() {
            self.report(path.as_str(), "kept as a file of the skill around it; import its folder to make it a skill");
        }
        self.bytes += bytes;
        self.entries.push(Entry { path, bytes, executable, content });
        Ok(())
    }

    pub(crate) fn add_member(&mut self, path: &str, member: &Member) -> Result<()> {
        match &member.content {
            Ok(content) => return self.add(path, member.bytes, member.executable, content.clone()),
            Err(reason) => self.leave_out(path, reason),
        }
        Ok(())
    }

    pub(crate) fn leave_out(&mut self, path: &str, reason: &str) {
        let problem = self.problem_at(path, &format!("left out: {reason}"));
        self.problems.push(problem.clone());
        self.left_out.push(LeftOut { path: path.to_owned(), reason: reason.to_owned(), problem });
    }

    pub(crate) fn report(&mut self, path: &str, message: &str) {
        self.problems.push(self.problem_at(path, message));
    }

    fn problem_at(&self, path: &str, message: &str) -> Problem {
        let place = format!("{}/{path}", self.origin.trim_end_matches('/'));
        problem(if self.is_one_file { &self.origin } else { &place }, message)
    }

    /// Refuses names that macOS and Windows would write over each other.
    pub(crate) fn check_collisions(&self) -> Result<()> {
        let mut seen = HashMap::new();
        for entry in &self.entries {
            let path = entry.path.as_str();
            let folders = path.match_indices('/').map(|(end, _)| &path[..=end]);
            for name in folders.chain([path]) {
                let folded: String = name.trim_end_matches('/').to_lowercase().nfc().collect();
                if let Some(other) = seen.insert(folded, name)
                    && (other != name || name == path)
                {
                    return Err(Error::invalid(
                        format!("`{other}` and `{name}` collide on a disk that ignores letter case"),
                        "rename one of them",
                    ));
                }
            }
        }
        Ok(())
    }

    /// Whether these files could be added without passing a limit.
    pub(crate) fn has_room_for(&self, members: &[Member]) -> bool {
        members.iter().all(|member| member.bytes <= limits::FILE_BYTES)
            && self.bytes + members.iter().map(|member| member.bytes).sum::<u64>() <= limits::SKILL_BYTES
            && self.entries.len() + members.len() <= limits::SKILL_FILES
    }

    fn check_limits(&self, path: &BundlePath, bytes: u64) -> Result<()> {
        let limit = if path.is_instructions() { limits::SKILL_MD_BYTES } else { limits::FILE_BYTES };
        if bytes > limit {
            Err(Error::too_large(format!("`{path}`"), mebibytes(limit)))
        } else if self.bytes + bytes > limits::SKILL_BYTES {
            Err(Error::too_large("the skill", mebibytes(limits::SKILL_BYTES)))
        } else if self.entries.len() >= limits::SKILL_FILES {
            Err(Error::too_large("the skill", count_of(limits::SKILL_FILES, "file")))
        } else {
            Ok(())
        }
    }
}
