//! Skills' files, as resources and through `fetch_resource`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use rmcp::model::{JsonObject, ListResourcesResult, Resource, ResourceContents, Tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use skilltree_model::operations::InputSchema;
use skilltree_model::{BundlePath, Error, Result, Skill, SkillId, SkillQuery, SkillSummary, shorten};

use crate::replies::ESCAPED;
use crate::session::Session;
use crate::tools::{Effect, describe};

pub const FETCH_TOOL: &str = "fetch_resource";
const PREFIX: &str = "resource://skillz/";
/// A file travels whole, in one message.
const MOST_MIB: u64 = 32;
/// A page ends with the skill that takes it past this.
const RESOURCES_PER_PAGE: usize = 1_000;

/// One file of one skill.
pub struct FileUri {
    skill: SkillId,
    pub path: BundlePath,
}

impl FileUri {
    fn parse(uri: &str) -> Result<Self> {
        let refuse =
            || Error::not_found(format!("resource {}", shorten(uri, 200)), "use a `uri` from a skill's `resources`");
        let (skill, path) = uri.strip_prefix(PREFIX).and_then(|rest| rest.split_once('/')).ok_or_else(refuse)?;
        let path = percent_decode_str(path).decode_utf8().map_err(|_| refuse())?;
        Ok(Self { skill: skill.parse()?, path: path.parse()? })
    }

    pub fn uri(&self) -> String {
        format!("{PREFIX}{}", utf8_percent_encode(&self.name(), ESCAPED))
    }

    pub fn name(&self) -> String {
        format!("{}/{}", self.skill, self.path)
    }

    pub fn mime_type(&self) -> Option<&'static str> {
        mime_guess::from_path(self.path.as_str()).first_raw()
    }
}

pub async fn skills(session: &Session) -> Result<Vec<SkillSummary>> {
    Ok(session.library.skills.list(&session.caller, &SkillQuery::default()).await?.skills)
}

pub fn resources_of(skill: &Skill) -> impl Iterator<Item = FileUri> {
    let files = skill.files.iter().filter(|file| !file.path.is_instructions());
    files.map(|file| FileUri { skill: skill.summary.id.clone(), path: file.path.clone() })
}

pub struct File {
    address: FileUri,
    /// In base64 unless it is text.
    content: String,
    is_text: bool,
}

impl File {
    pub fn into_contents(self, uri: &str) -> ResourceContents {
        let (contents, unknown) = match self.is_text {
            true => (ResourceContents::text(self.content, uri), "text/plain"),
            false => (ResourceContents::blob(self.content, uri), "application/octet-stream"),
        };
        contents.with_mime_type(self.address.mime_type().unwrap_or(unknown))
    }
}

/// Read one of a skill's files, if you cannot read MCP resources. `encoding` is utf-8 or base64.
#[derive(Deserialize, JsonSchema)]
struct FetchResource {
    /// A `uri` from a skill's `resources`
    resource_uri: String,
}

pub fn fetch_tool() -> Tool {
    describe(FETCH_TOOL, &InputSchema::<FetchResource>::derive(), Effect::Reads)
}

/// The cursor is the last skill listed, so a change between pages repeats and skips nothing else.
pub async fn list(session: &Session, cursor: Option<String>) -> Result<ListResourcesResult> {
    let after: Option<SkillId> = cursor.map(SkillId::try_from).transpose()?;
    let mut page = ListResourcesResult::with_all_items(Vec::new());
    for summary in skills(session).await?.into_iter().filter(|skill| Some(&skill.id) > after.as_ref()) {
        let skill = match session.library.skills.show(&session.caller, &summary.id.into()).await {
            Err(Error::NotFound { .. }) => continue,
            skill => skill?,
        };
        page.resources.extend(resources_of(&skill).map(|address| {
            let mut resource = Resource::new(address.uri(), address.name());
            resource.mime_type = address.mime_type().map(str::to_owned);
            resource
        }));
        if page.resources.len() >= RESOURCES_PER_PAGE {
            page.next_cursor = Some(skill.summary.id.to_string());
            break;
        }
    }
    Ok(page)
}

pub async fn read(session: &Session, uri: &str) -> Result<File> {
    let address = FileUri::parse(uri)?;
    let (skill, most) = (address.skill.clone().into(), MOST_MIB << 20);
    let (file, bytes) = session.library.skills.read_file(&session.caller, &skill, &address.path, 0..most).await?;
    if file.bytes > most {
        return Err(Error::too_large(format!("`{}`", address.name()), format!("{MOST_MIB} MiB for one message")));
    }
    Ok(match String::from_utf8(bytes) {
        Ok(content) => File { address, content, is_text: true },
        Err(bytes) => File { address, content: BASE64_STANDARD.encode(bytes.as_bytes()), is_text: false },
    })
}

/// Skillz's clients expect a failure to have the shape of a file.
pub async fn fetch_resource(session: &Session, arguments: JsonObject) -> Result<Value> {
    let FetchResource { resource_uri: uri } = InputSchema::derive().read(arguments)?;
    let (name, mime_type, content, is_text) = match read(session, &uri).await {
        Ok(File { address, content, is_text }) => (address.name(), address.mime_type(), content, is_text),
        Err(error) => ("invalid resource".into(), Some("text/plain"), format!("Error: {}", error.with_hint()), true),
    };
    let encoding = if is_text { "utf-8" } else { "base64" };
    Ok(json!({ "uri": uri, "name": name, "mime_type": mime_type, "content": content, "encoding": encoding }))
}
