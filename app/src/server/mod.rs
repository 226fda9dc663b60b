//! What only the server does: the page's frame, Markdown, and calling the library.

mod destinations;
pub mod highlight;
mod markdown;
mod shell;

use std::sync::Arc;

use leptos::prelude::use_context;
use skilltree_library::{Caller, Host, Library, Machine, NativeUse, Owner, Version};
use skilltree_model::{BundlePath, Diff, Error, FileInfo, NewKey, SkillId, SkillRef, TreeNode, TreeQuery, limits};

pub use self::destinations::destinations;
pub use self::markdown::{Markdown, render_markdown};
pub use self::shell::{MISSING_CLIENT, SignedOut, content_security_policy, shell, signed_out_page};
use crate::components::{Changes, SubjectNames};
use crate::error::PageResult;
use crate::live::Pulse;
use crate::undo::{Done, Undo};

/// What pages say about the server that they come from.
#[derive(Clone, Debug, Default)]
pub struct Installation {
    pub origin: String,
    pub public_origin: Option<String>,
    /// The Tailscale login that counts as the owner at the public origin.
    pub tailscale_login: Option<String>,
    /// The program and arguments with which an agent starts this library.
    pub stdio_command: Option<Vec<String>>,
    /// The line that signs a browser in to this library.
    pub open_command: Option<String>,
    /// Whether the owner set `SKILL_TREE_TOKEN`.
    pub has_token: bool,
    pub uses_postgres: bool,
    pub is_demo: bool,
    /// Whether the wasm client was built in.
    pub has_client: bool,
    /// The address below which styles, fonts and the client are served.
    pub assets: String,
}

impl Installation {
    pub(crate) fn mcp_url(&self) -> String {
        format!("{}/mcp", self.address())
    }

    pub(crate) fn address(&self) -> &str {
        self.public_origin.as_ref().unwrap_or(&self.origin)
    }
}

/// One request's library and caller. The server provides it only once the visitor is signed in.
#[derive(Clone)]
pub struct Visit {
    pub library: Library,
    pub caller: Caller,
    pub installation: Arc<Installation>,
}

/// What the server adds when it renders a whole page.
#[derive(Clone)]
pub struct FirstPage {
    /// The library's pulse from before the page's data was read.
    pub pulse: Pulse,
    /// The key that this very request created.
    pub new_key: Option<NewKey>,
}

impl Visit {
    pub(crate) fn current() -> PageResult<Self> {
        Ok(use_context().ok_or(Error::SignedOut)?)
    }

    /// The owner's services.
    pub fn owner(&self) -> skilltree_model::Result<Owner> {
        self.library.owner(&self.caller)
    }

    /// The services that touch this machine's files. The demo refuses them.
    pub fn host(&self) -> skilltree_model::Result<Host> {
        self.owner()?.host()
    }

    /// Nothing in the demo, or for a service that has no home folder.
    pub(crate) async fn native_use(&self) -> skilltree_model::Result<NativeUse> {
        match (self.host(), Machine::from_environment()) {
            (Ok(host), Ok(machine)) => host.transcripts.native_use_so_far(&machine).await,
            _ => Ok(NativeUse::default()),
        }
    }

    pub async fn pulse(&self) -> skilltree_model::Result<Pulse> {
        let Version { change, activity } = self.library.version().await?;
        Ok((change, activity))
    }

    /// A file's entry in the manifest, and its text unless it is too long for a page or is not text.
    pub(crate) async fn file_as_text(
        &self,
        skill: &SkillRef,
        path: &BundlePath,
    ) -> PageResult<(FileInfo, Option<String>)> {
        let (file, bytes) = self.library.skills.read_file(&self.caller, skill, path, 0..limits::SKILL_MD_BYTES).await?;
        let text = String::from_utf8(bytes).ok().filter(|text| text.len() as u64 == file.bytes && !text.contains('\0'));
        Ok((file, text))
    }

    /// A diff between stored revisions of a skill, with the findings of the newer one.
    pub(crate) async fn changes(&self, diff: Diff) -> PageResult<Changes> {
        let newer = SkillRef { id: diff.id, revision: Some(diff.to.to_string()) };
        let checks = self.library.checks.check_skills(&self.caller, Some(&newer)).await?;
        Ok(Changes::new(diff.files, checks.into_iter().flat_map(|check| check.findings).collect()))
    }

    /// Moves a skill in the tree, and says where it went and how to move it back.
    pub(crate) async fn refile(&self, id: SkillId, category: &str, branch: Option<&str>) -> PageResult<Done> {
        let before = self.library.skills.show(&self.caller, &id.clone().into()).await?.summary.placement();
        let after = self.owner()?.organizer.move_skill(&id, category, branch).await?.placement();
        let names = SubjectNames::of(&self.outline(TreeQuery::default()).await?);
        Ok(Done::saying(format!("Moved {id} to {}.", names.path(&after))).undone_by(Undo::Move(id, before)))
    }

    /// Empty if there are none.
    pub(crate) async fn routing_notes(&self, id: &SkillId) -> skilltree_model::Result<String> {
        let notes = self.owner()?.tuning.teaching(Some(id)).await?.notes.pop();
        Ok(notes.map(|notes| notes.text).unwrap_or_default())
    }

    /// The categories and their branches, without their skills.
    pub(crate) async fn outline(&self, query: TreeQuery) -> PageResult<TreeNode> {
        Ok(self.library.skills.tree(&self.caller, &TreeQuery { depth: Some(2), ..query }).await?)
    }
}

pub fn is_picture(path: &BundlePath) -> bool {
    picture_type(path).is_some()
}

/// The media type of a picture. SVG can carry a script, and so must only ever be given to an `<img>`.
pub fn picture_type(path: &BundlePath) -> Option<&'static str> {
    match path.as_str().rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "png" => Some("image/png"),
        "jpg" | "jpeg" => Some("image/jpeg"),
        "gif" => Some("image/gif"),
        "svg" => Some("image/svg+xml"),
        "webp" => Some("image/webp"),
        _ => None,
    }
}
