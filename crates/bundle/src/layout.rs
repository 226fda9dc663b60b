//! What names say about where skills are, alike on disk and in archives.

use std::ffi::OsStr;
use std::path::Path;

pub(crate) const NO_SKILLS: &str = "no skill found: looked for folders with a SKILL.md, and for .zip and .skill files";

pub(crate) fn is_instructions(name: impl AsRef<OsStr>) -> bool {
    name.as_ref().eq_ignore_ascii_case("SKILL.md")
}

pub(crate) fn is_archive(name: impl AsRef<Path>) -> bool {
    name.as_ref().extension().is_some_and(|end| end.eq_ignore_ascii_case("zip") || end.eq_ignore_ascii_case("skill"))
}

/// Whether a folder of the skill at the root of an import holds its own material, where a `SKILL.md` is a sample.
pub(crate) fn is_support_folder(name: impl AsRef<OsStr>) -> bool {
    ["assets", "references", "scripts", "templates"].iter().any(|folder| name.as_ref().eq_ignore_ascii_case(folder))
}
