//! The Jev client against the loopback mock.

mod failures;
mod limits;
mod routing;
mod settings;

use std::time::Duration;

use skilltree_jev_mock::{MockJev, Provider};
use skilltree_model::SkillId;
use skilltree_router::jev::{Ask, Jev, JevSettings, JevSkill};

const TASK: &str = "Find why the nightly build fails";

/// Owns what a [`JevSkill`] borrows: category, branch, id and description.
struct Shelf(Vec<(String, String, SkillId, String)>);

impl Shelf {
    /// From `category/branch/id` and a description.
    fn of(skills: impl IntoIterator<Item = (impl AsRef<str>, impl Into<String>)>) -> Self {
        let entries = skills.into_iter().map(|(path, description)| {
            let parts: Vec<&str> = path.as_ref().split('/').collect();
            (parts[0].to_owned(), parts[1].to_owned(), parts[2].parse().expect("a valid id"), description.into())
        });
        Self(entries.collect())
    }

    fn small() -> Self {
        Self::of([
            ("build/debugging/mend", "Find why a nightly build fails."),
            ("build/debugging/bisect", "Locate the commit behind a regression."),
            ("build/testing/cover", "Write unit tests."),
            ("life/food/cook", "Plan dinners and groceries."),
            ("life/travel/roam", "Book flights and hotels."),
            ("review/security/audit", "Look for weak passwords."),
        ])
    }

    /// Skill `sN`, dealt in turn to the categories and then to their branches.
    fn generated(skills: usize, categories: usize, branches: usize, description: &str) -> Self {
        let path = |n: usize| format!("c{}/b{}/s{n}", n % categories, n / categories % branches);
        Self::of((0..skills).map(|n| (path(n), description)))
    }

    fn skills(&self) -> Vec<JevSkill<'_>> {
        let skills = self.0.iter().map(|(category, branch, id, description)| JevSkill {
            id,
            description,
            notes: "",
            category,
            category_name: category,
            branch,
            branch_name: branch,
        });
        skills.collect()
    }
}

fn ask<'a>(task: &'a str, skills: &'a [JevSkill<'a>]) -> Ask<'a> {
    Ask { caller: "agent", epoch: 1, task, skills, ranked: skills.len() }
}

fn start(provider: Provider) -> (MockJev, Jev) {
    start_with(provider, |_| ())
}

fn start_with(provider: Provider, adjust: impl FnOnce(&mut JevSettings)) -> (MockJev, Jev) {
    let mock = MockJev::start(provider).expect("a loopback port");
    let settings = JevSettings::from_lookup(&|name| mock.variables().remove(name));
    let mut settings = settings.expect("valid settings").expect("Jev is set up");
    // No test may depend on the machine's speed.
    (settings.deadline, settings.backoff) = (Duration::from_secs(600), Duration::ZERO);
    adjust(&mut settings);
    (mock, Jev::new(settings))
}
