//! The ways in which a provider can fail.

use axum::Json;
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::{Provider, Request};

/// To make the mock hang instead, use [`MockJev::hold`](crate::MockJev::hold).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// An error in the provider's shape.
    Status(u16),
    /// 429 with a `retry-after` header.
    RateLimited {
        retry_after_seconds: u32,
    },
    TooManyTokens,
    /// Vercel's 403 for a team without a card.
    NeedsCard,
    /// 307 to the same address, so a client that follows it shows in the requests.
    Redirect,
    /// The connection breaks before the reply is complete.
    Disconnect,
    NotJson,
    /// A sound reply, padded to 8 MiB.
    Oversized,
    MissingAnswer,
    /// What Vercel sends when another model stands in for Jev.
    EmptyProbabilities,
    /// What OpenRouter's schema allows.
    NoProbabilities,
    MissingOption,
    ExtraOption,
    /// Every probability is 1.
    WrongSum,
    OutOfRange,
    /// A sound reply that gives the key as the model's name.
    KeyAsModel,
}

impl Fault {
    pub(crate) fn respond(self, provider: Provider, request: &Request, mut reply: Value) -> Response {
        let error = |status, message| provider.error(status, message, request);
        match self {
            Self::Status(status) => return error(status, "scripted failure"),
            Self::RateLimited { retry_after_seconds } => {
                return ([(header::RETRY_AFTER, retry_after_seconds)], error(429, "rate limit")).into_response();
            }
            Self::TooManyTokens => return error(400, "max_tokens_exceeded"),
            Self::NeedsCard => return error(403, "customer_verification_required"),
            Self::Redirect => {
                return (StatusCode::TEMPORARY_REDIRECT, [(header::LOCATION, "systemone")]).into_response();
            }
            Self::Disconnect => {
                let chunks = [Ok("{"), Err(std::io::Error::other("scripted failure"))];
                return Body::from_stream(futures_util::stream::iter(chunks)).into_response();
            }
            Self::NotJson => return "<html>Sign in to this network</html>".into_response(),
            Self::Oversized => reply["padding"] = json!(" ".repeat(8 << 20)),
            Self::KeyAsModel => reply["model"] = json!(crate::KEY),
            Self::MissingAnswer => {
                if let Some(answers) = reply["answers"].as_object_mut() {
                    *answers = answers.clone().into_iter().skip(1).collect();
                }
            }
            _ => {
                let answers = reply["answers"].as_object_mut().into_iter().flat_map(|answers| answers.values_mut());
                answers.filter_map(|answer| answer.get_mut("probabilities")).for_each(|shares| self.spoil(shares));
            }
        }
        Json(reply).into_response()
    }

    fn spoil(self, probabilities: &mut Value) {
        let Some(shares) = probabilities.as_object_mut() else { return };
        match self {
            Self::EmptyProbabilities => shares.clear(),
            Self::MissingOption => *shares = shares.clone().into_iter().skip(1).collect(),
            Self::ExtraOption => shares.extend([("never-offered".to_owned(), json!(0.0))]),
            Self::WrongSum => shares.values_mut().for_each(|share| *share = json!(1.0)),
            Self::OutOfRange => shares.values_mut().for_each(|share| *share = json!(-0.5)),
            _ => *probabilities = Value::Null,
        }
    }
}
