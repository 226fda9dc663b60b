//! TOML. Entries hold only text, lists and tables.

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::{Found, Result, Slot, wrong_kind};

pub fn find(text: &str, slot: &Slot) -> Result<Found> {
    let document = parse(text)?;
    let mut table: &dyn TableLike = document.as_table();
    for (depth, key) in slot.parents.iter().enumerate() {
        let Some(item) = table.get(key) else { return Ok(Found { entry: None, depth }) };
        table = item.as_table_like().ok_or_else(|| wrong_kind(key))?;
    }
    Ok(Found { entry: table.get(slot.key).map(from_item), depth: slot.parents.len() })
}

pub fn put(text: &str, slot: &Slot, entry: &Value) -> Result<String> {
    let mut document = parse(text)?;
    // Comments at the end of the file would otherwise move below the new table.
    let has_entry = find(text, slot)?.entry.is_some();
    let ending = document.trailing().as_str().unwrap_or_default().to_owned();
    let mut parent = document.as_item_mut();
    for key in slot.parents {
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        parent = parent[key].or_insert(Item::Table(implicit));
    }
    let mut table = Table::new();
    let moves_ending = !has_entry && parent.is_table() && !ending.is_empty();
    if moves_ending {
        table.decor_mut().set_prefix(format!("{ending}\n"));
    }
    let empty = if parent.is_table() { Item::Table(table) } else { toml_edit::value(table.into_inline_table()) };
    let target = parent[slot.key].or_insert(empty);
    for (key, value) in entry.as_object().into_iter().flatten() {
        target[key] = Item::Value(to_toml(value));
    }
    if moves_ending {
        document.set_trailing("");
    }
    Ok(document.to_string())
}

pub fn remove(text: &str, slot: &Slot, depth: usize) -> Result<String> {
    let mut document = parse(text)?;
    let removed = remove_below(document.as_table_mut(), slot.parents, slot.key, depth);
    // The parser counts the comments above a table as part of it, but they are the user's.
    let above = removed.as_ref().and_then(|item| item.as_table()?.decor().prefix()?.as_str()).unwrap_or_default();
    let ending = document.trailing().as_str().unwrap_or_default();
    let above = above.strip_suffix('\n').filter(|rest| rest.is_empty() || rest.ends_with('\n')).unwrap_or(above);
    document.set_trailing(format!("{above}{ending}"));
    Ok(document.to_string())
}

fn remove_below(table: &mut dyn TableLike, parents: &[&str], key: &str, depth: usize) -> Option<Item> {
    let Some((parent, rest)) = parents.split_first() else { return table.remove(key) };
    let inner = table.get_mut(parent)?.as_table_like_mut()?;
    let removed = remove_below(inner, rest, key, depth.saturating_sub(1));
    if depth == 0 && inner.is_empty() {
        table.remove(parent);
    }
    removed
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|cause: toml_edit::TomlError| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("it is not valid TOML at line {}", before.matches('\n').count() + 1)
    })
}

fn from_item(item: &Item) -> Value {
    match (item.as_table_like(), item.as_array()) {
        (Some(table), _) => table.iter().map(|(key, item)| (key, from_item(item))).collect(),
        (_, Some(items)) => items.iter().map(|value| from_item(&Item::Value(value.clone()))).collect(),
        _ => item.as_str().into(),
    }
}

fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(to_toml).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key.as_str(), to_toml(value))).collect(),
        other => other.as_str().unwrap_or_default().into(),
    }
}
