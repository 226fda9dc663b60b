//! The user's own library and a team's, as one.

mod lists;
mod routes;
mod server;
mod sides;
mod tools;

pub use self::routes::{JointRoute, TEAM_PREFIX, join_suggestions};
pub use self::server::JointServer;
pub use self::sides::TEAM_DEADLINE;
