//! JSON, with the comments and trailing commas that editors allow in their settings.
//!
//! Each edit only inserts or deletes text, so that a removal gives back exactly what was there before the addition.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ast};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};

use super::{EmptyForm, Entry, Result, entries, wrong_kind};

const NEW_FILE: &str = "{}\n";

pub fn get(text: &str, path: &[&str]) -> Result<Value> {
    Ok(Parsed::new(text)?.at(path)?.map_or(Value::Null, |value| value.clone().into()))
}

pub fn add(text: &str, path: &[&str], new: &Value) -> Result<String> {
    let parsed = Parsed::new(text)?;
    let Some((holder, depth)) = parsed.deepest(path)? else {
        let line_end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        return add(&format!("{text}{line_end}{NEW_FILE}"), path, new);
    };
    let new = path[depth..].iter().rev().fold(new.clone(), |inner, key| json!({ *key: inner }));
    if !matches!((holder, &new), (ast::Value::Object(_), Value::Object(_)) | (ast::Value::Array(_), Value::Array(_))) {
        return Err(wrong_kind(&path[..depth]));
    }
    let closer = holder.end() - 1;
    let at = parsed.token_before(closer).range.end;
    let last = children(holder).pop().map(|(_, _, range)| range);
    let indent = match &last {
        Some(last) if text[parsed.token_before(last.start).range.end..last.start].contains('\n') => {
            Some(indent_at(text, last.start).to_owned())
        }
        Some(last) => text[last.end..closer].contains("//").then(|| indent_at(text, last.start).to_owned()),
        None => (depth == 0 || text.trim().contains('\n'))
            .then(|| format!("{}{}", indent_at(text, holder.start()), parsed.indent_unit())),
    };
    let written: Vec<String> = entries(&new).into_iter().map(|it| parsed.written(it, indent.as_deref())).collect();
    let mut addition = written.join(",");
    let mut edited = text.to_owned();
    match last {
        Some(last) if parsed.comma_after(last.end).is_some() => edited.insert_str(at, &(addition + ",")),
        Some(last) => {
            edited.insert_str(at, &addition);
            edited.insert(last.end, ',');
        }
        None => {
            if indent.is_some() && !text[at..closer].contains('\n') {
                addition += &format!("\n{}", indent_at(text, holder.start()));
            }
            edited.insert_str(at, &addition);
        }
    }
    Ok(edited)
}

pub fn remove(text: &str, path: &[&str], is_unwanted: &dyn Fn(Entry<'_>) -> bool) -> Result<String> {
    let parsed = Parsed::new(text)?;
    let (mut cuts, mut last_kept_comma) = (Vec::new(), None);
    for (key, value, range) in parsed.at(path)?.map(children).unwrap_or_default() {
        let comma = parsed.comma_after(range.end);
        if !is_unwanted((key, &value.clone().into())) {
            last_kept_comma = comma;
            continue;
        }
        let (before, end) = (parsed.token_before(range.start), comma.as_ref().map_or(range.end, |comma| comma.end));
        // The line break after a comment stays unless another follows, or the comment would swallow what comes next.
        let keeps_break = matches!(before.token, Token::CommentLine(_)) && !text[end..].starts_with(['\r', '\n']);
        cuts.push(if keeps_break { range.start } else { before.range.end }..range.end);
        cuts.extend(comma.or_else(|| last_kept_comma.take()));
    }
    cuts.sort_by_key(|cut| cut.start);
    let (mut edited, mut from) = (String::new(), 0);
    for cut in cuts {
        edited += &text[from..cut.start];
        from = cut.end;
    }
    Ok(edited + &text[from..])
}

pub fn replace(text: &str, path: &[&str], new: &Value) -> Result<String> {
    let parsed = Parsed::new(text)?;
    let old = parsed.at(path)?.ok_or_else(|| wrong_kind(path))?;
    let indent = old.text(text).contains('\n').then(|| indent_at(text, old.start()));
    Ok([&text[..old.start()], parsed.written((None, new), indent).trim_start(), &text[old.end()..]].concat())
}

pub fn empty_form(text: &str, path: &[&str]) -> Result<Option<EmptyForm>> {
    Ok(match Parsed::new(text)?.at(path)? {
        None => Some(EmptyForm::Absent),
        Some(value) => children(value).is_empty().then(|| EmptyForm::Empty(value.text(text).to_owned())),
    })
}

pub fn restore_empty(text: &str, path: &[&str], was: &EmptyForm) -> Result<String> {
    let parsed = Parsed::new(text)?;
    let Some(value) = parsed.at(path)? else { return Ok(text.to_owned()) };
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let (now, before, after) = (bare(value.text(text)), &text[..value.start()], &text[value.end()..]);
    match (was, path.split_last()) {
        (EmptyForm::Empty(old), _) if bare(old) == now => Ok([before, old, after].concat()),
        (EmptyForm::Absent, None) if now == "{}" => Ok([before, after.strip_prefix('\n').unwrap_or(after)].concat()),
        (EmptyForm::Absent, Some((last, parent))) if now == "{}" || now == "[]" => {
            remove(text, parent, &|(key, _)| key == Some(last))
        }
        _ => Ok(text.to_owned()),
    }
}

struct Parsed<'a> {
    text: &'a str,
    top: Option<ast::Value<'a>>,
    /// Comments are among them.
    tokens: Vec<TokenAndRange<'a>>,
}

impl<'a> Parsed<'a> {
    fn new(text: &'a str) -> Result<Self> {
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
        let collected = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
        let parsed = jsonc_parser::parse_to_ast(text, &collected, &options)
            .map_err(|cause| format!("it is not valid JSON at line {}", cause.line_display()))?;
        Ok(Self { text, top: parsed.value, tokens: parsed.tokens.unwrap_or_default() })
    }

    fn at(&self, path: &[&str]) -> Result<Option<&ast::Value<'a>>> {
        Ok(self.deepest(path)?.filter(|(_, depth)| *depth == path.len()).map(|(value, _)| value))
    }

    /// The last value on a path that exists, and how many keys lead to it.
    fn deepest(&self, path: &[&str]) -> Result<Option<(&ast::Value<'a>, usize)>> {
        let Some(mut value) = self.top.as_ref() else { return Ok(None) };
        for (depth, key) in path.iter().enumerate() {
            let object = value.as_object().ok_or_else(|| wrong_kind(&path[..depth]))?;
            let mut named = object.properties.iter().filter(|property| property.name.as_str() == *key);
            match (named.next(), named.next()) {
                (None, _) => return Ok(Some((value, depth))),
                (Some(property), None) => value = &property.value,
                // Programs differ in which of two namesakes they obey.
                _ => return Err(format!("it has `{key}` twice")),
            }
        }
        Ok(Some((value, path.len())))
    }

    /// There is always one, since the offset lies inside brackets.
    fn token_before(&self, offset: usize) -> &TokenAndRange<'a> {
        &self.tokens[self.tokens.partition_point(|token| token.range.end <= offset) - 1]
    }

    fn comma_after(&self, offset: usize) -> Option<Range<usize>> {
        let mut following = self.tokens[self.tokens.partition_point(|token| token.range.start < offset)..].iter();
        let next = following.find(|it| !matches!(it.token, Token::CommentLine(_) | Token::CommentBlock(_)))?;
        (next.token == Token::Comma).then_some(next.range.start..next.range.end)
    }

    fn indent_unit(&self) -> &str {
        let first = self.top.as_ref().and_then(|top| children(top).into_iter().next());
        first.map(|(_, _, range)| indent_at(self.text, range.start)).filter(|unit| !unit.is_empty()).unwrap_or("  ")
    }

    /// On lines of its own if it has an indent, and otherwise without any space.
    fn written(&self, (key, value): Entry<'_>, indent: Option<&str>) -> String {
        let Some(indent) = indent else {
            return key.map_or_else(|| value.to_string(), |key| format!("{}:{value}", json!(key)));
        };
        let mut lines = key.map(|key| format!("{}: ", json!(key))).unwrap_or_default().into_bytes();
        let formatter = PrettyFormatter::with_indent(self.indent_unit().as_bytes());
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut lines, formatter)).expect("a value is JSON");
        format!("\n{}", String::from_utf8_lossy(&lines)).replace('\n', &format!("\n{indent}"))
    }
}

/// Each with its key, if it has one, and the bytes that both take.
fn children<'v, 'a>(holder: &'v ast::Value<'a>) -> Vec<(Option<&'v str>, &'v ast::Value<'a>, Range<usize>)> {
    match holder {
        ast::Value::Object(object) => {
            object.properties.iter().map(|it| (Some(it.name.as_str()), &it.value, it.start()..it.end())).collect()
        }
        ast::Value::Array(array) => array.elements.iter().map(|it| (None, it, it.start()..it.end())).collect(),
        _ => Vec::new(),
    }
}

/// The indent of the line that holds an offset.
fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |end| end + 1)..offset];
    &line[..line.len() - line.trim_start().len()]
}
