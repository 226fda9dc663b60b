//! Why Jev gave no result.

/// A reason that is safe to show and to log: it never quotes a setting's value or a provider's text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    #[error("{}", skilltree_model::JevReport::NOT_SET_UP)]
    NoKey,
    #[error("{variable} {problem}")]
    Misconfigured { variable: &'static str, problem: String },
    #[error("there are no skills to choose from")]
    NoSkills,
    #[error("there are too many skills to score, and the local router found none to shortlist")]
    NoShortlist,
    #[error("this caller has used its {per_minute} Jev requests a minute; try again in {wait_seconds} s")]
    OverQuota { per_minute: usize, wait_seconds: u64 },
    #[error("Jev did not answer within the deadline")]
    Deadline,
    #[error("the connection to Jev failed; check the network and TYPESAFE_BASE_URL")]
    Unreachable,
    #[error("Jev's provider answered {status}: {meaning}")]
    Refused { status: u16, meaning: &'static str },
    #[error("Jev's answer was malformed: {0}")]
    Malformed(&'static str),
}

impl Unavailable {
    pub(super) fn misconfigured(variable: &'static str, problem: impl Into<String>) -> Self {
        Self::Misconfigured { variable, problem: problem.into() }
    }

    /// The body is searched for known codes but never quoted, since providers may echo the request.
    pub(super) fn refused(status: u16, body: &[u8]) -> Self {
        let body = String::from_utf8_lossy(body);
        let meaning = match status {
            300..400 => "a redirect, which is never followed; check TYPESAFE_BASE_URL",
            400 if body.contains("max_tokens_exceeded") => "the request has too many tokens; shorten the task",
            400 if body.contains("context length") || body.contains("context window") => {
                "the request has too many tokens for the model; shorten the task, or check JEV_MODEL"
            }
            403 if body.contains("customer_verification_required") => "the account needs a payment card",
            401 | 403 => "the key was refused; check it and JEV_PROVIDER",
            402 => "the account has no credit",
            404 => "there is no such address or model; check TYPESAFE_BASE_URL and JEV_MODEL",
            413 => "the request is too large; shorten the task",
            429 => "its rate limit was reached; try again later",
            408 | 500.. => "it is overloaded or failing; try again later",
            _ => "the request was not accepted; check JEV_PROVIDER and JEV_MODEL",
        };
        Self::Refused { status, meaning }
    }
}
