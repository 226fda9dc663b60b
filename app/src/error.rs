//! The model's error, as server functions carry it.

use http::StatusCode;
use leptos::server_fn::codec::JsonEncoding;
use leptos::server_fn::error::{FromServerFnError, ServerFnErrorErr};
use serde::{Deserialize, Serialize};
use skilltree_model::Error;

pub type PageResult<T> = Result<T, PageError>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PageError(pub Error);

impl PageError {
    pub(crate) fn unreachable() -> Self {
        Self(Error::Unreachable { cause: "the connection failed".to_owned() })
    }

    /// Whether every other request would fail in the same way.
    pub(crate) fn is_outage(&self) -> bool {
        self.0 == Error::SignedOut || status_of(&self.0) == StatusCode::SERVICE_UNAVAILABLE
    }
}

impl From<Error> for PageError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl std::fmt::Display for PageError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0.with_hint())
    }
}

impl FromServerFnError for PageError {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        Self(match error {
            ServerFnErrorErr::Args(cause) | ServerFnErrorErr::MissingArg(cause) => {
                Error::invalid(cause, "reload the page and try again")
            }
            #[cfg(feature = "ssr")]
            ServerFnErrorErr::Deserialization(cause) => Error::invalid(cause, "reload the page and try again"),
            // The browser's own words for it help nobody.
            ServerFnErrorErr::Request(_) => return Self::unreachable(),
            other => Error::Unreachable { cause: other.to_string() },
        })
    }

    fn status_code(&self) -> StatusCode {
        let status = status_of(&self.0);
        #[cfg(feature = "ssr")]
        if status.is_server_error() {
            tracing::error!("{self}");
        }
        status
    }
}

pub fn status_of(error: &Error) -> StatusCode {
    match error {
        Error::Invalid { .. } => StatusCode::BAD_REQUEST,
        Error::NotFound { .. } => StatusCode::NOT_FOUND,
        Error::TooLarge { .. } => StatusCode::PAYLOAD_TOO_LARGE,
        Error::Stale { .. } | Error::Exists { .. } => StatusCode::CONFLICT,
        Error::SignedOut | Error::KeyRefused => StatusCode::UNAUTHORIZED,
        Error::OwnerOnly { .. } | Error::NotPermitted { .. } => StatusCode::FORBIDDEN,
        Error::File { .. } | Error::NewerFormat { .. } => StatusCode::INTERNAL_SERVER_ERROR,
        Error::Database { .. } | Error::Superseded { .. } | Error::Unreachable { .. } => {
            StatusCode::SERVICE_UNAVAILABLE
        }
    }
}
