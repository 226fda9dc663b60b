//! Workflows: their file, its validation and layout, the package that is generated from it, and the rules of a run.

mod brief;
mod document;
mod draft;
mod graph;
mod layout;
mod package;
mod records;
mod references;
mod report;
mod run;
#[cfg(test)]
mod tests;
mod validation;

pub use self::brief::{Assignment, Branch, Brief, Handoff, HandoffEntry, OpenStep};
pub use self::document::{Edge, FILE_NAME, Mode, Node, Tool, Workflow};
pub use self::draft::Draft;
pub use self::graph::Graph;
pub use self::layout::{Layout, Point, ROW_HEIGHT, arrange};
pub use self::package::PackageText;
pub use self::records::{
    Arrangement, Generation, InactiveSkill, RunDetail, RunEvent, RunId, RunList, RunQuery, RunSummary, Save,
    StoredWorkflow, Whereabouts,
};
pub use self::references::{Reference, References};
pub use self::report::{Action, Artifact, Decision, Entry, EntryKind, Report, StepOutcome};
pub use self::run::{Actor, Pin, Run, RunStatus, Step, StepStatus};
pub use self::validation::{Problem, ProblemKind, Spot, validate};
