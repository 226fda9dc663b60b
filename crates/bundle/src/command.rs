//! Claude command files. Each becomes a skill that is named after the file, whose bytes are its `SKILL.md`.

use std::path::Path;
use std::sync::Arc;

use skilltree_model::{Error, Result};

use crate::discovery::Discovery;
use crate::folder::lone_file;
use crate::layout::has_extension;
use crate::listing::{Listing, problem};
use crate::member::Member;
use crate::reading::{Location, Place};

#[derive(Debug)]
pub(crate) struct Command {
    pub(crate) origin: String,
    name: String,
    file: Member,
}

impl Command {
    pub(crate) fn list(&self) -> (Listing, Result<()>) {
        let mut listing = Listing::new(self.origin.clone(), self.name.clone());
        listing.is_one_file = true;
        // Claude ignores a command's `name`.
        listing.naming.title = Some(self.name.clone());
        let listed = listing.add_member("SKILL.md", &self.file);
        (listing, listed)
    }
}

impl Discovery {
    /// Adds a file from a folder of commands, if it is one.
    pub(crate) fn add_command(&mut self, origin: String, file: &Member) {
        let name = Path::new(&file.name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if !has_extension(&file.name, "md") || name.eq_ignore_ascii_case("skill") {
            return;
        }
        if name.eq_ignore_ascii_case("readme") {
            return self.problems.push(problem(&origin, "left out: it describes the commands, and is not one"));
        }
        self.skills.push(Location(Place::Command(Arc::new(Command { origin, name, file: file.clone() }))));
    }

    pub(crate) fn add_command_file(&mut self, name: &str, real: &Path) {
        match lone_file(name, real) {
            Ok(file) => self.add_command(real.display().to_string(), &file),
            Err(cause) => self.refuse(real, &Error::file(real, cause)),
        }
    }
}

pub(crate) fn is_in_claude_commands(member: &str) -> bool {
    format!("/{member}").contains("/.claude/commands/")
}
