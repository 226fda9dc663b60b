//! Other machines' libraries, from which this machine installs skills.

use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use skilltree_model::{Draft, FileInfo, MergeOutcome, Name, Result, SkillId, SkillRef, TeamSkill};

/// A team's server, as one key sees it. The command line has the one implementation, since it has the client.
pub trait Team: Debug + Send + Sync {
    /// In the form that lock files have.
    fn address(&self) -> &str;

    /// The key's profile, and all of its skills that are no workflows.
    fn grant(&self) -> BoxFuture<'_, Result<(Option<Name>, Vec<SkillId>)>>;

    /// One answer for each of `wanted`.
    fn skills(&self, wanted: Vec<SkillRef>) -> BoxFuture<'_, Result<Vec<Result<TeamSkill>>>>;

    /// The next bytes of a file from an offset.
    fn read<'a>(&'a self, skill: &'a SkillRef, file: &'a FileInfo, offset: u64) -> BoxFuture<'a, Result<Vec<u8>>>;

    fn save_edit(&self, draft: Draft) -> BoxFuture<'_, Result<MergeOutcome>>;
}

/// Finds the servers that the user of a data folder has logged in to.
pub type FindLogins = fn(&Path) -> Vec<Arc<dyn Team>>;

/// The only servers that are ever asked for anything. A lock file chooses among them, and cannot add one.
#[derive(Clone, Debug, Default)]
pub struct Teams {
    /// The one that `--server` names.
    pub chosen: Option<Arc<dyn Team>>,
    pub find_logins: Option<FindLogins>,
    /// The address at which teammates reach this library.
    pub own_address: Option<String>,
}
