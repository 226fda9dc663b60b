//! Ranks skills for a task and says how sure it is. It never knows the database or who is asking.
//!
//! A [`WordIndex`] ranks skills by their words. [`decide`] turns a ranking into a walk down the tree.

mod bm25;
mod confidence;
mod decision;
mod index;
pub mod jev;
mod pairs;
mod pool;
mod rank;
mod rarity;
mod search;
mod segment;
mod terms;
mod typos;
mod words;

pub use decision::{Decision, decide};
pub use index::{Document, Stamp, WordIndex};
pub use rank::Ranking;
pub use search::Hits;
