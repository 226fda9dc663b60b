//! Skills' files, as resources and through `fetch_resource`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use rmcp::model::{ListResourcesResult, Resource, ResourceContents, Tool};
use serde_json::{Value, json};
use skilltree_model::{Arguments, BundlePath, Error, Result, Skill, SkillId, shorten};

use super::FolderServer;
use crate::replies::ESCAPED;
use crate::tool_list::{reading, text};

pub const FETCH_TOOL: &str = "fetch_resource";
const PREFIX: &str = "resource://skillz/";
/// A file travels whole, in one message.
const MOST_MIB: u64 = 32;
/// A page ends with the skill that takes it past this.
const RESOURCES_PER_PAGE: usize = 1_000;

/// One file of one skill.
pub struct Address {
    skill: SkillId,
    pub path: BundlePath,
}

impl Address {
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

pub fn resources_of(skill: &Skill) -> impl Iterator<Item = Address> {
    let files = skill.files.iter().filter(|file| !file.path.is_instructions());
    files.map(|file| Address { skill: skill.summary.id.clone(), path: file.path.clone() })
}

pub struct File {
    address: Address,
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

pub fn fetch_tool() -> Tool {
    reading(
        FETCH_TOOL,
        "Read one of a skill's files, if you cannot read MCP resources. `encoding` is utf-8 or base64.",
        json!({ "resource_uri": text("A `uri` from a skill's `resources`") }),
        &["resource_uri"],
    )
}

impl FolderServer {
    /// The cursor is the last skill listed, so a change between pages repeats and skips nothing else.
    pub(super) async fn list_files(&self, cursor: Option<String>) -> Result<ListResourcesResult> {
        let after: Option<SkillId> = cursor.map(SkillId::try_from).transpose()?;
        let mut page = ListResourcesResult::with_all_items(Vec::new());
        for summary in self.skills().await?.into_iter().filter(|skill| Some(&skill.id) > after.as_ref()) {
            let skill = match self.library.show(&self.caller, &summary.id.into()).await {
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

    pub(super) async fn read_file(&self, uri: &str) -> Result<File> {
        let address = Address::parse(uri)?;
        let (skill, most) = (address.skill.clone().into(), MOST_MIB << 20);
        let (file, bytes) = self.library.read_file(&self.caller, &skill, &address.path, 0..most).await?;
        if file.bytes > most {
            return Err(Error::too_large(format!("`{}`", address.name()), format!("{MOST_MIB} MiB for one message")));
        }
        Ok(match String::from_utf8(bytes) {
            Ok(content) => File { address, content, is_text: true },
            Err(bytes) => File { address, content: BASE64_STANDARD.encode(bytes.as_bytes()), is_text: false },
        })
    }

    /// Skillz's clients expect a failure to have the shape of a file.
    pub(super) async fn fetch_resource(&self, arguments: &Arguments) -> Result<Value> {
        let uri: String = arguments.required("resource_uri")?;
        let (name, mime_type, content, is_text) = match self.read_file(&uri).await {
            Ok(File { address, content, is_text }) => (address.name(), address.mime_type(), content, is_text),
            Err(error) => {
                ("invalid resource".into(), Some("text/plain"), format!("Error: {}", error.with_hint()), true)
            }
        };
        let encoding = if is_text { "utf-8" } else { "base64" };
        Ok(json!({ "uri": uri, "name": name, "mime_type": mime_type, "content": content, "encoding": encoding }))
    }
}
