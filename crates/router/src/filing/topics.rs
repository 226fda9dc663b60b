//! What belongs in each built-in branch.
//!
//! `topics.txt` has three lines for each, and then an empty one: the branch's id; typical skills, in a phrase each,
//! between bars; and keywords of up to three words, between commas. A `~` marks a keyword that is only a hint.
//! After a change, make `topics.vectors` again, as `tools/tuning/README.md` says.

use std::sync::LazyLock;

use skilltree_model::Placement;

pub struct Topic {
    pub category: &'static str,
    branch: &'static str,
    /// The typical skills and, as one more, the keywords that are more than hints.
    pub prototypes: Vec<String>,
    pub keywords: Vec<&'static str>,
}

pub static TOPICS: LazyLock<Vec<Topic>> = LazyLock::new(|| {
    let lines: Vec<&str> = include_str!("topics.txt").lines().filter(|line| !line.is_empty()).collect();
    lines.as_chunks().0.iter().filter_map(Topic::parse).collect()
});

impl Topic {
    pub fn placement(&self) -> Placement {
        Placement { category: self.category.to_owned(), branch: self.branch.to_owned() }
    }

    fn parse([id, prototypes, keywords]: &[&'static str; 3]) -> Option<Self> {
        let (category, branch) = id.split_once('/')?;
        let keywords: Vec<&str> = keywords.split(", ").collect();
        let telling: Vec<&str> = keywords.iter().copied().filter(|keyword| !is_hint(keyword)).collect();
        let prototypes = prototypes.split(" | ").map(str::to_owned).chain([telling.join(", ")]).collect();
        Some(Self { category, branch, prototypes, keywords })
    }
}

pub fn is_hint(keyword: &str) -> bool {
    keyword.starts_with('~')
}

#[cfg(test)]
mod tests {
    use skilltree_model::taxonomy::BRANCHES;

    use super::*;

    #[test]
    fn the_topics_are_the_built_in_branches() {
        let topics: Vec<String> = TOPICS.iter().map(|topic| topic.placement().branch_id()).collect();
        assert_eq!(topics, BRANCHES.iter().map(|branch| branch.id).collect::<Vec<_>>());
    }
}
