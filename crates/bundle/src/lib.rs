//! Reads skills from folders, archives, git and manifests. It never knows the database, and never changes what it reads.
//!
//! [`discover`] finds the skills in a source, and [`read_all`] turns each into a [`Bundle`]. Whatever is repaired or
//! left out on the way, clutter apart, comes back as a [`Problem`](skilltree_model::Problem).
//!
//! Imports go one way: from `source`, through `search` and `manifest`, to `discovery` and `reading`; then to the kinds
//! of skill (`folder`, `archive`, `command`, `manifest_skill`), their `listing`, and the parsers.

mod archive;
mod bundle;
mod command;
mod curation;
mod discovery;
mod document;
mod exclusion;
mod folder;
mod frontmatter;
mod git;
mod hash;
mod header;
mod json;
mod links;
mod listing;
mod manifest;
mod manifest_skill;
mod marketplace;
mod member;
mod network;
pub mod package;
mod paths;
mod privacy;
mod problem;
mod reading;
mod remote_plugin;
mod repair;
mod search;
mod shared;
mod source;
mod version;
mod web;
mod yaml;

pub use bundle::Bundle;
pub use curation::{Curation, ExportedState};
pub use discovery::Discovery;
pub use document::{decode, split_frontmatter};
pub use exclusion::{is_clutter_path, secret_by_name};
pub use frontmatter::{frontmatter_json, unportable_yaml, yaml_json};
pub use git::GitAddress;
pub use hash::{Hasher, hash_bytes, revision_id};
pub use header::{CODEX_SETTINGS, Header, forbids_implicit_use, trigger_phrases};
pub use links::file_links;
pub use manifest::{EXPORT_MANIFEST, EXPORT_SKILLS, ExportedWorkflow, exported_workflows};
pub use member::read_up_to;
pub use network::{Download, Network, fetch_each, may_lead_to};
pub use paths::expand_home;
pub use reading::{Location, Reading, glance_at_all, read_all};
pub use search::discover;
pub use shared::{SharedFiles, shared_path};
pub use source::Source;
pub use version::compare_versions;
pub use web::WebAddress;
