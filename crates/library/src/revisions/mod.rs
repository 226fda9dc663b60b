//! Changing skills, and reading their past. Nothing here loads the catalog, so no cost grows with the library.

mod archive;
mod diff;
mod draft;
mod gate;
mod history;
mod publish;
mod purge;
mod revise;
mod typed;

pub(crate) use self::gate::{Arrival, Gate, Screen, Sender, Verdict};
pub(crate) use self::publish::read_folder;
pub use self::revise::refuse_workflow;
pub(crate) use self::revise::{Act, Revising, checked_message};
pub use self::typed::as_typed;
