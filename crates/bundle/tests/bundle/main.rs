//! Reads folders and archives through the public API, as an import does.

mod archives;
mod disputed;
mod files;
mod fixture;
mod frontmatter;
mod identity;
mod layout;
#[cfg(unix)]
mod links;
mod package;
mod plugins;
mod properties;
mod refused;
mod revision;
mod shared;
mod sources;
