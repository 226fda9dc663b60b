//! What is wrong with a skill or a library.

mod finding;
mod overlap;
mod trigger;
mod usage;
mod why;

pub use finding::*;
pub use overlap::*;
pub use trigger::*;
pub use usage::*;
pub use why::*;
