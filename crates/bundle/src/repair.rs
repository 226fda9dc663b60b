//! Rewrites invalid frontmatter as its author meant it, one field at a time, so that one slip spoils no other field.

use crate::document::lines;
use crate::yaml::{Fields, YamlError};

/// Deep enough for `metadata.skillport.category`.
const NESTED_LEVELS: usize = 2;
const KNOWN_KEYS: &[&str] =
    &["description:", "license:", "compatibility:", "metadata:", "allowed-tools:", "argument-hint:", "version:"];

/// YAML in which each field that was invalid has become quoted text.
pub(crate) fn repair(yaml: &str) -> String {
    let lines: Vec<&str> = lines(yaml).map(str::trim_end).collect();
    repair_mapping(&lines, NESTED_LEVELS).join("\n")
}

fn repair_mapping(lines: &[&str], levels: usize) -> Vec<String> {
    let lines = dedent(lines);
    let fields = lines.chunk_by(|_, next| split_key(next).is_none());
    fields.flat_map(|field| repair_field(field[0], &field[1..], levels)).collect()
}

fn repair_field(first: &str, rest: &[&str], levels: usize) -> Vec<String> {
    let Some((key, value)) = split_key(first) else { return Vec::new() };
    let field = [&[first], rest].concat().join("\n");
    if is_valid(&field) {
        return field.lines().map(str::to_owned).collect();
    }
    if let Some(deeper) = levels.checked_sub(1) {
        if let Some(start) = next_key_on_line(key, value) {
            let own = repair_field(&format!("{key}: {}", &value[..start]), &[], deeper);
            return [own, repair_field(&value[start..], rest, deeper)].concat();
        }
        let holds_fields = value.is_empty() && key != "description";
        if holds_fields {
            let nested = repair_mapping(rest, deeper).into_iter().map(|line| format!("  {line}"));
            return std::iter::once(format!("{key}:")).chain(nested).collect();
        }
    }
    vec![format!("{key}: '{}'", literal_text(value, rest).replace('\'', "''"))]
}

/// Valid alone is not enough: a line such as `--- notes` starts another document, and spoils the fields after it.
fn is_valid(field: &str) -> bool {
    match Fields::parse(&format!("{field}\n_next: field")) {
        Ok(fields) => fields.text(["_next"]).is_some(),
        Err(YamlError::Syntax(_)) => false,
        // The whole frontmatter is refused for this.
        Err(YamlError::AliasBlowUp) => true,
    }
}

fn literal_text(value: &str, rest: &[&str]) -> String {
    let is_block_marker = matches!(value, ">" | ">-" | ">+" | "|" | "|-" | "|+");
    let continued = rest.iter().filter(|line| !line.starts_with('#')).map(|line| line.trim());
    let text = (!is_block_marker).then_some(value).into_iter().chain(continued).collect::<Vec<_>>().join(" ");
    let text = text.trim();
    ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text).to_owned()
}

/// Where the next field starts, if the line break before it was lost.
fn next_key_on_line(key: &str, value: &str) -> Option<usize> {
    let Some(quote) = value.chars().next().filter(|c| matches!(c, '"' | '\'')) else {
        // Within a sentence, as in "Reads PDF metadata: title and author", a key is only a word.
        let ends_value = |&start: &usize| key == "name" || value[..start].trim_end().ends_with('.');
        return KNOWN_KEYS.iter().filter_map(|known| value.rfind(known)).filter(ends_value).min();
    };
    let after = value[1..].split_once(quote)?.1.trim_start();
    split_key(after).map(|_| value.len() - after.len())
}

fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_key = key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
        && !value.starts_with("//");
    is_key.then(|| (key, value.trim()))
}

fn dedent<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let first = lines.iter().find(|line| !line.is_empty()).copied().unwrap_or_default();
    let indent = &first[..first.len() - first.trim_start().len()];
    lines.iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect()
}
