//! The router through its public interface.

mod decisions;
mod download;
mod embedding;
mod equivalence;
mod examples;
mod filing;
mod jev;
mod meaning;
mod model;
mod overlap;
mod ranking;
mod recommending;
mod saving;
mod searching;
mod vectors;

use skilltree_model::Route;
use skilltree_router::{Document, Query, Ranking, Stamp, Task, WordIndex};

/// Name, description and body. A skill's key is its position.
const SKILLS: &[[&str; 3]] = &[
    ["mend-broken-build", "Find why a CI build fails after a merge.", "Read the log of the red nightly job."],
    ["plan-meals", "Plan a week of dinners and a grocery list.", "Ask about allergies. Keep to the budget."],
    ["household-budget", "Track spending and make a monthly budget.", "List income, then rent and bills."],
    ["tune-postgresql", "Speed up slow queries before a deployment.", "Read the query plan, then the log."],
    ["polish-cv", "Improve a résumé for a job.", "Lead with results."],
    ["weekly-report", "根据提交记录撰写周报", "議事録をまとめる"],
    ["what-if", "Explore other outcomes of a decision.", "List the assumptions."],
];

fn document(key: u64, [name, description, body]: [&'static str; 3]) -> Document<'static> {
    Document { key, name, description, notes: "", body }
}

fn index_of(documents: &[Document<'_>]) -> WordIndex {
    let mut index = WordIndex::default();
    index.upsert(documents);
    index
}

fn documents() -> Vec<Document<'static>> {
    (0..).zip(SKILLS).map(|(key, skill)| document(key, *skill)).collect()
}

fn library() -> WordIndex {
    index_of(&documents())
}

fn rank_by_words(index: &WordIndex, task: &str, admits: &dyn Fn(u64) -> bool, pool: usize) -> Ranking {
    index.rank(&Query::new(&Task::new(task, None), admits, pool))
}

fn matched(ranking: &Ranking) -> Option<u64> {
    ranking.skills.first().filter(|(_, probability)| *probability >= Route::GATE).map(|(key, _)| *key)
}

fn everyone(_: u64) -> bool {
    true
}

fn stamp(change: u64) -> Stamp {
    Stamp { library: "home".to_owned(), change }
}
