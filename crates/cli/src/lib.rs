//! The command line: arguments, settings and terminal output. It knows no SQL and no web page.

mod access;
mod agents;
mod arguments;
mod check;
mod commands;
mod output;
mod progress;
mod proposals;
mod remote;
mod render;
mod revisions;
mod routing;
mod settings;
mod sources;

pub use arguments::{Cli, Command, DemoArguments, LibraryCommand, ServeArguments};
pub use commands::run;
pub use output::{Output, report_error};
pub use remote::Remote;
pub use settings::Settings;
