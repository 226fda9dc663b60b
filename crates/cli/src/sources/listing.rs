//! The long lists of an import's report, shortened so that the whole fits on a screen.

use skilltree_model::{Problem, ProblemGroup, SkillId, count_of, grouped};

use crate::render::{NAMES_SHOWN, first_of};

const LINES: usize = 6;
/// The places that are named for each kind of problem, beside the first.
const PLACES: usize = 2;

pub struct ListShortener {
    is_verbose: bool,
    /// Whether anything has been left out so far.
    pub is_shortened: bool,
}

impl ListShortener {
    pub fn new(is_verbose: bool) -> Self {
        Self { is_verbose, is_shortened: false }
    }

    /// A list of ids says how many it leaves out, and so does not count as shortened.
    pub fn names(&self, ids: &[SkillId]) -> String {
        first_of(ids, if self.is_verbose { usize::MAX } else { NAMES_SHOWN })
    }

    /// The first lines, and a count of the rest, each of which tells of one `noun`.
    pub fn lines(&mut self, mut lines: Vec<String>, noun: &str) -> Vec<String> {
        if self.shortens(lines.len()) {
            let rest = lines.split_off(LINES).len();
            lines.push(format!("and {}", count_of(rest, &format!("more {noun}"))));
        }
        lines
    }

    /// A line for each problem, or, where they are many, one for each kind.
    pub fn problems(&mut self, label: &str, problems: &[Problem]) -> Vec<String> {
        if !self.shortens(problems.len()) {
            return problems.iter().map(|problem| format!("{label}: {problem}")).collect();
        }
        let groups = ProblemGroup::of(problems);
        let (shown, rest) = groups.split_at(groups.len().min(LINES + 2));
        let mut lines = Vec::new();
        for group in shown {
            lines.push(format!("{label}: {}", group.first()));
            let others: Vec<_> = group.problems[1..].iter().map(|it| beside(&it.path, &group.first().path)).collect();
            lines.extend((!others.is_empty()).then(|| format!("  likewise: {}", first_of(&others, PLACES))));
        }
        if !rest.is_empty() {
            let count = rest.iter().map(|group| group.problems.len()).sum();
            lines.push(format!("{label}: {} more, of {}", grouped(count), count_of(rest.len(), "other kind")));
        }
        lines
    }

    /// One more line than the limit is as short as a count of the rest.
    fn shortens(&mut self, lines: usize) -> bool {
        let shortens = !self.is_verbose && lines > LINES + 1;
        self.is_shortened |= shortens;
        shortens
    }
}

/// A path without the folders that it shares with another.
fn beside<'a>(path: &'a str, other: &str) -> &'a str {
    let shared = path.match_indices('/').map(|(end, _)| end + 1).take_while(|end| other.starts_with(&path[..*end]));
    Some(&path[shared.last().unwrap_or(0)..]).filter(|rest| !rest.is_empty()).unwrap_or(path)
}
