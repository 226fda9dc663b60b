//! JSON files as people and editors save them.

use serde::de::DeserializeOwned;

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
