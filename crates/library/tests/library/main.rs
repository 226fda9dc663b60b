//! The operations, on a real database: SQLite, or PostgreSQL when `SKILL_TREE_TEST_POSTGRES` names a server.

#![allow(clippy::unwrap_used)]

mod access;
mod accuracy;
mod activity;
mod agents;
mod backup;
mod catalog;
mod clearing;
mod database;
mod examples;
mod grants;
mod health;
mod identity;
mod import;
mod inventory;
mod jev;
mod learning;
mod meaning;
mod native;
mod operations;
mod placement;
mod processes;
mod proposals;
mod purge;
mod reading;
mod removing;
mod revisions;
mod routing;
mod sources;
mod support;
mod teaching;
mod usage;
mod visibility;
mod workflows;
mod worktrees;
mod writing;
