//! Other tools' folders and configuration. It never knows the database.

mod folders;
mod scan;

pub use folders::{AgentFolder, Machine, project_around};
pub use scan::{ScannedFolder, scan};
