//! Finds what to read in a skill before trusting it. It is a review aid: finding nothing proves nothing.

mod secrets;
mod text;

pub use secrets::{Secret, secrets};
