//! Skilltree's typed models and their rules. No I/O, so the server and the wasm client share them.

mod access;
mod activity;
mod agents;
mod draft;
mod error;
mod evaluation;
mod fingerprint;
pub mod health;
mod id;
mod import;
pub mod limits;
mod merge;
mod native;
#[cfg(feature = "operations")]
pub mod operations;
mod path;
mod profile;
mod recommendation;
mod removal;
mod revision;
mod route;
mod script;
mod setup;
mod skill;
mod table;
pub mod taxonomy;
mod teaching;
mod text;
mod tree;
pub mod workflow;

pub use access::{KeyInfo, KeyOptions, NewKey};
pub use activity::*;
pub use agents::*;
pub use draft::{
    Draft, DraftFile, FileContent, Intent, Proposal, ProposalEffects, ProposalStatus, Proposed, SpecProblem,
    skill_template,
};
pub use error::{Error, Result, StorageFault};
pub use evaluation::{Attempt, Band, Evaluation, LabelledTask, Scores};
pub use fingerprint::Fingerprint;
pub use id::{ContentHash, RevisionId, SkillId, SkillRef, slug};
pub use import::*;
pub use merge::{FileConflict, LineConflict, MergeOutcome};
pub use native::*;
pub use path::BundlePath;
pub use profile::{DEMO_PROFILE, Name, Permission, Profile, READER_PROFILE, Saving, SkillBundle};
pub use recommendation::{RecommendRequest, Recommendations, Recommended};
pub use removal::Removal;
pub use revision::{Base, Diff, FileChange, FileDiff, History, HistoryEntry, KeptFile, Published, Purged};
pub use route::*;
pub use script::{SCRIPT_DEFAULT_SECONDS, SCRIPT_MOST_SECONDS, SCRIPT_OUTPUT_BYTES, ScriptCall, ScriptEnd, ScriptRun};
pub use setup::{JevSetup, MeaningSetup};
pub use skill::*;
pub use table::*;
pub use taxonomy::Placement;
pub use teaching::*;
pub use text::*;
pub use tree::*;
