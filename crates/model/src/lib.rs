//! Skilltree's typed models and their rules. No I/O, so the server and the wasm client share them.

mod access;
mod activity;
mod arguments;
mod error;
mod evaluation;
mod id;
mod import;
pub mod limits;
mod path;
mod recommendation;
mod route;
mod setup;
mod skill;
pub mod taxonomy;
mod teaching;
mod text;
mod tree;

pub use access::{KeyInfo, NewKey};
pub use activity::{ActivityPage, ActivityQuery, AgentReport, Event, EventDetail, EventType, Outcome};
pub use arguments::Arguments;
pub use error::{Error, Result};
pub use evaluation::{Attempt, Band, Evaluation, LabelledTask, Scores};
pub use id::{ContentHash, RevisionId, SkillId, SkillRef, slug};
pub use import::*;
pub use path::BundlePath;
pub use recommendation::{RecommendRequest, Recommendations, Recommended};
pub use route::{Candidate, JevReport, JevStatus, Level, Provider, Route, RouteRequest, RouteStatus, TraceStep};
pub use setup::{JevSetup, MeaningSetup};
pub use skill::{FileInfo, Filing, Scope, ScopeFilter, Skill, SkillPage, SkillQuery, SkillState, SkillSummary};
pub use taxonomy::Placement;
pub use teaching::{ExampleTask, RoutingNotes, Teaching};
pub use text::{count_of, first_sentence, grouped, percent, shorten};
pub use tree::{NodeType, TreeNode, TreeQuery};
