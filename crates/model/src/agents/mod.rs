//! The agents that Skilltree can set up, and the state of what it installed for them.

mod agent;
mod layout;
mod setup;
mod status;
mod sync;

use serde::{Deserialize, Serialize};

pub use self::agent::{Agent, AgentFolders};
pub use self::layout::*;
pub use self::setup::*;
pub use self::status::*;
pub use self::sync::*;

/// The tools of a key that may only read. They change nothing but the record of activity, so `connect` permits them.
pub const READING_TOOLS: [&str; 10] = [
    "route_query",
    "recommend_skills",
    "get_skill",
    "get_skill_file",
    "list_skills",
    "get_skill_tree",
    "get_activity",
    "report_skill_activity",
    "get_skill_history",
    "diff_skill",
];

/// How to set one agent up by hand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub agent: Agent,
    /// Where the text goes.
    pub place: String,
    pub text: String,
}
