//! `sources.json` as it is written. A field that is null counts as absent.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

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
    pub(super) candidates: Option<Vec<Candidate>>,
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
    pub(super) skilltree: Option<super::Standing>,
    #[serde(flatten)]
    pub(super) unknown: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Candidate {
    pub(super) root: PathBuf,
    pub(super) entry_file: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SupportFile {
    pub(super) absolute_path: String,
    pub(super) bundle_path: String,
}

/// Parses JSON, honouring a byte order mark. The error names the field and the line.
pub(crate) fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err("its encoding is not UTF-8".to_owned());
    }
    let mut json = serde_json::Deserializer::from_str(&text);
    let value = serde_path_to_error::deserialize(&mut json).map_err(|cause| cause.to_string())?;
    json.end().map_err(|cause| cause.to_string())?;
    Ok(value)
}

/// The items of a list, or a lone value as the only one.
pub(super) fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        lone => std::slice::from_ref(lone),
    }
}
