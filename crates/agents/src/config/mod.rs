//! Changes entries in the text of a configuration file, and leaves the rest as it was typed.

mod json;
#[cfg(test)]
mod tests;
mod toml;

use std::path::Path;

use serde_json::Value;

/// Why a text cannot be edited. It never quotes the text, which may hold secrets.
pub type Result<T> = std::result::Result<T, String>;

/// A member of a table, with its key, or an element of a list.
pub type Entry<'a> = (Option<&'a str>, &'a Value);

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    /// With comments and trailing commas.
    Json,
    Toml,
}

/// A file's text. A path is the keys that lead from its top to a table or a list.
pub struct Document {
    format: Format,
    /// Without the byte order mark, and with plain line feeds if every line ended alike.
    text: String,
    mark: &'static str,
    is_crlf: bool,
}

impl Document {
    pub fn new(file: &Path, text: &str) -> Self {
        let format = if file.extension().is_some_and(|it| it == "toml") { Format::Toml } else { Format::Json };
        let (mark, text) = text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text), |rest| (BYTE_ORDER_MARK, rest));
        let is_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
        Self { format, text: if is_crlf { text.replace("\r\n", "\n") } else { text.to_owned() }, mark, is_crlf }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.mark, if self.is_crlf { self.text.replace('\n', "\r\n") } else { self.text.clone() })
    }

    /// Null if nothing is there.
    pub fn get(&self, path: &[&str]) -> Result<Value> {
        match self.format {
            Format::Json => json::get(&self.text, path),
            Format::Toml => toml::get(&self.text, path),
        }
    }

    /// Adds the members of an object, or the elements of an array, and whatever is missing on the way there.
    pub fn add(&mut self, path: &[&str], new: &Value) -> Result<()> {
        self.text = match self.format {
            Format::Json => json::add(&self.text, path, new),
            Format::Toml => toml::add(&self.text, path, new),
        }?;
        Ok(())
    }

    pub fn remove(&mut self, path: &[&str], is_unwanted: &dyn Fn(Entry<'_>) -> bool) -> Result<()> {
        self.text = match self.format {
            Format::Json => json::remove(&self.text, path, is_unwanted),
            Format::Toml => toml::remove(&self.text, path, is_unwanted),
        }?;
        Ok(())
    }

    /// Gives an existing value what is new or different in `new`. A table's other members keep their text.
    pub fn update(&mut self, path: &[&str], new: &Value) -> Result<()> {
        match (self.get(path)?, new) {
            (old, new) if old == *new => {}
            (Value::Object(old), Value::Object(members)) => {
                for (key, value) in members {
                    match old.contains_key(key) {
                        true => self.update(&[path, &[key]].concat(), value)?,
                        false => self.add(path, &serde_json::json!({ key: value }))?,
                    }
                }
            }
            _ if self.format == Format::Json => self.text = json::replace(&self.text, path, new)?,
            _ => self.text = toml::replace(&self.text, path, new)?,
        }
        Ok(())
    }

    /// What [`Self::restore_empty`] needs in order to take back an addition at this path. Nothing if it has entries.
    pub fn empty_form(&self, path: &[&str]) -> Result<Option<EmptyForm>> {
        match self.format {
            Format::Json => json::empty_form(&self.text, path),
            Format::Toml => toml::empty_form(&self.text, path),
        }
    }

    /// Makes a table or list that has become empty what it was before: absent, or typed as it was.
    pub fn restore_empty(&mut self, path: &[&str], was: &EmptyForm) -> Result<()> {
        self.text = match self.format {
            Format::Json => json::restore_empty(&self.text, path, was),
            Format::Toml => toml::restore_empty(&self.text, path, was),
        }?;
        Ok(())
    }
}

/// How a place looked before anything was added to it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum EmptyForm {
    Absent,
    /// An empty table or list, with this text.
    Empty(String),
    /// The last line of the file had no line ending.
    OpenLine,
}

pub fn entries(container: &Value) -> Vec<Entry<'_>> {
    match container {
        Value::Object(members) => members.iter().map(|(key, value)| (Some(key.as_str()), value)).collect(),
        Value::Array(elements) => elements.iter().map(|value| (None, value)).collect(),
        _ => Vec::new(),
    }
}

/// The opposite of [`entries`].
pub fn container<'a>(entries: impl IntoIterator<Item = Entry<'a>>) -> Value {
    let mut entries = entries.into_iter().peekable();
    match entries.peek() {
        None => Value::Null,
        Some((None, _)) => entries.map(|(_, value)| value.clone()).collect(),
        Some((Some(_), _)) => entries.map(|(key, value)| (key.unwrap_or_default(), value.clone())).collect(),
    }
}

fn wrong_kind(path: &[&str]) -> String {
    match path.last() {
        Some(key) => format!("`{key}` holds another kind of value than its agent expects"),
        None => "it is not a JSON object".to_owned(),
    }
}
