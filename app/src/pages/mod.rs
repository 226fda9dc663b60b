//! One module for each page, with the server functions that feed it.

mod access;
#[cfg(feature = "ssr")]
mod activity;
mod add;
mod archive;
mod connect;
mod editor;
pub mod health;
#[cfg(feature = "ssr")]
mod history;
mod proposals;
mod purge;
#[cfg(feature = "ssr")]
mod settings;
#[cfg(feature = "ssr")]
mod skill;
mod suggestions;
#[cfg(feature = "ssr")]
mod tree;
pub mod workflows;

pub use access::{AccessPage, BundlePage, ProfilePage};
#[cfg(feature = "ssr")]
pub use activity::ActivityPage;
pub use add::AddPage;
pub use archive::ArchivePage;
pub use connect::ConnectPage;
pub use editor::EditorPage;
#[cfg(feature = "ssr")]
pub use history::HistoryPage;
pub use proposals::{ProposalsPage, waiting_proposals};
#[cfg(feature = "ssr")]
pub use settings::SettingsPage;
#[cfg(feature = "ssr")]
pub use skill::SkillPage;
pub use suggestions::suggest_skills;
#[cfg(feature = "ssr")]
pub use tree::TreePage;
