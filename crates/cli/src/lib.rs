//! The command line: arguments, settings and terminal output. It knows no SQL and no web page.

mod access;
mod activity;
mod agents;
mod arguments;
mod check;
mod commands;
mod folder;
mod output;
mod placement;
mod progress;
mod proposals;
mod remote;
mod render;
mod revisions;
mod routing;
mod settings;
mod sources;
mod workflows;

pub use arguments::{Cli, Command, DemoArguments, LibraryCommand, ScriptArguments, ServeArguments};
pub use commands::run;
pub use folder::{FolderArguments, FolderTools, Transport, list_folder, warn_of};
pub use output::{Output, report_error};
pub use remote::Remote;
pub use settings::Settings;
