//! Other tools' folders and configuration. It never knows the database.

mod bootstrap;
mod config;
mod connect;
mod copies;
mod directory;
mod edits;
mod files;
mod folders;
mod hiding;
mod hook;
mod launch;
mod ledger;
mod listing;
mod lock;
mod machine;
mod permission;
mod place;
mod recipes;
mod scan;
mod server;
pub mod transcripts;
mod watching;

pub use connect::{Connection, Undo, connection};
pub use copies::{FolderContents, Installed};
pub use files::real_path;
pub use folders::{AgentFolder, project_around};
pub use launch::{Launch, default_data_dir};
pub use ledger::Ledger;
pub use listing::{AgentList, Choice, Facts, Kind, ListedSkill, Need, Service, Shown, Switch};
pub use lock::{Lock, Locked};
pub use machine::Machine;
pub use place::Place;
pub use recipes::{http_recipes, stdio_recipes};
pub use scan::{BUILT_IN, ScannedFolder, scan};
pub use watching::Watching;
