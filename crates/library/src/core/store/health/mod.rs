//! What Health keeps, and what it reads of the activity.

mod decisions;
mod inspections;
mod marks;
mod triggers;
mod usage;

pub use self::inspections::Inspection;
pub use self::marks::PurgeMark;
pub use self::triggers::StoredTest;
