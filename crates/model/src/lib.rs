//! Skilltree's typed models and their rules. No I/O, so the server and the wasm client share them.

mod access;
mod activity;
mod arguments;
mod draft;
mod error;
mod id;
mod import;
pub mod limits;
mod path;
mod profile;
mod revision;
mod route;
mod skill;
pub mod taxonomy;
mod text;
mod tree;

pub use access::{KeyInfo, KeyOptions, NewKey};
pub use activity::{ActivityPage, ActivityQuery, AgentReport, Event, EventDetail, EventType, Outcome};
pub use arguments::Arguments;
pub use draft::{Draft, DraftFile, FileContent, Intent, Proposal, ProposalStatus, Proposed, SpecProblem};
pub use error::{Error, Result};
pub use id::{ContentHash, RevisionId, SkillId, SkillRef, slug};
pub use import::*;
pub use path::BundlePath;
pub use profile::{Name, Permission, Profile, READER_PROFILE, Saving, SkillBundle};
pub use revision::{Base, Diff, FileChange, FileDiff, History, HistoryEntry, KeptFile, Published, Purged};
pub use route::{Candidate, JevReport, JevStatus, Level, Provider, Route, RouteRequest, RouteStatus, TraceStep};
pub use skill::{FileInfo, Filing, Scope, ScopeFilter, Skill, SkillPage, SkillQuery, SkillState, SkillSummary};
pub use taxonomy::Placement;
pub use text::{count_of, first_sentence, grouped, percent, shorten};
pub use tree::{NodeType, TreeNode, TreeQuery};
