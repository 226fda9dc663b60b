//! One module for each page, with the server functions that feed it.

mod activity;
mod add;
mod connect;
mod settings;
mod skill;
mod tree;

pub use activity::ActivityPage;
pub use add::AddPage;
pub use connect::ConnectPage;
pub use settings::SettingsPage;
pub use skill::SkillPage;
pub use tree::TreePage;
