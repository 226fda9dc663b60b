//! TOML. New tables go at the end of the file.

use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::{EmptyForm, Entry, Result, entries, wrong_kind};

pub fn get(text: &str, path: &[&str]) -> Result<Value> {
    Ok(at(parse(text)?.as_item_mut(), path)?.map_or(Value::Null, |item| from_item(item)))
}

pub fn add(text: &str, path: &[&str], new: &Value) -> Result<String> {
    let mut document = parse(&if has_open_line(text) { format!("{text}\n") } else { text.to_owned() })?;
    // Comments at the end of the file would otherwise move below the first new table.
    let mut ending = document.trailing().as_str().map(str::to_owned).filter(|ending| !ending.is_empty());
    let mut new_table = |members: &Value| {
        let mut table: Table =
            entries(members).into_iter().map(|(key, it)| (key.unwrap_or_default(), to_toml(it))).collect();
        table.set_position(Some(isize::MAX));
        if let Some(ending) = ending.take() {
            table.decor_mut().set_prefix(format!("{ending}\n"));
        }
        table
    };
    let mut holder = document.as_item_mut();
    for (depth, key) in path.iter().enumerate() {
        let vacant = match (holder.is_table(), new.is_array() && depth + 1 == path.len()) {
            (true, true) => Item::ArrayOfTables(ArrayOfTables::new()),
            (true, false) => {
                let mut table = Table::new();
                table.set_implicit(true);
                Item::Table(table)
            }
            (false, true) => toml_edit::value(toml_edit::Array::new()),
            (false, false) => toml_edit::value(toml_edit::InlineTable::new()),
        };
        holder = holder.as_table_like_mut().ok_or_else(|| wrong_kind(&path[..depth]))?.entry(key).or_insert(vacant);
    }
    for (key, value) in entries(new) {
        match (&mut *holder, key) {
            (Item::ArrayOfTables(tables), None) => tables.push(new_table(value)),
            (Item::Value(toml_edit::Value::Array(elements)), None) => elements.push(to_toml(value)),
            (Item::Table(table), Some(key)) if value.is_object() => drop(table.insert(key, new_table(value).into())),
            (other, key) => {
                let (table, key) = other.as_table_like_mut().zip(key).ok_or_else(|| wrong_kind(path))?;
                table.insert(key, Item::Value(to_toml(value)));
            }
        }
    }
    document.set_trailing(ending.unwrap_or_default());
    Ok(document.to_string())
}

pub fn remove(text: &str, path: &[&str], is_unwanted: &dyn Fn(Entry<'_>) -> bool) -> Result<String> {
    let mut document = parse(text)?;
    // The parser counts the comments above a table as part of it, but they are the user's.
    let mut comments = String::new();
    let mut keep_comments = |table: &Table| {
        let above = table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
        comments += above.strip_suffix('\n').filter(|rest| rest.is_empty() || rest.ends_with('\n')).unwrap_or(above);
    };
    match at(document.as_item_mut(), path)? {
        Some(Item::ArrayOfTables(tables)) => {
            let goes = |table: &Table| is_unwanted((None, &from_item(&Item::Table(table.clone()))));
            tables.iter().filter(|table| goes(table)).for_each(keep_comments);
            tables.retain(|table| !goes(table));
        }
        Some(Item::Value(toml_edit::Value::Array(elements))) => {
            elements.retain(|element| !is_unwanted((None, &from_item(&Item::Value(element.clone())))));
        }
        Some(holder) => {
            let table = holder.as_table_like_mut().ok_or_else(|| wrong_kind(path))?;
            let unwanted = table.iter().filter(|(key, item)| is_unwanted((Some(key), &from_item(item))));
            for key in unwanted.map(|(key, _)| key.to_owned()).collect::<Vec<_>>() {
                table.remove(&key).iter().filter_map(Item::as_table).for_each(&mut keep_comments);
            }
        }
        None => return Ok(text.to_owned()),
    }
    document.set_trailing(comments + document.trailing().as_str().unwrap_or_default());
    Ok(document.to_string())
}

pub fn replace(text: &str, path: &[&str], new: &Value) -> Result<String> {
    let mut document = parse(text)?;
    let old = at(document.as_item_mut(), path)?.and_then(Item::as_value_mut).ok_or_else(|| wrong_kind(path))?;
    let comments = old.decor().clone();
    *old = to_toml(new);
    *old.decor_mut() = comments;
    Ok(document.to_string())
}

pub fn empty_form(text: &str, path: &[&str]) -> Result<Option<EmptyForm>> {
    Ok(match at(parse(text)?.as_item_mut(), path)? {
        _ if path.is_empty() => has_open_line(text).then_some(EmptyForm::OpenLine),
        None => Some(EmptyForm::Absent),
        Some(Item::Value(value)) if entries(&from_item(&Item::Value(value.clone()))).is_empty() => {
            Some(EmptyForm::Empty(value.clone().decorated("", "").to_string()))
        }
        Some(_) => None,
    })
}

pub fn restore_empty(text: &str, path: &[&str], was: &EmptyForm) -> Result<String> {
    let Some((last, parent)) = path.split_last() else { return Ok(text.strip_suffix('\n').unwrap_or(text).to_owned()) };
    let mut document = parse(text)?;
    match (at(document.as_item_mut(), path)?.filter(|item| entries(&from_item(item)).is_empty()), was) {
        (Some(Item::Value(value)), EmptyForm::Empty(old)) => {
            let comments = value.decor().clone();
            *value = old.parse().map_err(|_| wrong_kind(path))?;
            *value.decor_mut() = comments;
            Ok(document.to_string())
        }
        (Some(_), EmptyForm::Absent) => remove(text, parent, &|(key, _)| key == Some(last)),
        _ => Ok(text.to_owned()),
    }
}

fn has_open_line(text: &str) -> bool {
    !text.is_empty() && !text.ends_with('\n')
}

fn at<'a>(mut item: &'a mut Item, path: &[&str]) -> Result<Option<&'a mut Item>> {
    for (depth, key) in path.iter().enumerate() {
        match item.as_table_like_mut().ok_or_else(|| wrong_kind(&path[..depth]))?.get_mut(key) {
            Some(inner) => item = inner,
            None => return Ok(None),
        }
    }
    Ok(Some(item))
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|cause: toml_edit::TomlError| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("it is not valid TOML at line {}", before.matches('\n').count() + 1)
    })
}

fn from_item(item: &Item) -> Value {
    match item {
        _ if item.is_table_like() => item
            .as_table_like()
            .into_iter()
            .flat_map(|table| table.iter())
            .map(|(key, it)| (key, from_item(it)))
            .collect(),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| from_item(&Item::Table(table.clone()))).collect(),
        Item::Value(toml_edit::Value::Array(items)) => {
            items.iter().map(|it| from_item(&Item::Value(it.clone()))).collect()
        }
        Item::Value(toml_edit::Value::Boolean(flag)) => (*flag.value()).into(),
        Item::Value(toml_edit::Value::Integer(number)) => (*number.value()).into(),
        Item::Value(toml_edit::Value::Float(number)) => (*number.value()).into(),
        _ => item.as_str().into(),
    }
}

fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(to_toml).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key.as_str(), to_toml(value))).collect(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().unwrap_or_default().into(),
        other => other.as_str().unwrap_or_default().into(),
    }
}
