//! The skills extension: entries, folders and files under `skill://`.
//!
//! A skill's root is `skill://ID`. The extension wants it to end in the frontmatter's name, so where that differs from
//! the id it is `skill://ID/NAME`.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use rmcp::model::{
    DIRECTORY_MIME_TYPE, ListResourcesResult, ListSkillsResult, Resource, ResourceContents, Skill, SkillFrontmatter,
    SkillResource, SkillResources,
};
use skilltree_model::{Error, FileInfo, NativeSkill, Result, SkillId, shorten};

use crate::replies::ESCAPED;
use crate::session::Session;

pub const SCHEME: &str = "skill://";

pub async fn list(session: &Session, cursor: Option<&str>) -> Result<ListSkillsResult> {
    let after = cursor.filter(|cursor| !cursor.is_empty()).map(str::parse).transpose().map_err(|_| bad_cursor())?;
    let page = session.library.extension.native_skills(&session.caller, after.as_ref()).await?;
    let mut result = ListSkillsResult::with_all_items(page.skills.iter().map(entry).collect());
    result.next_cursor = page.next.map(|id| id.to_string());
    Ok(result)
}

/// Each skill's `SKILL.md`, for `resources/list`.
pub async fn as_resources(session: &Session) -> Result<Vec<Resource>> {
    let resource = |skill: &NativeSkill| {
        let resource = Resource::new(uri_of(skill, "SKILL.md"), skill.name.as_str());
        resource.with_description(&skill.description).with_mime_type("text/markdown")
    };
    Ok(session.library.extension.resource_skills(&session.caller).await?.iter().map(resource).collect())
}

pub async fn get(session: &Session, uri: &str) -> Result<Skill> {
    let entry = entry(&locate(session, uri).await?.0);
    if entry.uri == uri { Ok(entry) } else { Err(missing("skill", uri)) }
}

/// Text only if the bytes are valid UTF-8, so that they always match their digest.
pub async fn read_file(session: &Session, uri: &str) -> Result<ResourceContents> {
    let (skill, path) = locate(session, uri).await?;
    let bytes = session.library.extension.native_file(&session.caller, &skill.id, &path.parse()?).await?;
    Ok(match String::from_utf8(bytes) {
        Ok(text) => ResourceContents::text(text, uri).with_mime_type(media_type(&path).unwrap_or("text/plain")),
        Err(binary) => ResourceContents::blob(base64::engine::general_purpose::STANDARD.encode(binary.as_bytes()), uri)
            .with_mime_type(media_type(&path).unwrap_or("application/octet-stream")),
    })
}

/// A fit skill has at most 512 files, so a folder is always one page.
pub async fn read_folder(session: &Session, uri: &str) -> Result<ListResourcesResult> {
    let (skill, path) = locate(session, uri).await?;
    let folder = if path.is_empty() { path } else { format!("{path}/") };
    let mut children = BTreeMap::new();
    for file in &skill.files {
        let Some(below) = file.path.as_str().strip_prefix(&folder) else { continue };
        match below.split_once('/') {
            Some((name, _)) => children.insert(
                name,
                Resource::new(uri_of(&skill, &format!("{folder}{name}")), name).with_mime_type(DIRECTORY_MIME_TYPE),
            ),
            None => children.insert(below, file_resource(&skill, file, below)),
        };
    }
    if children.is_empty() {
        return Err(missing("folder", uri));
    }
    Ok(ListResourcesResult::with_all_items(children.into_values().collect()))
}

/// The skill that a URI is about, whether or not there is one.
pub fn id_in(uri: &str) -> Option<SkillId> {
    uri.strip_prefix(SCHEME)?.split('/').next()?.parse().ok()
}

pub fn bad_cursor() -> Error {
    Error::invalid("this server gave no such cursor", "start without one, and go on from each `nextCursor`")
}

/// The skill, and the path below its root.
async fn locate(session: &Session, uri: &str) -> Result<(Arc<NativeSkill>, String)> {
    let unknown = || missing("resource", uri);
    let skill = session.library.extension.native_skill(&session.caller, &id_in(uri).ok_or_else(unknown)?).await?;
    let path = match uri.strip_prefix(&root(&skill)) {
        Some("") => "",
        below => below.and_then(|below| below.strip_prefix('/')).ok_or_else(unknown)?,
    };
    let path = percent_decode_str(path).decode_utf8().map_err(|_| unknown())?;
    Ok((skill, path.into_owned()))
}

fn entry(skill: &NativeSkill) -> Skill {
    let mut frontmatter = SkillFrontmatter::new(skill.name.as_str(), &skill.description);
    frontmatter.extra.clone_from(&skill.other_fields);
    let listed = |file: &FileInfo| {
        SkillResource::new(uri_of(skill, file.path.as_str()), format!("sha256:{}", file.sha256), file.bytes)
    };
    Skill::new(uri_of(skill, "SKILL.md"), frontmatter, SkillResources::Files(skill.files.iter().map(listed).collect()))
}

fn file_resource(skill: &NativeSkill, file: &FileInfo, name: &str) -> Resource {
    let resource = Resource::new(uri_of(skill, file.path.as_str()), name).with_size(file.bytes);
    resource.with_mime_type(media_type(name).unwrap_or("application/octet-stream"))
}

fn root(NativeSkill { id, name, .. }: &NativeSkill) -> String {
    if id == name { format!("{SCHEME}{id}") } else { format!("{SCHEME}{id}/{name}") }
}

fn uri_of(skill: &NativeSkill, path: &str) -> String {
    format!("{}/{}", root(skill), utf8_percent_encode(path, ESCAPED))
}

fn media_type(path: &str) -> Option<&'static str> {
    mime_guess::from_path(path).first_raw()
}

fn missing(kind: &str, uri: &str) -> Error {
    Error::not_found(format!("{kind} {}", shorten(uri, 200)), "use a URI that skills/list gave")
}
