//! Things to read before trusting a skill.

use serde::{Deserialize, Serialize};

use crate::BundlePath;
use crate::text::word_enum;

/// Goes wherever findings are shown.
pub const REVIEW_AID: &str =
    "Findings are a review aid: they show where to read first. A skill without any can still be harmful.";

word_enum! {
    FindingKind as "a kind of finding" {
        InvisibleUnicode = "invisible_unicode",
        HiddenInstruction = "hidden_instruction",
        RunsOnLoad = "runs_on_load",
        Hook = "hook",
        DownloadAndRun = "download_and_run",
        SendsCredentials = "sends_credentials",
        Secret = "secret",
    }
}

impl FindingKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::InvisibleUnicode => "Invisible Unicode",
            Self::HiddenInstruction => "Hidden instruction",
            Self::RunsOnLoad => "Runs on load",
            Self::Hook => "Hook",
            Self::DownloadAndRun => "Download and run",
            Self::SendsCredentials => "Sends credentials",
            Self::Secret => "Embedded secret",
        }
    }
}

word_enum! {
    Severity as "a severity" {
        /// It fails a check, and holds a skill that came from a stranger or an agent.
        Serious = "serious",
        Minor = "minor",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    pub file: BundlePath,
    pub line: usize,
    pub message: String,
    /// Part of the line, with secrets masked and invisible characters as code points.
    pub excerpt: String,
    /// Stands for the text at fault, wherever in its file that is. Only a fresh review has it.
    #[serde(skip)]
    pub digest: [u8; 32],
}

impl Finding {
    pub fn is_serious(&self) -> bool {
        self.severity == Severity::Serious
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}: {}", self.file, self.line, self.message)
    }
}
