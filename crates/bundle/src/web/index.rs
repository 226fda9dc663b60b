//! The index of skills that a site keeps below `/.well-known/`, in its present form and its older one.

use std::io::Read;

use serde::Deserialize;
use serde_json::Value;
use skilltree_model::{BundlePath, Error, Result, SkillId, limits, shorten};
use url::Url;

use super::Downloads;
use crate::discovery::Discovery;
use crate::json::parse_json;
use crate::member::Member;
use crate::network::{fetch_each, may_lead_to};
use crate::problem::refusal;

pub(super) const WELL_KNOWN: &str = "/.well-known/";
const FOLDERS: [&str; 2] = ["agent-skills", "skills"];

#[derive(Deserialize)]
struct Index {
    /// Each is read alone, so that a bad one spoils no other.
    skills: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Entry {
    Present { name: SkillId, r#type: String, url: String, digest: String },
    Older { name: SkillId, files: Vec<BundlePath> },
}

/// The files of every skill that the index lists, each in a folder of the skill's name.
pub(super) fn members(address: &Url, downloads: &Downloads<'_>, found: &mut Discovery) -> Result<Vec<Member>> {
    let (url, index) = find(address, downloads)?.ok_or_else(|| {
        let hint = "give a repository, an archive, a SKILL.md, or a site that has /.well-known/agent-skills/index.json";
        Error::not_found(format!("index of skills at {}", found.root), hint)
    })?;
    let entries = fetch_each(&index.skills, |entry| files_of(entry, &url, downloads));
    let mut members = Vec::new();
    for (entry, files) in index.skills.iter().zip(entries) {
        match files {
            Ok(files) => members.extend(files),
            Err(error) => {
                let name = shorten(entry["name"].as_str().unwrap_or_default(), 64).replace(char::is_control, "");
                found.problems.push(refusal(&format!("{}!/{name}", found.root), &error));
            }
        }
    }
    Ok(members)
}

fn find(address: &Url, downloads: &Downloads<'_>) -> Result<Option<(Url, Index)>> {
    let base = address.path().split(WELL_KNOWN).next().unwrap_or_default().trim_end_matches('/');
    for folder in FOLDERS {
        let mut url = address.clone();
        url.set_path(&format!("{base}{WELL_KNOWN}{folder}/index.json"));
        let Some(body) = downloads.network.get(&url)? else { continue };
        let mut bytes = Vec::new();
        let read = body.take(limits::MANIFEST_BYTES).read_to_end(&mut bytes);
        // Many sites answer every address with their front page.
        if let (Ok(_), Ok(index)) = (read, parse_json(&bytes)) {
            return Ok(Some((url, index)));
        }
    }
    Ok(None)
}

fn files_of(entry: &Value, index: &Url, downloads: &Downloads<'_>) -> Result<Vec<Member>> {
    let faulty = |cause: &str| Error::invalid(format!("its entry in the index {cause}"), "tell the site's owner");
    let locate = |url: &str| {
        let url = index.join(url).ok().filter(|url| may_lead_to(Some(index), url));
        url.ok_or_else(|| faulty("leads neither to the same site nor to an https address"))
    };
    let (name, files) = match Entry::deserialize(entry).map_err(|_| faulty("lacks a field, or has a bad one"))? {
        Entry::Present { name, r#type, url, digest } => match r#type.as_str() {
            "archive" => (name, downloads.archive(&locate(&url)?, Some(&digest))?),
            "skill-md" => (name, vec![downloads.file(&locate(&url)?, "SKILL.md", Some(&digest))?]),
            _ => return Err(faulty("has an unknown type")),
        },
        Entry::Older { name, files } => {
            let download = |path: &BundlePath| {
                let mut url = locate(&format!("{name}/"))?;
                url.path_segments_mut().map(|mut it| _ = it.pop_if_empty().extend(path.as_str().split('/'))).ok();
                downloads.file(&url, path.as_str(), None)
            };
            (name.clone(), files.iter().map(download).collect::<Result<_>>()?)
        }
    };
    Ok(files.into_iter().map(|file| Member { name: format!("{name}/{}", file.name), ..file }).collect())
}
