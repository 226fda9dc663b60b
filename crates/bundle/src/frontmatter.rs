//! The whole frontmatter as data, for hosts that parse it themselves and refuse a skill on any difference.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::{Map, Value};
use skilltree_model::{Error, Result, shorten};

use crate::split_frontmatter;
use crate::yaml::{Fields, YamlError};

const DEEPEST: usize = 30;
/// JavaScript rounds larger integers.
const LARGEST_INTEGER: u64 = (1 << 53) - 1;

/// The frontmatter as YAML 1.2's core schema reads it. Unlike an import, this repairs nothing.
///
/// What parsers read in different ways is refused: tags, merge keys, repeated keys and numbers that JSON cannot hold.
pub fn frontmatter_json(instructions: &str) -> Result<Map<String, Value>> {
    let refuse = |cause: &str| {
        let hint = "put a plain YAML mapping between `---` lines at the top of SKILL.md, and quote unusual values";
        Error::invalid(format!("the frontmatter {cause}"), hint)
    };
    let yaml = split_frontmatter(instructions).0.ok_or_else(|| refuse("is missing"))?;
    yaml_json(yaml).map_err(|cause| refuse(&cause))
}

/// A YAML mapping as data, or what is wrong with it.
pub fn yaml_json(yaml: &str) -> Result<Map<String, Value>, String> {
    // This pass expands no alias, and so bounds the next.
    match Fields::parse(yaml) {
        Err(YamlError::Syntax(cause)) => return Err(format!("is not valid YAML: {cause}")),
        Err(YamlError::AliasBlowUp) => return Err("has aliases that expand too far".to_owned()),
        Ok(_) => {}
    }
    let mut builder = Builder::default();
    for (event, _) in Parser::new_from_str(yaml).map_while(|event| event.ok()) {
        builder.accept(event)?;
    }
    match <[Value; 1]>::try_from(builder.documents) {
        Ok([Value::Object(fields)]) => Ok(fields),
        _ => Err("is not one mapping".to_owned()),
    }
}

/// The first piece of valid YAML that the small parser of the official TypeScript client refuses.
pub fn unportable_yaml(instructions: &str) -> Option<&'static str> {
    let yaml = split_frontmatter(instructions).0?;
    // The line of each open collection, if it is in brackets. Only a bracket gives its event a width.
    let mut open: Vec<Option<usize>> = Vec::new();
    for (event, span) in Parser::new_from_str(yaml).map_while(|event| event.ok()) {
        let (line, bracket) = (span.start.line(), open.last().copied().flatten());
        match event {
            _ if bracket.is_some_and(|opened| opened != line) => return Some("brackets that span lines"),
            Event::Scalar(_, _, 1.., _) | Event::SequenceStart(1.., _) | Event::MappingStart(1.., _) => {
                return Some("an anchor");
            }
            Event::Scalar(_, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted, ..) if line != span.end.line() => {
                return Some("quotes that span lines");
            }
            Event::MappingStart(..) if bracket.is_some() && span.is_empty() => return Some("a bare pair in a list"),
            Event::SequenceStart(..) | Event::MappingStart(..) => open.push((!span.is_empty()).then_some(line)),
            Event::SequenceEnd | Event::MappingEnd => drop(open.pop()),
            _ => {}
        }
    }
    let states_indentation = |line: &str| {
        let header = line.rsplit_once(": ").and_then(|(_, value)| value.trim().strip_prefix(['|', '>']));
        header.is_some_and(|header| matches!(header.trim_matches(['+', '-']).as_bytes(), [b'1'..=b'9']))
    };
    yaml.lines().any(states_indentation).then_some("a number after `|` or `>`")
}

#[derive(Default)]
struct Builder {
    documents: Vec<Value>,
    /// Each unfinished list or mapping: its anchor, and its items so far.
    open: Vec<(usize, Vec<Value>)>,
    anchors: HashMap<usize, Value>,
}

impl Builder {
    fn accept(&mut self, event: Event<'_>) -> Result<(), String> {
        let (anchor, value) = match event {
            Event::Scalar(.., Some(_)) | Event::SequenceStart(_, Some(_)) | Event::MappingStart(_, Some(_)) => {
                return Err("has a YAML tag".to_owned());
            }
            Event::Scalar(text, ScalarStyle::Plain, anchor, _) => (anchor, plain(&text)?),
            Event::Scalar(text, _, anchor, _) => (anchor, Value::String(text.into_owned())),
            Event::Alias(anchor) => (0, self.anchors.get(&anchor).cloned().unwrap_or_default()),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                self.open.push((anchor, Vec::new()));
                return Ok(());
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (anchor, items) = self.open.pop().unwrap_or_default();
                (anchor, if matches!(event, Event::MappingEnd) { mapping(items)? } else { Value::Array(items) })
            }
            _ => return Ok(()),
        };
        if self.open.len() + depth(&value) > DEEPEST {
            return Err(format!("is nested more than {DEEPEST} deep"));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        self.open.last_mut().map_or(&mut self.documents, |(_, items)| items).push(value);
        Ok(())
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn mapping(keys_and_values: Vec<Value>) -> Result<Value, String> {
    let (mut fields, mut items) = (Map::new(), keys_and_values.into_iter());
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        let key = match key {
            Value::String(key) if key == "<<" => return Err("has a `<<` merge key".to_owned()),
            Value::String(key) => key,
            _ => return Err("has a key that is not text".to_owned()),
        };
        if fields.insert(key.clone(), value).is_some() {
            return Err(format!("repeats the key `{}`", shorten(&key, 80)));
        }
    }
    Ok(Value::Object(fields))
}

/// What an unquoted scalar stands for.
fn plain(text: &str) -> Result<Value, String> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        _ => (unsigned, 10),
    };
    let number = match text {
        "" | "~" | "null" | "Null" | "NULL" => return Ok(Value::Null),
        "true" | "True" | "TRUE" => return Ok(true.into()),
        "false" | "False" | "FALSE" => return Ok(false.into()),
        ".nan" | ".NaN" | ".NAN" => None,
        _ if matches!(unsigned, ".inf" | ".Inf" | ".INF") => None,
        _ if !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)) => {
            let integer = i64::from_str_radix(if radix == 10 { text } else { digits }, radix).ok();
            integer.filter(|integer| integer.unsigned_abs() <= LARGEST_INTEGER).map(Into::into)
        }
        _ => match text.parse() {
            // Rust also reads `inf` and `nan`, which are words in YAML.
            Ok(float) if !unsigned.starts_with(char::is_alphabetic) => serde_json::Number::from_f64(float),
            _ => return Ok(text.into()),
        },
    };
    number.map(Value::Number).ok_or_else(|| format!("has the number `{}`, which JSON cannot hold", shorten(text, 80)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(yaml: &str) -> Result<Value> {
        frontmatter_json(&format!("---\n{yaml}\n---\nBody\n")).map(Value::Object)
    }

    #[test]
    fn values_are_typed_by_the_core_schema() {
        let words = ["yes", "off", "tRuE", "1_000", "0b11", "-0x1F", "1.2.3", "2026-01-02", "12:30", "inf", "nan"];
        for word in words {
            assert_eq!(read(&format!("a: {word}")).unwrap(), json!({ "a": word }));
        }
        assert_eq!(
            read("a: [1.10, 010, -7, 0x1F, 0o17, 1e3, .5, True, ~, '1']\nb:\nc: >\n  d\n  e\ng: &f [g]\nh: *f")
                .unwrap(),
            json!({
                "a": [1.1, 10, -7, 31, 15, 1000.0, 0.5, true, null, "1"],
                "b": null, "c": "d e\n", "g": ["g"], "h": ["g"],
            })
        );
    }

    #[test]
    fn what_small_parsers_lack_is_named() {
        let cases = [
            ("a: [b, {c: 'd'}] # e\nf:\n- g: \"h\"\n\ni: >-\n  j\nk: l\n  m", None),
            ("a: 'b\n  c'", Some("quotes that span lines")),
            ("a: [b,\n  c]", Some("brackets that span lines")),
            ("a: [b: c]", Some("a bare pair in a list")),
            ("a: &b c", Some("an anchor")),
            ("a: |2-\n   b", Some("a number after `|` or `>`")),
        ];
        for (yaml, lacked) in cases {
            assert_eq!(unportable_yaml(&format!("---\n{yaml}\n---\n")), lacked, "{yaml}");
        }
    }

    #[test]
    fn what_parsers_dispute_is_refused() {
        let deep = format!("a: {}{}", "[".repeat(40), "]".repeat(40));
        let cases = [
            ("a: b: c", "not valid YAML"),
            ("a: 1\na: 2", "repeats the key `a`"),
            ("a: !!binary aGk=", "tag"),
            ("a: &a {b: c}\nd:\n  <<: *a", "merge key"),
            ("a: {{name}}", "not text"),
            ("a: .inf", "cannot hold"),
            ("a: 9007199254740993", "cannot hold"),
            ("a: &a [*a]", "expand too far"),
            ("# nothing", "not one mapping"),
            (&deep, "nested"),
        ];
        for (yaml, cause) in cases {
            let error = read(yaml).unwrap_err().to_string();
            assert!(error.contains(cause), "{yaml}: {error}");
        }
    }
}
