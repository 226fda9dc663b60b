//! Ranks skills for a task and says how sure it is. It never knows the database or who is asking.
//!
//! A [`WordIndex`] ranks skills for a [`Task`] by their words and, given the [`Vectors`] that a [`Model`] made, by
//! their meaning. [`decide`] turns a ranking into a walk down the tree, and [`file_by_meaning`] places a skill there.

mod bm25;
mod comparison;
mod confidence;
mod copies;
mod decision;
mod disclaimers;
mod disk;
mod endings;
mod examples;
mod filing;
pub mod http;
mod index;
pub mod jev;
mod language;
mod lessons;
mod meaning;
mod model;
mod overlap;
mod pace;
mod pairs;
mod pool;
mod prompts;
mod rank;
mod rarity;
mod recommend;
mod search;
mod segment;
mod task;
mod terms;
mod typos;
mod vectors;
mod word_scores;
mod words;

pub use comparison::group_tasks;
pub use confidence::{Evidence, odds_in_whole};
pub use copies::Precedence;
pub use decision::{Decision, decide, round};
pub use disk::{checked, checksum};
pub use examples::Example;
pub use filing::{embed_topics, file_by_meaning, file_by_words};
pub use index::{Checking, Document, Stamp, WordIndex};
pub use language::Language;
pub use model::{Model, ModelError, Pace};
pub use overlap::{Likeness, Pair, Sketch, overlaps};
pub use rank::{Query, Ranking};
pub use recommend::{Recommendation, Selection};
pub use search::Hits;
pub use task::Task;
pub use vectors::{ContentDigest, Embedded, Stage, Vector, Vectors};
