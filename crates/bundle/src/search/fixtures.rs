//! Tells the dummy skills of a test suite from those that a source offers.

use std::collections::BTreeSet;

use crate::discovery::Discovery;
use crate::paths::SKILLS_FOLDER;
use crate::problem::problem;

const FIXTURES: &[&str] =
    &["__mocks__", "__snapshots__", "__tests__", "mock-skills", "test-data", "test-skills", "testdata"];
/// These are also good names for a plugin, or for a category of skills.
const TESTS: &[&str] = &["e2e-tests", "integration-tests", "test", "tests"];
const SEPARATORS: [char; 2] = ['/', '\\'];

impl Discovery {
    /// Takes out what was found in test folders below the origin `base`, which may itself be one.
    pub(crate) fn leave_out_fixtures(&mut self, base: &str) {
        let mut folders = BTreeSet::new();
        self.skills.retain(|skill| {
            let origin = skill.origin();
            let folder = test_folder(&origin, base);
            folders.extend(folder.map(str::to_owned));
            folder.is_none()
        });
        // Fixtures are often broken on purpose.
        self.problems.retain(|problem| test_folder(&problem.path, base).is_none_or(|it| !folders.contains(it)));
        let message = "the skills in it are test fixtures; import this folder by itself if you want them";
        self.excluded.extend(folders.iter().map(|folder| problem(folder, message)));
    }
}

/// The outermost test folder between `base` and the end of an origin.
fn test_folder<'a>(origin: &'a str, base: &str) -> Option<&'a str> {
    let below = origin.strip_prefix(base.trim_end_matches(SEPARATORS))?.strip_prefix(SEPARATORS)?;
    let mut above = base.trim_end_matches(SEPARATORS).rsplit(SEPARATORS).next().unwrap_or_default();
    let (mut end, mut is_among_skills) = (origin.len() - below.len(), false);
    for name in below.rsplit_once(SEPARATORS)?.0.split(SEPARATORS) {
        is_among_skills |= above == SKILLS_FOLDER;
        let plain = name.to_ascii_lowercase();
        let last_word = plain.trim_end_matches('_').rsplit(['-', '_', '.']).next().unwrap_or_default();
        let is_fixtures = matches!(last_word, "fixture" | "fixtures")
            || [plain.replace('_', "-"), plain.clone()].iter().any(|name| FIXTURES.contains(&&**name));
        let is_tests = TESTS.contains(&&*plain) && !is_among_skills;
        if (is_fixtures || is_tests) && above != "plugins" {
            return Some(&origin[..end + name.len()]);
        }
        (above, end) = (name, end + name.len() + 1);
    }
    None
}
