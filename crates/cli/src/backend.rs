//! What a command runs against: the library on this machine, or a server's.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use skilltree_library::{Caller, Config, Host, Library, Owner};
use skilltree_mcp::Handler;
use skilltree_model::workflow::{RunList, RunQuery};
use skilltree_model::{FileInfo, Intent, Proposed, Published, Result, Skill, SkillRef};

/// How much of a file is in memory at a time while it is fetched.
pub const FETCHED_BYTES: usize = 4 << 20;

/// Most commands need only `call`. The other methods are for what the owner's own machine does in a better way.
#[expect(async_fn_in_trait, reason = "a command runs on one thread")]
pub trait Backend {
    /// Runs any operation. Its reply and its errors are the same on either side.
    async fn call<Request: Handler<Reply: DeserializeOwned>>(&self, request: Request) -> Result<Request::Reply>;

    /// The library, for a command that only its owner can run.
    fn local(&self) -> Result<&Local>;

    /// A skill that is about to be used, which the activity records.
    async fn load_skill(&self, skill: &SkillRef) -> Result<Skill>;

    /// A skill to look at. Only the owner can do that without a handoff.
    async fn view_skill(&self, skill: &SkillRef) -> Result<Skill> {
        self.load_skill(skill).await
    }

    /// The next bytes of a file from an offset.
    async fn file_bytes(&self, skill: &SkillRef, file: &FileInfo, offset: u64) -> Result<Vec<u8>>;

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
    pub(crate) data_dir: PathBuf,
}

impl Local {
    pub async fn open(config: &Config) -> Result<Self> {
        let library = Library::open(config).await?;
        let owner = library.owner(&Caller::owner())?;
        Ok(Self { host: owner.host()?, owner, library, data_dir: config.data_dir.clone() })
    }

    pub async fn close(self) {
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

    async fn load_skill(&self, skill: &SkillRef) -> Result<Skill> {
        self.library.skills.hand_off(&Caller::owner(), skill).await
    }

    async fn view_skill(&self, skill: &SkillRef) -> Result<Skill> {
        self.library.skills.show(&Caller::owner(), skill).await
    }

    async fn file_bytes(&self, _: &SkillRef, file: &FileInfo, offset: u64) -> Result<Vec<u8>> {
        self.owner.review.read_listed_file(file, offset..offset + FETCHED_BYTES as u64).await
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
