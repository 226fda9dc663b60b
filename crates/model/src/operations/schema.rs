//! A request's JSON Schema, and the one pass that reads arguments as models really send them.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::workflow::{Action, RunId, StepOutcome, Tool};
use crate::{Base, BundlePath, Detail, Error, EventType, Outcome, Result, ScopeFilter, SkillId, shorten};

/// All that every client understands.
const KEYWORDS: [&str; 6] = ["type", "enum", "minimum", "maximum", "items", "description"];
const HINT: &str = "see the tool's input schema";

pub struct InputSchema<Request> {
    /// The request's doc comment.
    pub description: String,
    /// As schemars derives it.
    schema: Value,
    request: PhantomData<fn() -> Request>,
}

impl<Request> InputSchema<Request> {
    pub fn derive() -> Self
    where
        Request: JsonSchema,
    {
        let generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
        let mut schema = generator.into_root_schema_for::<Request>().to_value();
        let description = schema["description"].take().as_str().unwrap_or_default().replace('\n', " ");
        Self { description, schema, request: PhantomData }
    }

    /// Neither lists nor reads the other arguments.
    #[must_use]
    pub fn only(mut self, names: &[&str]) -> Self {
        if let Value::Object(properties) = &mut self.schema["properties"] {
            properties.retain(|name, _| names.contains(&name.as_str()));
        }
        self
    }

    /// What clients are told. It has no unions, references or nulls, for which strict clients drop a tool.
    pub fn flat(&self) -> Map<String, Value> {
        flatten(&self.schema)
    }

    /// An argument that is null or blank is absent, a number or flag may be in quotes, and a list may be JSON text.
    pub fn read(&self, mut sent: Map<String, Value>) -> Result<Request>
    where
        Request: DeserializeOwned,
    {
        let mut arguments = Map::new();
        for (name, property) in properties(&self.schema) {
            match sent.get_mut(name).map(Value::take).filter(|value| !is_blank(value)) {
                Some(value) => drop(arguments.insert(name.clone(), convert(name, property, value)?)),
                None if is_required(&self.schema, name) => return Err(Error::missing_argument(name)),
                None => {}
            }
        }
        serde_path_to_error::deserialize(Value::Object(arguments))
            .map_err(|cause| unreadable(&cause.path().to_string(), cause.inner()))
    }
}

impl Error {
    pub fn missing_argument(name: &str) -> Self {
        Self::invalid(format!("`{name}` is missing or empty"), format!("call again with `{name}`"))
    }
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|names| names.iter().any(|required| required == name))
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// An optional field's `type` is a list, which ends in null.
fn type_of(schema: &Value) -> &Value {
    schema["type"].get(0).unwrap_or(&schema["type"])
}

fn flatten(schema: &Value) -> Map<String, Value> {
    let keyword = |name: &str| {
        let value = match (name, &schema[name]) {
            (_, Value::Null) => return None,
            ("type", _) => type_of(schema).clone(),
            ("enum", Value::Array(words)) => words.iter().filter(|word| !word.is_null()).cloned().collect(),
            ("items", items) => flatten(items).into_iter().filter(|(name, _)| name != "description").collect(),
            (_, value) => value.clone(),
        };
        Some((name.to_owned(), value))
    };
    let mut flat: Map<_, _> = KEYWORDS.into_iter().filter_map(keyword).collect();
    if type_of(schema) == "object" {
        flat.insert("properties".into(), properties(schema).map(|(name, it)| (name, flatten(it))).collect());
        // A model is asked for an argument that is `listedAsRequired`, but may leave it out.
        let required =
            properties(schema).filter(|(name, it)| is_required(schema, name) || it["listedAsRequired"] == true);
        let required: Vec<&String> = required.map(|(name, _)| name).collect();
        flat.extend((!required.is_empty()).then(|| ("required".into(), json!(required))));
    }
    flat
}

/// The value in the form that its field deserializes from.
fn convert(name: &str, property: &Value, value: Value) -> Result<Value> {
    let kind = type_of(property).as_str().unwrap_or_default();
    let text = match (kind, value) {
        ("array", Value::String(text)) => return serde_json::from_str(&text).map_err(|cause| unreadable(name, &cause)),
        ("array", value) => return Ok(value),
        (_, Value::String(text)) => text,
        (_, value @ (Value::Array(_) | Value::Object(_))) => return Err(unsuitable(name, &value.to_string())),
        // Some clients write every number with a fraction.
        (_, value) => value.to_string().trim_end_matches(".0").to_owned(),
    };
    match kind {
        "integer" => text.parse::<u64>().map(Value::from).map_err(|_| unsuitable(name, &text)),
        "boolean" => text.parse::<bool>().map(Value::from).map_err(|_| unsuitable(name, &text)),
        _ => parse_format(property["format"].as_str().unwrap_or_default(), text),
    }
}

fn unsuitable(name: &str, text: &str) -> Error {
    Error::invalid(format!("`{name}` cannot be `{}`", shorten(text, 80)), HINT)
}

fn unreadable(name: &str, cause: &serde_json::Error) -> Error {
    Error::invalid(format!("`{}` cannot be read: {}", shorten(name, 80), shorten(&cause.to_string(), 300)), HINT)
}

/// Gives each type that travels as text a schema, whose `format` leads to its own parser. Through serde alone, an error
/// would lose its hint.
macro_rules! text_formats {
    ($($type:ident: $parse:expr $(, one of $words:expr)?;)+) => {
        $(impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string", "format": stringify!($type) $(, "enum": $words)? })
            }
        })+

        fn parse_format(format: &str, text: String) -> Result<Value> {
            match format {
                $(stringify!($type) => $parse(&text).map(|value: $type| json!(value)),)+
                _ => Ok(text.into()),
            }
        }
    };
}

text_formats! {
    Action: str::parse, one of Action::ALL;
    Base: str::parse;
    BundlePath: str::parse;
    Cursor: Cursor::parse;
    Detail: str::parse, one of Detail::ALL;
    EventType: str::parse, one of EventType::ALL;
    Outcome: str::parse, one of Outcome::ALL;
    RunId: str::parse;
    ScopeFilter: str::parse, one of ScopeFilter::ALL;
    SkillId: str::parse;
    StepOutcome: str::parse, one of StepOutcome::ALL;
    Tool: Tool::of_agent, one of [Tool::Claude, Tool::Codex, Tool::Cursor];
}

/// Where a page begins. Clients are told that it is text, so that they hand it back as they got it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor(pub usize);

impl Cursor {
    pub fn parse(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(|_| unsuitable("cursor", text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Sample {
        id: SkillId,
        scope: Option<ScopeFilter>,
        limit: Option<usize>,
        load: Option<bool>,
        note: Option<String>,
        remove: Option<Vec<BundlePath>>,
        cursor: Option<Cursor>,
        #[schemars(skip)]
        depth: Option<usize>,
    }

    fn read(name: &str, value: Value) -> Result<Sample> {
        InputSchema::derive().read([("id".to_owned(), json!("a")), (name.to_owned(), value)].into_iter().collect())
    }

    #[test]
    fn sloppy_arguments_mean_what_exact_ones_do() {
        for (name, sloppy, exact) in [
            ("scope", json!(" Work "), json!("work")),
            ("scope", json!(" "), json!(null)),
            ("limit", json!("10"), json!(10)),
            ("limit", json!(10.0), json!(10)),
            ("load", json!("true"), json!(true)),
            ("note", json!(7), json!("7")),
            ("remove", json!(r#"["a.md"]"#), json!(["a.md"])),
            ("cursor", json!("3"), json!(3)),
            ("depth", json!(1), json!(null)),
        ] {
            assert_eq!(read(name, sloppy), Ok(serde_json::from_value(json!({ "id": "a", name: exact })).unwrap()));
        }
    }

    #[test]
    fn a_bad_value_is_named_with_what_would_do() {
        for (name, value, message) in [
            ("id", json!(""), "`id` is missing or empty; call again with `id`"),
            ("id", json!("A b"), "`A b` is not a skill id; use up to 64 lowercase"),
            ("scope", json!("home"), "`home` is not a scope; use one of: all, work, personal"),
            ("limit", json!(-1), "`limit` cannot be `-1`; see the tool's input schema"),
            ("note", json!(["a"]), r#"`note` cannot be `["a"]`"#),
            ("cursor", json!("next"), "`cursor` cannot be `next`"),
            ("remove", json!(["a", "../b"]), "`remove[1]` cannot be read: the path `../b` has"),
        ] {
            let error = read(name, value).unwrap_err().with_hint();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
