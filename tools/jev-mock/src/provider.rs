//! What each provider accepts, and how it refuses.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::{KEY, Request};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    TypeSafe,
    OpenRouter,
    Vercel,
    /// Ollama. It takes as few options as its narrowest model, and as many tokens as the model that is named.
    Local,
}

type Check = Result<(), (u16, &'static str)>;

impl Provider {
    pub const ALL: [Self; 4] = [Self::TypeSafe, Self::OpenRouter, Self::Vercel, Self::Local];

    /// The version that its replies name.
    pub fn model(self) -> &'static str {
        self.pick(["jev-1.14.0", "typesafe/jev-1.14-20261014", "typesafe-ai/jev", "nimble"])
    }

    pub(crate) fn name(self) -> &'static str {
        self.pick(["typesafe", "openrouter", "vercel", "local"])
    }

    pub(crate) fn base_path(self) -> &'static str {
        self.pick(["", "/api", "/typesafe", ""])
    }

    pub(crate) fn key_variable(self) -> Option<&'static str> {
        self.pick([Some("TYPESAFE_API_KEY"), Some("OPENROUTER_API_KEY"), Some("AI_GATEWAY_API_KEY"), None])
    }

    /// This provider's entry in a row that is ordered like [`Self::ALL`].
    fn pick<T: Copy>(self, row: [T; 4]) -> T {
        row[self as usize]
    }

    pub(crate) fn check(self, request: &Request, content_type: Option<&str>, bytes: usize) -> Check {
        if self.key_variable().is_some() {
            require(request.authorization.is_some(), 403, "not authenticated")?;
            require(request.authorization == Some(format!("Bearer {KEY}")), 401, "invalid key")?;
        }
        require(bytes <= self.pick([32 << 20, 32 << 20, 32 << 20, 64 << 10]), 413, "body too large")?;
        let body = &request.body;
        require(content_type == Some("application/json") && body.is_object(), 400, "body is not JSON")?;
        require(body["model"].is_string() && !body["state"].is_null(), 422, "model and state are required")?;

        let questions: Vec<&Value> = body["questions"].as_object().into_iter().flat_map(|it| it.values()).collect();
        require(!questions.is_empty(), 422, "a question is required")?;
        require(self != Self::Local || questions.len() <= 64, 400, "too many questions")?;
        questions.iter().try_for_each(|question| self.check_question(question))?;

        let state = tokens(&body["state"]);
        let sizes = questions.iter().map(|question| tokens(question));
        let local = if body["model"].as_str().is_some_and(|model| model.starts_with("tev1")) { 2_048 } else { 8_192 };
        let whole_fits = state + sizes.clone().sum::<usize>() <= self.pick([64_000, 32_000, 32_000, local]);
        let refusal = if self == Self::Local { "the prompt exceeds the context length" } else { "max_tokens_exceeded" };
        require(whole_fits && state + sizes.max().unwrap_or(0) <= 32_000, 400, refusal)
    }

    fn check_question(self, question: &Value) -> Check {
        let is_local = self == Self::Local;
        let has_instructions = question["instructions"].as_str().is_some_and(|text| !text.is_empty());
        require(has_instructions || !is_local, 400, "instructions are required")?;
        let criteria = &question["criteria"];
        let is_valid = match question["type"].as_str() {
            Some("choice") => criteria.as_object().is_some_and(|options| match is_local {
                true => (2..=24).contains(&options.len()) && options.values().all(Value::is_string),
                false => (1..=255).contains(&options.len()),
            }),
            Some("score") => criteria.as_array().is_some_and(|levels| (1..=10).contains(&levels.len())),
            Some("noul") => self != Self::OpenRouter || criteria["true"].is_null() == criteria["false"].is_null(),
            _ => false,
        };
        require(is_valid, if is_local { 400 } else { 422 }, "invalid type or criteria")
    }

    /// Echoes the key and the state, as the worst of providers might.
    pub(crate) fn error(self, status: u16, message: &str, request: &Request) -> Response {
        let message = format!("{message} ({})", request.authorization.as_deref().unwrap_or("no key"));
        let body = match self {
            Self::Local => json!({ "error": message }),
            _ if status == 422 => {
                let input = &request.body["state"];
                json!({ "detail": [{ "loc": ["body"], "msg": message, "type": "value_error", "input": input }] })
            }
            Self::TypeSafe => json!({ "detail": message }),
            Self::OpenRouter | Self::Vercel => json!({ "error": { "code": status, "message": message } }),
        };
        (StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR), Json(body)).into_response()
    }
}

fn require(holds: bool, status: u16, message: &'static str) -> Check {
    if holds { Ok(()) } else { Err((status, message)) }
}

/// Jev's tokenizer is not published: four ASCII characters make a token here, and any other character two.
pub(crate) fn tokens(value: &Value) -> usize {
    value.to_string().chars().map(|character| if character.is_ascii() { 1 } else { 8 }).sum::<usize>() / 4
}
