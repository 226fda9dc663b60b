//! `sources.json` as it is written. A field that is null counts as absent.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};
use skilltree_model::{BundlePath, Error, Result, limits};

use crate::curation::ExportedState;
use crate::json::parse_json;
use crate::member::Content;
use crate::paths::{expand_home, normalize};
use crate::problem::mebibytes;

#[derive(Deserialize)]
pub(super) struct Manifest {
    pub(super) skills: Vec<Entry>,
    /// What its author left out on purpose.
    #[serde(default)]
    pub(super) excluded: Value,
    #[serde(default, rename = "exportedBy")]
    pub(super) exported_by: Value,
    #[serde(default)]
    pub(super) workflows: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry {
    pub(super) id: String,
    pub(super) title: Option<String>,
    pub(super) description: Option<String>,
    pub(super) category: Option<String>,
    pub(super) branch: Option<String>,
    pub(super) scope: Option<String>,
    pub(super) root: Option<PathBuf>,
    pub(super) entry_file: Option<String>,
    pub(super) candidates: Option<Vec<OtherCopy>>,
    pub(super) archive: Option<PathBuf>,
    pub(super) archive_prefix: Option<String>,
    pub(super) include_files: Option<Vec<String>>,
    pub(super) support_files: Option<Vec<SupportFile>>,
    pub(super) path_aliases: Option<BTreeMap<String, String>>,
    #[serde(default)]
    pub(super) routing_notes: Value,
    #[serde(default)]
    pub(super) provenance: Value,
    #[serde(default)]
    pub(super) selection_rationale: Value,
    #[serde(default)]
    pub(super) warnings: Value,
    #[serde(default)]
    pub(super) duplicates: Value,
    #[serde(default)]
    pub(super) dependencies: Value,
    pub(super) skilltree: Option<ExportedState>,
    #[serde(flatten)]
    pub(super) unknown: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OtherCopy {
    pub(super) root: PathBuf,
    pub(super) entry_file: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SupportFile {
    pub(super) absolute_path: String,
    pub(super) bundle_path: String,
}

/// The items of a list, or a lone value as the only one.
pub(super) fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        lone => std::slice::from_ref(lone),
    }
}

pub(super) fn read(file: &Path) -> Result<Manifest> {
    let bytes = Content::Disk(file.to_owned()).read_up_to(limits::MANIFEST_BYTES + 1);
    let bytes = bytes.map_err(|cause| Error::file(file, cause))?;
    if bytes.len() as u64 > limits::MANIFEST_BYTES {
        return Err(Error::too_large("the manifest", mebibytes(limits::MANIFEST_BYTES)));
    }
    parse_json(&bytes).map_err(|cause| {
        let hint = r#"write plain JSON in UTF-8, as in {"skills": [{"id": "notes", "root": "skills/notes"}]}"#;
        Error::invalid(format!("it is not a valid manifest: {cause}"), hint)
    })
}

pub(super) fn bundle_path(typed: &str) -> Result<BundlePath> {
    normalize(typed).parse()
}

/// Where a manifest's relative paths start.
pub(super) struct Folders<'a> {
    pub(super) working_folder: Option<&'a Path>,
    pub(super) manifest: &'a Path,
}

impl Folders<'_> {
    /// The format starts from the working folder. A manifest that travels with its skills means its own.
    pub(super) fn resolve(&self, typed: &Path) -> PathBuf {
        let path = expand_home(typed);
        let beside = self.manifest.with_file_name("").join(&path);
        let places = self.working_folder.map(|folder| folder.join(&path)).into_iter().chain([beside.clone()]);
        places.filter_map(|place| dunce::canonicalize(place).ok()).next().unwrap_or(beside)
    }
}
