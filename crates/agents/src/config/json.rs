//! JSON, with the comments and trailing commas that editors allow in their settings.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Value, json};

use super::{Found, Result, Slot, wrong_kind};

pub fn find(text: &str, slot: &Slot) -> Result<Found> {
    let root = parse(text)?;
    let (path, entry) = follow(&root, slot)?;
    let depth = if slot.element.is_some() { path.len() } else { path.len().min(slot.parents.len()) };
    Ok(Found { entry: entry.map(|entry| entry.to_serde_value().unwrap_or_default()), depth })
}

pub fn put(text: &str, slot: &Slot, entry: &Value) -> Result<String> {
    let root = parse(text)?;
    let (path, old) = follow(&root, slot)?;
    if let Some((offset, addition)) = addition_in_line(&root, &path, slot, entry).filter(|_| old.is_none()) {
        return Ok(format!("{},{addition}{}", &text[..offset], &text[offset..]));
    }
    let parent = slot.parents.iter().fold(root.object_value_or_set(), |object, key| object.object_value_or_set(key));
    match (slot.element, parent.get(slot.key)) {
        (None, Some(property)) => property.set_value(input(entry)),
        (None, None) => drop(parent.append(slot.key, input(entry))),
        (Some(_), _) => match old.and_then(|old| old.as_object()) {
            Some(old) => drop(old.replace_with(input(entry))),
            None => drop(parent.array_value_or_set(slot.key).append(input(entry))),
        },
    }
    Ok(root.to_string())
}

/// What to add after which byte, if the entry goes in a container on one line. The editor would spread that out.
fn addition_in_line(root: &CstRootNode, path: &[CstObjectProp], slot: &Slot, entry: &Value) -> Option<(usize, String)> {
    let container = path.last().map_or_else(|| root.value(), CstObjectProp::value)?;
    let last =
        container.children_exclude_trivia_and_tokens().pop().filter(|_| !container.to_string().contains('\n'))?;
    let holders = last.ancestors().map(CstNode::from);
    let before = holders.chain([last.clone()]).flat_map(|node| node.previous_siblings().collect::<Vec<_>>());
    let offset = before.chain([last.clone()]).map(|node| node.to_string().len()).sum();

    let missing: Vec<&str> = slot.parents.iter().copied().chain([slot.key]).skip(path.len()).collect();
    let Some((outermost, inner)) = missing.split_first() else { return Some((offset, entry.to_string())) };
    let value = if slot.element.is_some() { json!([entry]) } else { entry.clone() };
    let value = inner.iter().rev().fold(value, |value, key| json!({ *key: value }));
    Some((offset, format!("{}:{value}", json!(outermost))))
}

pub fn remove(text: &str, slot: &Slot, depth: usize) -> Result<String> {
    let root = parse(text)?;
    let (mut path, Some(entry)) = follow(&root, slot)? else { return Ok(text.to_owned()) };
    match slot.element {
        Some(_) => entry.remove(),
        None => path.pop().into_iter().for_each(CstObjectProp::remove),
    }
    let is_empty = |value: CstNode| value.to_string().chars().all(|c| c.is_whitespace() || "{}[]".contains(c));
    for container in path.into_iter().skip(depth).rev() {
        if container.value().is_some_and(is_empty) {
            container.remove();
        }
    }
    Ok(root.to_string())
}

fn parse(text: &str) -> Result<CstRootNode> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    CstRootNode::parse(text, &options).map_err(|cause| format!("it is not valid JSON at line {}", cause.line_display()))
}

/// Those properties on the way to the entry that exist, and the entry.
fn follow(root: &CstRootNode, slot: &Slot) -> Result<(Vec<CstObjectProp>, Option<CstNode>)> {
    let mut path = Vec::new();
    let Some(top) = root.value() else { return Ok((path, None)) };
    let mut object = top.as_object().ok_or("it is not a JSON object")?;
    for key in slot.parents {
        let Some(property) = only(&object, key)? else { return Ok((path, None)) };
        object = property.object_value().ok_or_else(|| wrong_kind(key))?;
        path.push(property);
    }
    let Some(property) = only(&object, slot.key)? else { return Ok((path, None)) };
    let entry = match slot.element {
        None => property.value(),
        Some(is_entry) => {
            let elements = property.array_value().ok_or_else(|| wrong_kind(slot.key))?.elements();
            elements.into_iter().find(|element| element.to_serde_value().is_some_and(|value| is_entry(&value)))
        }
    };
    path.push(property);
    Ok((path, entry))
}

/// Programs differ in which of two namesakes they obey.
fn only(object: &CstObject, key: &str) -> Result<Option<CstObjectProp>> {
    let mut named = object.properties().into_iter().filter(|property| property.decoded_name().as_deref() == Some(key));
    match (named.next(), named.next()) {
        (first, None) => Ok(first),
        _ => Err(format!("it has `{key}` twice")),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
