//! Finds what to read in a skill before trusting it. It is a review aid: finding nothing proves nothing.
//!
//! Each rule passes over a text once, so time grows with its length, whatever is in it.

mod commands;
mod excerpt;
mod invisible;
mod markdown;
mod mentions;
mod on_load;
mod read_only;
mod secrets;
mod text;

use std::borrow::Cow;
use std::ops::Range;

use sha2::{Digest, Sha256};
use skilltree_model::BundlePath;
use skilltree_model::health::{Finding, FindingKind, Severity};

use crate::excerpt::Masked;
pub use crate::invisible::{is_invisible, with_invisible_shown};
use crate::markdown::Code;
pub use crate::secrets::{Secret, secret_values, secrets};
use crate::text::Lines;

/// For each rule and severity, a file lists this many findings, and then says that there are more.
const MOST_LISTED: usize = 25;

/// What a rule found.
struct Hit {
    kind: FindingKind,
    severity: Severity,
    at: usize,
    /// The text that an approval covers.
    evidence: Range<usize>,
    message: String,
}

/// The findings in one file of a skill, in order of line.
pub fn review(file: &BundlePath, text: &str) -> Vec<Finding> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // Beside line feeds, a lone CR ends no line for a shell, and must not split a command here either.
    let text: &str = &if text.contains('\n') { Cow::Borrowed(text) } else { Cow::Owned(text.replace('\r', "\n")) };
    let code = Code::in_file(file, text);
    let mut hits = listed(invisible::find(text), text);
    hits.extend(listed(commands::find(text, &code), text));
    hits.extend(listed(secrets::find(text), text));
    hits.extend(listed(on_load::hooks(file, text), text));
    if file.is_markdown() {
        hits.extend(listed(on_load::commands(file, text), text));
        hits.extend(listed(invisible::comments(text, &code), text));
    }
    if hits.is_empty() {
        return Vec::new();
    }
    hits.sort_by_key(|hit| hit.at);
    let (masked, mut lines) = (Masked::new(text), Lines::of(text));
    let finding = |Hit { kind, severity, at, evidence, message }| {
        let (line, excerpt) = (lines.number_at(at), masked.excerpt(at, evidence.end));
        let mut digest = Sha256::new().chain_update(format!("{kind} {file}"));
        for line in text[evidence].lines() {
            digest.update("\n");
            digest.update(line.trim());
        }
        Finding { kind, severity, file: file.clone(), line, message, excerpt, digest: digest.finalize().into() }
    };
    hits.into_iter().map(finding).collect()
}

/// Severities are counted apart, so that a flood of minor findings cannot hide a serious one.
fn listed(hits: impl Iterator<Item = Hit>, text: &str) -> Vec<Hit> {
    let mut counts = [0; 2];
    let list = |mut hit: Hit| {
        let count = &mut counts[usize::from(hit.severity == Severity::Serious)];
        *count += 1;
        if *count == MOST_LISTED {
            hit.message += "; any more of this kind in the file are not listed";
            hit.evidence.end = text.len();
        }
        (*count <= MOST_LISTED).then_some(hit)
    };
    hits.filter_map(list).collect()
}

fn serious_if(is_serious: bool) -> Severity {
    if is_serious { Severity::Serious } else { Severity::Minor }
}
