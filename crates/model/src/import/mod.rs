//! Importing: what it did, where skills come from, and what is kept about that.

mod grouping;
mod provenance;
mod report;
mod source;

pub use grouping::ProblemGroup;
pub use provenance::{Conflict, Provenance, Side};
pub use report::{FileChanges, ImportJob, ImportProgress, ImportReport, JobState, Problem, ProgressStage};
pub use source::{OfferedSkill, Scan, ScannedSkill, SourceInfo, SourceKind};
