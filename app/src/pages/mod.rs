//! One module for each page, with the server functions that feed it.

mod access;
mod activity;
mod add;
mod archive;
mod connect;
mod editor;
mod health;
mod history;
mod proposals;
mod purge;
mod remove;
mod settings;
mod skill;
mod table;
mod teaching;
mod tree;
pub mod workflows;

#[cfg(feature = "ssr")]
pub use access::issue_key;
pub use access::{AccessPage, BundlePage, FreshKey, ProfilePage};
pub use activity::ActivityPage;
pub use add::AddPage;
pub use archive::ArchivePage;
pub use connect::AgentsPage;
pub use editor::EditorPage;
pub use health::HealthPage;
pub use history::HistoryPage;
pub use proposals::{ProposalsPage, waiting_proposals};
pub use remove::RemovePage;
pub use settings::SettingsPage;
pub use skill::SkillPage;
pub use table::TablePage;
pub use tree::{RouteTask, TreePage};
