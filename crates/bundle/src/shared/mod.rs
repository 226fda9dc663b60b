//! Files that a skill shares with others in its plugin or collection.
//!
//! They join its revision as `.shared/N/PATH`. The root of the plugin or collection is N folders up from the skill's
//! own, and PATH starts at that root.

mod collection;
mod gathering;
pub(crate) mod mentions;
mod neighbours;
mod stored;

pub(crate) use self::collection::{Collection, hash_shareable};
pub(crate) use self::neighbours::Neighbours;
pub use self::stored::{SharedFiles, shared_path};
