//! The command line: arguments, settings and terminal output. It knows no SQL and no web page.

mod access;
mod activity;
mod agents;
mod arguments;
mod backup;
mod check;
mod commands;
mod daily_backup;
mod doctor;
mod export;
mod folder;
mod output;
mod placement;
mod progress;
mod proposals;
mod question;
mod remote;
mod render;
mod revisions;
mod routing;
mod settings;
mod sources;
mod workflows;

pub use arguments::{Cli, Command, DemoArguments, LibraryCommand, ScriptArguments, ServeArguments};
pub use commands::run;
pub use daily_backup::{keep_daily_backups, leave_daily_backup};
pub use doctor::doctor;
pub use folder::{FolderArguments, FolderTools, Transport, list_folder, warn_of};
pub use output::{Output, report_error};
pub use remote::Remote;
pub use settings::Settings;
