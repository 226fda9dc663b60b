//! The one error type. Each failure has a cause and a next step, in words that suit a page, a terminal and an agent.

use std::io::ErrorKind;

use serde::{Deserialize, Serialize};

use crate::{Permission, RevisionId, SkillId};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the disk or the database that has a remedy of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StorageFault {
    DiskFull,
    Damaged,
    Busy,
    Unwritable,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Error {
    /// The caller asked for something that cannot be meant.
    #[error("{cause}")]
    Invalid { cause: String, hint: String },
    /// Also the answer for anything that the caller may not see.
    #[error("there is no {what}")]
    NotFound { what: String, hint: String },
    #[error("{what} is over the limit of {limit}")]
    TooLarge { what: String, limit: String },
    #[error("you are not signed in")]
    SignedOut,
    #[error("only the library's owner may {action}")]
    OwnerOnly { action: String },
    #[error("this connection's profile may not {}", permission.action())]
    NotPermitted { permission: Permission },
    #[error("the key is unknown, revoked or expired")]
    KeyRefused,
    #[error("`{skill}` is now at revision {current}, but this change started from {base}")]
    Stale { skill: SkillId, base: String, current: RevisionId },
    #[error("`{skill}` exists already, at revision {current}")]
    Exists { skill: SkillId, current: RevisionId },
    #[error("cannot use {path}: {cause}")]
    File { path: String, cause: String, fault: Option<StorageFault> },
    #[error("the library's database failed: {cause}")]
    Database { cause: String, fault: Option<StorageFault> },
    #[error("this library has format {found}, and this Skilltree reads up to format {supported}")]
    NewerFormat { found: i64, supported: i64 },
    /// The library that this process opened is no longer the one in its place. `how` is a past participle.
    #[error("the library was {how} after this Skilltree process opened it")]
    Superseded { how: String },
    #[error("Skilltree did not answer: {cause}")]
    Unreachable { cause: String },
}

impl Error {
    pub fn invalid(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Invalid { cause: cause.into(), hint: hint.into() }
    }

    pub fn not_found(what: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::NotFound { what: what.into(), hint: hint.into() }
    }

    pub fn too_large(what: impl Into<String>, limit: impl Into<String>) -> Self {
        Self::TooLarge { what: what.into(), limit: limit.into() }
    }

    pub fn file(path: &std::path::Path, cause: impl Into<Box<dyn std::error::Error>>) -> Self {
        let cause = cause.into();
        let is_full = std::iter::successors(Some(&*cause), |cause| cause.source())
            .filter_map(|cause| cause.downcast_ref::<std::io::Error>())
            .any(|cause| matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded));
        let fault = is_full.then_some(StorageFault::DiskFull);
        Self::File { path: path.display().to_string(), cause: cause.to_string(), fault }
    }

    pub fn database(cause: impl std::fmt::Display) -> Self {
        Self::Database { cause: cause.to_string(), fault: None }
    }

    pub fn storage(fault: StorageFault, cause: impl std::fmt::Display) -> Self {
        Self::Database { cause: cause.to_string(), fault: Some(fault) }
    }

    /// The cause and the next step on one line.
    pub fn with_hint(&self) -> String {
        format!("{self}; {}", self.hint())
    }

    /// The cause and the next step, as a tool returns them.
    pub fn to_json(&self) -> serde_json::Value {
        let mut json = serde_json::json!({ "error": self.to_string(), "hint": self.hint() });
        if let Self::Stale { current, .. } | Self::Exists { current, .. } = self {
            json["currentRevision"] = current.as_str().into();
        }
        json
    }

    /// Says what to do next.
    pub fn hint(&self) -> &str {
        match self {
            Self::Invalid { hint, .. } | Self::NotFound { hint, .. } => hint,
            Self::TooLarge { .. } => "make it smaller and try again; nothing was changed",
            Self::SignedOut => "run `skilltree open` in a terminal",
            Self::OwnerOnly { .. } => "ask the owner to do it in the website or with the `skilltree` command",
            Self::NotPermitted { .. } => "ask the library's owner to allow it",
            Self::KeyRefused => "ask the library's owner for a new key",
            Self::Stale { .. } => {
                "get the current revision, make your change to it, and send it again expecting that one"
            }
            Self::Exists { .. } => "choose another name, or expect that revision to update the skill",
            Self::File { fault: Some(fault), .. } | Self::Database { fault: Some(fault), .. } => fault.hint(),
            Self::File { .. } => "check that the path exists and that you may use it",
            Self::Database { .. } => "check that the database is running and that its address is right, then try again",
            Self::Superseded { .. } => "restart the Skilltree server, or the agent that started this process",
            Self::NewerFormat { .. } => "upgrade Skilltree; the library was not changed",
            Self::Unreachable { .. } => "check that `skilltree serve` is running, then try again",
        }
    }
}

impl StorageFault {
    fn hint(self) -> &'static str {
        match self {
            Self::DiskFull => "free some room on the disk, then try again",
            Self::Damaged => {
                "run `skilltree backup restore FILE --replace`; `skilltree backup list` names the automatic backups"
            }
            Self::Busy => {
                "another process is in the middle of a write; resume or end it if it is suspended, then try again"
            }
            Self::Unwritable => "check that you may write to the data folder and its files, and that the disk has room",
        }
    }
}
