//! Pieces that several pages share.

mod actions;
mod controls;
mod decision;
mod diff;
mod example_tasks;
mod header;
mod keyed;
mod lessons;
mod loaded;
mod palette;
mod post;
mod search;
mod select;
mod suggestions;
mod text;
mod timeline;
mod versioned;

pub use actions::{Actions, Feedback, request};
pub use controls::*;
pub use decision::*;
pub use diff::*;
pub use example_tasks::ExampleTasks;
pub use header::Header;
pub use keyed::*;
pub use lessons::Lessons;
pub use loaded::*;
#[cfg(feature = "ssr")]
pub use palette::Destination;
pub use post::*;
pub use search::Search;
pub use select::{Choice, Select, place_choices};
pub use suggestions::{SkillField, Suggestions};
pub use text::*;
pub use timeline::*;
pub use versioned::*;
