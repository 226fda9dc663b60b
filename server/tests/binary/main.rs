//! The real binary: its commands, its guards, and several of it at once.

#![allow(clippy::unwrap_used)]

mod activity;
mod agents;
mod backup;
mod commands;
mod everyday;
mod folder;
mod guards;
mod health;
mod loading;
mod marketplace;
mod native;
mod packages;
mod processes;
mod program;
mod reference;
mod remote;
mod replicas;
mod routing;
mod scripts;
mod setup;
mod sources;
mod support;
mod team;
mod webmcp;
mod workflows;
