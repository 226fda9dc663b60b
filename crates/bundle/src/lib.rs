//! Reads skills from folders, archives, git and manifests. It never knows the database, and never changes what it reads.
//!
//! [`discover`] finds the skills in a source, and [`read_all`] turns each into a [`Bundle`]. Whatever is repaired or
//! left out on the way, clutter apart, comes back as a [`Problem`](skilltree_model::Problem).

mod archive;
mod bundle;
mod command;
mod discovery;
mod document;
mod exclusion;
mod fixtures;
mod folder;
mod frontmatter;
mod git;
mod hash;
mod header;
mod layout;
mod links;
mod listing;
mod manifest;
mod member;
pub mod package;
mod plugin;
mod plugin_cache;
mod privacy;
mod reading;
mod repair;
mod search;
mod shared;
mod source;
mod version;
mod yaml;

pub use bundle::Bundle;
pub use discovery::{Curation, Discovery, discover};
pub use document::{decode, split_frontmatter};
pub use exclusion::{is_clutter_path, secret_by_name};
pub use frontmatter::{frontmatter_json, unportable_yaml};
pub use git::GitAddress;
pub use hash::{Hasher, hash_bytes, revision_id};
pub use header::{CODEX_SETTINGS, Header, forbids_implicit_use, trigger_phrases};
pub use links::file_links;
pub use manifest::{EXPORT_MANIFEST, EXPORT_SKILLS, ExportedWorkflow, Standing, exported_workflows};
pub use reading::{Location, Reading, read_all};
pub use shared::{SharedFiles, shared_path};
pub use source::{Source, expand_home};
pub use version::compare_versions;
