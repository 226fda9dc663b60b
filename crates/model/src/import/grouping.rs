//! Problems of one kind, gathered so that a report on hundreds of skills stays short.

use std::collections::HashMap;

use super::Problem;

/// Problems whose messages differ only in the names, paths and numbers that they give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProblemGroup<'a> {
    /// Never empty.
    pub problems: Vec<&'a Problem>,
}

impl<'a> ProblemGroup<'a> {
    /// Skills that were not imported come first, since those matter most, and then the larger groups.
    pub fn of(problems: &'a [Problem]) -> Vec<Self> {
        let (mut groups, mut places) = (Vec::<Self>::new(), HashMap::new());
        for problem in problems {
            let place = *places.entry(wording(&problem.message)).or_insert(groups.len());
            if place == groups.len() {
                groups.push(Self { problems: Vec::new() });
            }
            groups[place].problems.push(problem);
        }
        groups.sort_by_key(|group| (!group.first().message.starts_with("not "), usize::MAX - group.problems.len()));
        groups
    }

    /// The one that stands for all.
    pub fn first(&self) -> &'a Problem {
        self.problems[0]
    }

    /// Whether all of them say exactly the same.
    pub fn is_uniform(&self) -> bool {
        self.problems.iter().all(|problem| problem.message == self.first().message)
    }
}

/// The plain words of a message, without what is in backticks or brackets, and without paths and numbers.
fn wording(message: &str) -> String {
    let mut depth = 0_usize;
    let is_outside = |c: &char| {
        depth = (depth + usize::from(*c == '(')).saturating_sub(usize::from(*c == ')'));
        depth == 0 && *c != ')'
    };
    let prose: String = message.split('`').step_by(2).flat_map(str::chars).filter(is_outside).collect();
    let words = prose.split_whitespace().map(|word| word.trim_end_matches([',', ';', ':', '.']));
    // The plural goes too, so that `1 file` and `2 files` read alike.
    let plain = words.filter(|word| word.chars().all(char::is_alphabetic)).map(|word| word.trim_end_matches('s'));
    plain.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_that_differ_only_in_names_are_one_group() {
        let problems = [
            "identical to /a/one",
            "a different skill is called `one`, so this one is `one-b`",
            "identical to /a/two",
            "the frontmatter is not valid YAML (a tab (at 2)), so it was read field by field",
            "a different skill is called `two`, so this one is `two-b`",
            "the frontmatter is not valid YAML (no key), so it was read field by field",
            "identical to https://example.com/kit!/three",
            "not imported: SKILL.md is empty",
        ]
        .map(|message| Problem { path: String::new(), message: message.to_owned() });
        let groups = ProblemGroup::of(&problems);
        let sizes: Vec<_> = groups.iter().map(|group| (&group.first().message[..9], group.problems.len())).collect();
        assert_eq!(sizes, [("not impor", 1), ("identical", 3), ("a differe", 2), ("the front", 2)]);
    }
}
