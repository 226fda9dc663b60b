//! Other tools' folders and configuration. It never knows the database.

mod config;
mod connect;
mod copies;
mod files;
mod folders;
mod launch;
mod ledger;
mod lock;
mod place;
mod recipes;
mod scan;

pub use connect::{configured_program, connect, setup_state};
pub use copies::Standing;
pub use folders::{AgentFolder, Machine, project_around};
pub use launch::{Launch, default_data_dir};
pub use ledger::{Installed, Ledger};
pub use lock::{Lock, Locked};
pub use place::Place;
pub use recipes::{http_recipes, stdio_recipes};
pub use scan::{ScannedFolder, scan};
