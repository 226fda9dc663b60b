//! What a command runs against: the library on this machine, or a server's.

use std::path::Path;

use serde::de::DeserializeOwned;
use skilltree_library::{Caller, Config, Host, Library, Owner};
use skilltree_mcp::Handler;
use skilltree_model::workflow::{RunList, RunQuery};
use skilltree_model::{
    Draft, FileInfo, Intent, MergeOutcome, Proposed, Published, Result, RevisionId, Skill, SkillRef,
};

/// How much of a file is in memory at a time while it is fetched.
pub const FETCHED_BYTES: usize = 4 << 20;

/// A folder in which a skill was edited.
pub struct EditedFolder<'a> {
    pub intent: Intent,
    /// The files of the revision that it started from.
    pub before: &'a [FileInfo],
    pub path: &'a Path,
}

/// Most commands need only `call`. The other methods are for what the owner's own machine does in a better way.
#[expect(async_fn_in_trait, reason = "a command runs on one thread")]
pub trait Backend {
    /// Runs any operation. Its reply and its errors are the same on either side.
    async fn call<Request: Handler<Reply: DeserializeOwned>>(&self, request: Request) -> Result<Request::Reply>;

    /// The library, for a command that only its owner can run.
    fn local(&self) -> Result<&Local>;

    /// The server's address, unless the library is on this machine.
    fn server(&self) -> Option<&str>;

    /// The settings of this machine's own library.
    fn config(&self) -> &Config;

    /// This machine's own library, which sets its agents up and keeps its installed copies.
    async fn own(&self) -> Result<&Local>;

    /// A skill that is about to be used, which the activity records.
    async fn load_skill(&self, skill: &SkillRef) -> Result<Skill>;

    /// A skill to look at. Only the owner can do that without a handoff.
    async fn view_skill(&self, skill: &SkillRef) -> Result<Skill> {
        self.load_skill(skill).await
    }

    /// The next bytes of a file from an offset.
    async fn file_bytes(&self, skill: &SkillRef, file: &FileInfo, offset: u64) -> Result<Vec<u8>>;

    /// Publishes an edit, or proposes it if that is all that the key may do. It is merged with newer work.
    async fn save_folder(&self, edit: EditedFolder<'_>) -> Result<MergeOutcome>;

    /// The files that the folder must get, or lose, to be an edit of `current`.
    async fn catch_up_folder(&self, edit: EditedFolder<'_>, current: &RevisionId) -> Result<Draft>;

    async fn publish_from(&self, folder: &Path, intent: Intent) -> Result<Published>;

    async fn propose_from(&self, folder: &Path, intent: Intent) -> Result<Proposed>;

    /// A key gets only the latest of the unfinished ones.
    async fn list_runs(&self, query: RunQuery) -> Result<RunList>;
}

/// The library on this machine. Whoever can open it is its owner.
pub struct Local {
    pub(crate) library: Library,
    pub(crate) owner: Owner,
    pub(crate) host: Host,
    config: Config,
}

impl Local {
    pub async fn open(config: &Config) -> Result<Self> {
        let library = Library::open(config).await?;
        let owner = library.owner(&Caller::owner())?;
        Ok(Self { host: owner.host()?, owner, library, config: config.clone() })
    }

    pub async fn close(&self) {
        self.library.close().await;
    }
}

impl Backend for Local {
    async fn call<Request: Handler>(&self, request: Request) -> Result<Request::Reply> {
        request.run(&self.library, &Caller::owner()).await
    }

    fn local(&self) -> Result<&Local> {
        Ok(self)
    }

    fn server(&self) -> Option<&str> {
        None
    }

    fn config(&self) -> &Config {
        &self.config
    }

    async fn own(&self) -> Result<&Local> {
        Ok(self)
    }

    async fn load_skill(&self, skill: &SkillRef) -> Result<Skill> {
        self.library.skills.hand_off(&Caller::owner(), skill).await
    }

    async fn view_skill(&self, skill: &SkillRef) -> Result<Skill> {
        self.library.skills.show(&Caller::owner(), skill).await
    }

    async fn file_bytes(&self, _: &SkillRef, file: &FileInfo, offset: u64) -> Result<Vec<u8>> {
        self.owner.review.read_listed_file(file, offset..offset + FETCHED_BYTES as u64).await
    }

    async fn save_folder(&self, edit: EditedFolder<'_>) -> Result<MergeOutcome> {
        self.host.folders.publish_folder_merging(edit.intent, edit.path).await
    }

    async fn catch_up_folder(&self, edit: EditedFolder<'_>, current: &RevisionId) -> Result<Draft> {
        self.host.folders.merge_folder(edit.intent, edit.before, current, edit.path).await
    }

    async fn publish_from(&self, folder: &Path, intent: Intent) -> Result<Published> {
        self.host.folders.publish_folder(intent, folder).await
    }

    async fn propose_from(&self, folder: &Path, intent: Intent) -> Result<Proposed> {
        self.host.folders.propose_folder(intent, folder).await
    }

    async fn list_runs(&self, query: RunQuery) -> Result<RunList> {
        self.library.workflows.runs(&Caller::owner(), &query).await
    }
}
