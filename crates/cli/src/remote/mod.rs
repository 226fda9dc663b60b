//! Another machine's library, with the rights of a key.

mod connection;
mod team;

use std::path::Path;
use std::sync::Arc;

use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use skilltree_agents::Logins;
use skilltree_bundle::package::{LoadedFolders, Package, read_header};
use skilltree_library::Config;
use skilltree_mcp::Handler;
use skilltree_model::operations::{
    CatchUpEdit, GetSkill, ListWorkflows, ProposeSkillUpdate, PublishSkill, SaveEdit, SentFile,
};
use skilltree_model::workflow::{RunList, RunQuery};
use skilltree_model::{
    Draft, Error, FileContent, FileInfo, Intent, MergeOutcome, Proposed, Published, Result, RevisionId, Skill, SkillId,
    SkillRef,
};
use tokio::sync::OnceCell;

pub use self::connection::{Connection, canonical_address};
pub use self::team::find_logins;
use crate::backend::{Backend, EditedFolder, Local};

#[derive(Clone)]
pub struct Remote {
    pub(crate) connection: Connection,
    /// Where the skills that an agent loads from the server are written.
    pub(crate) folders: LoadedFolders,
    /// Whether its key is one that `login` keeps.
    pub(crate) is_logged_in: bool,
    /// Of this machine's own library, with this server chosen.
    pub(crate) config: Arc<Config>,
    own: Arc<OnceCell<Local>>,
}

impl Remote {
    /// Checks the address, and finds its key. Nothing is sent yet.
    pub fn new(address: &str, config: &Config) -> Result<Self> {
        let (address, logins) = (canonical_address(address)?, Logins::read(&config.data_dir)?);
        let kept = logins.keys.get(&address).map(|key| key.as_str().into());
        let is_logged_in = kept.is_some();
        let key = kept.or_else(|| config.token.clone()).ok_or_else(|| {
            let hint = format!("run `skilltree login {address}`, or set SKILL_TREE_TOKEN to a key that was made there");
            Error::invalid("`--server` needs a key", hint)
        })?;
        if !is_logged_in {
            refuse_others_key(&logins, key.expose_secret(), &address)?;
        }
        let connection = Connection::new(&address, key.clone())?;
        let folders = match is_logged_in {
            true => LoadedFolders::for_team(&config.data_dir, &address),
            false => LoadedFolders::for_server(&config.data_dir, connection.endpoint(), key.expose_secret()),
        };
        let mut config = Config { token: None, ..config.clone() };
        config.teams.chosen = Some(Arc::new(connection.clone()));
        Ok(Self { connection, folders, is_logged_in, config: config.into(), own: Arc::default() })
    }

    /// The servers that the user has logged in to.
    pub fn logins(config: &Config) -> Result<Vec<Self>> {
        Logins::read(&config.data_dir)?.keys.keys().map(|address| Self::new(address, config)).collect()
    }

    pub fn is_logged_in(&self) -> bool {
        self.is_logged_in
    }

    pub async fn close(self) {
        if let Some(own) = Arc::into_inner(self.own).and_then(OnceCell::into_inner) {
            own.close().await;
        }
    }
}

/// A key that is kept for one server is never sent to another.
pub fn refuse_others_key(logins: &Logins, key: &str, address: &str) -> Result<()> {
    let Some(other) = logins.other_server_of(key, address) else { return Ok(()) };
    let hint = format!("use a key that was made there; if the server has moved, run `skilltree logout {other}` first");
    Err(Error::invalid(format!("this key is kept for {other}, so it is not sent to {address}"), hint))
}

impl Backend for Remote {
    async fn call<Request: Handler<Reply: DeserializeOwned>>(&self, request: Request) -> Result<Request::Reply> {
        self.connection.request(request).await
    }

    fn server(&self) -> Option<&str> {
        Some(self.connection.address())
    }

    fn config(&self) -> &Config {
        &self.config
    }

    async fn own(&self) -> Result<&Local> {
        self.own.get_or_try_init(|| Local::open(&self.config)).await
    }

    fn local(&self) -> Result<&Local> {
        let cause = "no key may do this, so it does not work with `--server`";
        Err(Error::invalid(cause, "run it on the machine that holds the library"))
    }

    async fn load_skill(&self, wanted: &SkillRef) -> Result<Skill> {
        let skill = self.call(GetSkill { id: wanted.to_string(), ..Default::default() }).await?;
        let is_pinned = wanted.revision.iter().all(|digits| skill.summary.revision.starts_with(digits));
        if skill.summary.id != wanted.id || !is_pinned {
            return Err(self.connection.unexpected(format!("it sent {} for {wanted}", skill.summary.pinned())));
        }
        Ok(skill)
    }

    async fn file_bytes(&self, skill: &SkillRef, file: &FileInfo, offset: u64) -> Result<Vec<u8>> {
        self.connection.file_bytes(skill, file, offset).await
    }

    async fn save_folder(&self, edit: EditedFolder<'_>) -> Result<MergeOutcome> {
        let (draft, local_notes) = changes_in(edit)?;
        let mut outcome = self.call(SaveEdit { draft }).await?;
        if let Some(notes) = outcome.notes_mut() {
            *notes = with_local_notes(std::mem::take(notes), local_notes);
        }
        Ok(outcome)
    }

    async fn catch_up_folder(&self, edit: EditedFolder<'_>, current: &RevisionId) -> Result<Draft> {
        self.call(CatchUpEdit { draft: changes_in(edit)?.0, current: current.clone() }).await
    }

    async fn publish_from(&self, folder: &Path, Intent { id, base, message }: Intent) -> Result<Published> {
        let (id, files, notes) = read_folder(folder, id)?;
        let request = PublishSkill { id, expected_revision: base, files, remove: Vec::new(), replace: true, message };
        let published = self.call(request).await?;
        Ok(Published { notes: with_local_notes(published.notes, notes), ..published })
    }

    async fn propose_from(&self, folder: &Path, Intent { id, base, message }: Intent) -> Result<Proposed> {
        let (id, files, notes) = read_folder(folder, id)?;
        let request =
            ProposeSkillUpdate { id, expected_revision: base, files, remove: Vec::new(), replace: true, message };
        let proposed = self.call(request).await?;
        Ok(Proposed { notes: with_local_notes(proposed.notes, notes), ..proposed })
    }

    async fn list_runs(&self, RunQuery { workflow, limit, .. }: RunQuery) -> Result<RunList> {
        let mut list = self.call(ListWorkflows { workflow, ..Default::default() }).await?;
        let has_more = list.has_more_runs || limit.is_some_and(|limit| limit < list.runs.len());
        list.runs.truncate(limit.unwrap_or(usize::MAX));
        Ok(RunList { runs: list.runs, has_more })
    }
}

fn changes_in(EditedFolder { intent, before, path }: EditedFolder<'_>) -> Result<(Draft, Vec<String>)> {
    let package = Package::from_folder(path)?;
    Ok((package.changes_since(before, intent)?, package.notes))
}

/// The id to send, the files and the notes. They are checked here, so that a secret never leaves this machine.
fn read_folder(folder: &Path, id: Option<SkillId>) -> Result<(Option<SkillId>, Vec<SentFile>, Vec<String>)> {
    let package = Package::from_folder(folder)?;
    let file = |file: &FileInfo| {
        let (content, encoding) = (Some(FileContent::base64(&package.bytes(file)?)), Some("base64".to_owned()));
        Ok(SentFile { path: file.path.clone(), content, encoding, executable: Some(file.executable) })
    };
    let files = package.bundle.files.iter().map(file).collect::<Result<_>>()?;
    // The server does not know the folder, whose name stands in where the frontmatter has none.
    let declared = package.bundle.files.iter().find(|file| file.path.is_instructions()).map(|file| package.bytes(file));
    let (declared, _) = read_header(&declared.transpose()?.unwrap_or_default(), "")?;
    Ok((id.or((declared != package.bundle.id).then_some(package.bundle.id)), files, package.notes))
}

/// Both machines note the same repairs, but only this one knows what it left out.
fn with_local_notes(mut notes: Vec<String>, mut local: Vec<String>) -> Vec<String> {
    local.retain(|note| !notes.contains(note));
    notes.append(&mut local);
    notes
}
