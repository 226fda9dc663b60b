//! Pieces that several pages share. Each takes the model's types and fetches nothing.

mod controls;
mod decision;
mod diff;
mod example_tasks;
mod frame;
mod palette;
mod timeline;

pub use controls::*;
pub use decision::*;
pub use diff::DiffView;
pub use example_tasks::ExampleTasks;
pub use frame::*;
pub use timeline::*;
