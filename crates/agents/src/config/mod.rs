//! Changes one entry in the text of a configuration file, and leaves the rest as it was typed.

mod json;
mod toml;

use serde_json::Value;

/// Why a text cannot be edited. It never quotes the text, which may hold secrets.
pub type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// With comments and trailing commas.
    Json,
    Toml,
}

/// Where an entry belongs.
pub struct Slot {
    pub format: Format,
    pub parents: &'static [&'static str],
    pub key: &'static str,
    /// If the key holds a list, this tells the entry from the other elements. JSON only.
    pub element: Option<fn(&Value) -> bool>,
}

pub struct Found {
    pub entry: Option<Value>,
    /// How many of the containers around the entry exist, below the top.
    pub depth: usize,
}

pub fn find(text: &str, slot: &Slot) -> Result<Found> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    match slot.format {
        Format::Json => json::find(text, slot),
        Format::Toml => toml::find(text, slot),
    }
}

pub fn put(text: &str, slot: &Slot, entry: &Value) -> Result<String> {
    keeping_encoding(text, |text| match slot.format {
        Format::Json => json::put(text, slot, entry),
        Format::Toml => toml::put(text, slot, entry),
    })
}

/// Containers below `depth` go too, if that leaves them empty.
pub fn remove(text: &str, slot: &Slot, depth: usize) -> Result<String> {
    keeping_encoding(text, |text| match slot.format {
        Format::Json => json::remove(text, slot, depth),
        Format::Toml => toml::remove(text, slot, depth),
    })
}

/// Whether a text holds no setting and no comment.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || matches!(c, '{' | '}'))
}

const BYTE_ORDER_MARK: &str = "\u{feff}";

fn keeping_encoding(text: &str, edit: impl FnOnce(&str) -> Result<String>) -> Result<String> {
    let (mark, text) = text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text), |rest| (BYTE_ORDER_MARK, rest));
    let is_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
    let edited = if is_crlf { edit(&text.replace("\r\n", "\n"))?.replace('\n', "\r\n") } else { edit(text)? };
    Ok(format!("{mark}{edited}"))
}

fn wrong_kind(key: &str) -> String {
    format!("`{key}` holds another kind of value than its agent expects")
}
