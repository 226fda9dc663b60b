//! A tool's arguments as models really send them, over MCP and WebMCP alike.

use std::any::Any;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, Result, shorten};

/// An argument that is null or blank is absent, and a number or flag may come in quotes.
pub struct Arguments(Map<String, Value>);

impl Arguments {
    pub fn new(arguments: Map<String, Value>) -> Self {
        Self(arguments)
    }

    pub fn optional<T: FromStr<Err: Any>>(&self, name: &str) -> Result<Option<T>> {
        let refuse = |text: &str| {
            Error::invalid(format!("`{name}` cannot be `{}`", shorten(text, 80)), "see the tool's input schema")
        };
        let text = match self.0.get(name) {
            None | Some(Value::Null) => return Ok(None),
            Some(Value::String(text)) if text.trim().is_empty() => return Ok(None),
            Some(Value::String(text)) => text.clone(),
            Some(value @ (Value::Array(_) | Value::Object(_))) => return Err(refuse(&value.to_string())),
            // Some clients write every number with a fraction.
            Some(value) => value.to_string().trim_end_matches(".0").to_owned(),
        };
        // Our own types explain themselves; the standard library's do not name the argument.
        let explain =
            |error: T::Err| (&error as &dyn Any).downcast_ref::<Error>().cloned().unwrap_or_else(|| refuse(&text));
        text.parse().map(Some).map_err(explain)
    }

    /// A list or an object, which some models send as JSON in a string.
    pub fn structured<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let parsed = match self.0.get(name) {
            None | Some(Value::Null) => return Ok(T::default()),
            Some(Value::String(text)) if text.trim().is_empty() => return Ok(T::default()),
            Some(Value::String(text)) => serde_json::from_str(text),
            Some(value) => T::deserialize(value),
        };
        parsed.map_err(|cause| {
            let cause = format!("`{name}` cannot be read: {}", shorten(&cause.to_string(), 300));
            Error::invalid(cause, "see the tool's input schema")
        })
    }

    pub fn or_default<T: FromStr<Err: Any> + Default>(&self, name: &str) -> Result<T> {
        Ok(self.optional(name)?.unwrap_or_default())
    }

    pub fn required<T: FromStr<Err: Any>>(&self, name: &str) -> Result<T> {
        let missing = || Error::invalid(format!("`{name}` is missing or empty"), format!("call again with `{name}`"));
        self.optional(name)?.ok_or_else(missing)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::ScopeFilter;

    fn arguments(value: Value) -> Arguments {
        Arguments::new(value.as_object().unwrap().clone())
    }

    #[test]
    fn null_and_blank_are_absent() {
        let given = arguments(json!({ "scope": null, "limit": " " }));
        assert_eq!(given.or_default("scope"), Ok(ScopeFilter::All));
        assert_eq!(given.optional::<usize>("limit"), Ok(None));
        assert!(given.required::<String>("limit").is_err());
    }

    #[test]
    fn numbers_are_read_however_they_are_written() {
        for limit in [json!(10), json!(10.0), json!("10")] {
            assert_eq!(arguments(json!({ "limit": limit })).required("limit"), Ok(10_usize));
        }
    }

    #[test]
    fn a_bad_value_is_named_with_what_would_do() {
        let given = arguments(json!({ "scope": "home", "limit": -1 }));
        assert_eq!(given.required::<ScopeFilter>("scope").unwrap_err().hint(), "use one of: all, work, personal");
        assert_eq!(given.required::<usize>("limit").unwrap_err().to_string(), "`limit` cannot be `-1`");
    }
}
