//! The real binary: its commands, its guards, and several of it at once.

#![allow(clippy::unwrap_used)]

mod agents;
mod commands;
mod folder;
mod guards;
mod native;
mod packages;
mod processes;
mod routing;
mod scripts;
mod sources;
mod support;
