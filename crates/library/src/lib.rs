//! The store and every operation on it. Web, MCP and CLI call these operations and say who is calling.
//!
//! Start at [`Library`], [`Owner`] and [`Host`], which list the services.

mod access;
mod activity;
mod backup;
mod config;
mod core;
mod doctor;
mod export;
mod extension;
mod file_lock;
mod folders;
mod gate;
mod handles;
mod health;
mod import;
mod installs;
mod inventory;
mod loading;
mod meaning;
mod organizer;
mod polling;
mod purge;
mod restore;
mod revisions;
mod routing;
mod scripts;
mod secrets;
mod skills;
mod text;
mod threads;
mod triggers;
mod workflows;

pub use skilltree_agents::{Launch, Machine, Place, http_recipes, project_around, stdio_recipes};
pub use skilltree_bundle::package::spec_problems;
pub use skilltree_bundle::{decode, frontmatter_json, split_frontmatter};
pub use skilltree_model::READER_PROFILE;
pub use skilltree_router::jev::VARIABLES as JEV_VARIABLES;

pub use crate::access::*;
pub use crate::activity::*;
pub use crate::backup::*;
pub use crate::config::{Config, ModelSource, Scripts};
pub use crate::core::{Caller, ChangeFeed, Version};
pub use crate::doctor::{Diagnosis, Verdict, diagnose};
pub use crate::export::*;
pub use crate::extension::Extension;
pub use crate::folders::Folders;
pub use crate::handles::*;
pub use crate::health::*;
pub use crate::import::*;
pub use crate::installs::*;
pub use crate::inventory::Inventory;
pub use crate::loading::*;
pub use crate::meaning::Embedding;
pub use crate::organizer::Organizer;
pub use crate::purge::Purging;
pub use crate::restore::*;
pub use crate::revisions::*;
pub use crate::routing::*;
pub use crate::scripts::ScriptRunner;
pub use crate::secrets::new_token;
pub use crate::skills::*;
pub use crate::triggers::Triggers;
pub use crate::workflows::*;
