//! Credentials, known by their issuer's prefix or by the name that they are assigned to.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use skilltree_model::health::FindingKind;

use crate::text::{Lines, pattern};
use crate::{Hit, serious_if};

/// Each pattern's one group is the secret itself.
const ISSUED: &[(&str, &str)] = &[
    ("an AWS access key", r"\b((?:AKIA|ASIA)[0-9A-Z]{16})\b"),
    ("a GitHub token", r"\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})"),
    ("a GitLab token", r"\b(glpat-[\w-]{20,})"),
    ("a Slack token", r"\b((?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{20,})"),
    ("a Slack webhook", r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})"),
    ("an Anthropic key", r"\b(sk-ant-[\w-]{24,})"),
    ("a model provider's key", r"\b(sk-(?:proj|svcacct|admin|or-v1)-[\w-]{24,}|sk-[A-Za-z0-9]{32,})"),
    ("a Stripe key", r"\b([sr]k_live_[A-Za-z0-9]{20,})"),
    ("a Google key", r"\b(AIza[\w-]{35}|GOCSPX-[\w-]{24,})"),
    ("a Hugging Face token", r"\b(hf_[A-Za-z0-9]{30,})"),
    ("a package registry's token", r"\b(npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50,})"),
    ("a SendGrid key", r"\b(SG\.[\w-]{20,}\.[\w-]{40,})"),
    ("a Tailscale key", r"\b(tskey-[a-z]+-[\w-]{20,})"),
    ("a Skilltree key", r"\b(skt_[0-9a-f]{48})"),
    (
        "a private key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s*[\w-]+: [^\n]{0,80}\n){0,2}(?:\s|\\[nr])*([A-Za-z0-9+/]{40}(?:[A-Za-z0-9+/=\s]|\\[nr])*)",
    ),
];
/// These have no prefix to go by, so their value must also look random.
const NAMED: &[(&str, &str)] = &[
    ("a signed token", r"\b(eyJ\w{10,}\.eyJ[\w-]{10,}\.[\w-]{20,})"),
    ("a password in an address", r"://[\w.%+-]*:([^\s:/@'`$<{\x22]{8,})@"),
    ("a bearer token", r"\bBearer ([\w+/.=-]{24,})"),
    (
        "a key or password",
        r"(?i:api[_-]?key|access[_-]?key|account[_-]?key|secret(?:[_-]?key)?|(?:publickey|page_?|next_?)?token|passw(?:or)?d)['\x22]?[ \t]*[:=][ \t]*['\x22]?([\w+/=!@#%^&*-]{16,})",
    ),
];
const PLACEHOLDERS: &[&str] = &[
    "example",
    "xxxxx",
    "your",
    "sample",
    "placeholder",
    "redacted",
    "changeme",
    "dummy",
    "00000000",
    // The subject of the token that every tutorial on signed tokens prints.
    "eyjzdwiioiixmjm0nty3odkw",
];

static ANY: LazyLock<Regex> =
    LazyLock::new(|| pattern(&ISSUED.iter().chain(NAMED).map(|(_, shape)| *shape).collect::<Vec<_>>().join("|")));

/// Where a secret is, and never what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Secret {
    /// Counted from 1.
    pub line: usize,
    /// As in `a GitHub token`.
    pub kind: &'static str,
}

/// The secrets in a text, in order. Samples and placeholders are none.
pub fn secrets(text: &str) -> Vec<Secret> {
    let mut lines = Lines::of(text);
    let real = possible_secrets(text).filter(|secret| secret.verdict == Verdict::Real);
    real.map(|PossibleSecret { start, kind, .. }| Secret { line: lines.number_at(start), kind }).collect()
}

/// The secrets themselves, so that a purge can find their other copies.
pub fn secret_values(text: &str) -> impl Iterator<Item = &str> {
    possible_secrets(text).filter(|secret| secret.verdict == Verdict::Real).map(|secret| &text[secret.value])
}

pub(crate) fn find(text: &str) -> impl Iterator<Item = Hit> {
    possible_secrets(text).filter(|secret| secret.verdict != Verdict::Harmless).map(|secret| {
        let is_real = secret.verdict == Verdict::Real;
        Hit {
            kind: FindingKind::Secret,
            severity: serious_if(is_real),
            at: secret.start,
            evidence: secret.value,
            message: format!("has what looks like {}{}", secret.kind, if is_real { "" } else { ", probably a sample" }),
        }
    })
}

pub(crate) struct PossibleSecret {
    /// Where it starts, with the name or heading that gave it away.
    pub start: usize,
    pub value: Range<usize>,
    pub kind: &'static str,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Real,
    /// It has an issuer's shape, but says that it is an example.
    Sample,
    Harmless,
}

pub(crate) fn possible_secrets(text: &str) -> impl Iterator<Item = PossibleSecret> {
    ANY.captures_iter(text.as_bytes()).filter_map(|groups| {
        let (rule, value) = groups.iter().skip(1).enumerate().find_map(|(rule, group)| Some((rule, group?)))?;
        let (start, text) = (groups.get(0)?.start(), text.get(value.range())?);
        // `token = …` comes first in the line, but the issuer's prefix says more.
        let issuer = || ANY.captures(text.as_bytes())?.iter().skip(1).take(ISSUED.len()).position(|it| it.is_some());
        let (kind, verdict) = match if rule < ISSUED.len() { Some(rule) } else { issuer() } {
            Some(rule) if text.bytes().collect::<HashSet<_>>().len() < 8 => (ISSUED[rule].0, Verdict::Harmless),
            Some(rule) => (ISSUED[rule].0, if is_placeholder(text) { Verdict::Sample } else { Verdict::Real }),
            None if is_random(text) && !is_placeholder(text) && !is_public(groups.get(0)?.as_bytes(), text) => {
                (NAMED[rule - ISSUED.len()].0, Verdict::Real)
            }
            None => (NAMED[rule - ISSUED.len()].0, Verdict::Harmless),
        };
        Some(PossibleSecret { start, value: value.range(), kind, verdict })
    })
}

/// Only the start counts, since a long key spells any short word sooner or later.
fn is_placeholder(value: &str) -> bool {
    let start = value[..value.floor_char_boundary(72)].to_ascii_lowercase();
    PLACEHOLDERS.iter().any(|word| start.contains(word))
}

/// Some things are called tokens and are no secret: an assembly's signer, a place in a list, a contract's address.
fn is_public(assignment: &[u8], value: &str) -> bool {
    let name = assignment.to_ascii_lowercase();
    ["public", "page", "next"].iter().any(|word| name.starts_with(word.as_bytes()))
        || (value.starts_with("0x") && value.len() == 42)
}

/// Names and phrases keep to one class of character for a word at a time. Generated values keep changing.
fn is_random(value: &str) -> bool {
    let classes: Vec<u8> = (value.bytes().filter(u8::is_ascii_alphanumeric))
        .map(|byte| u8::from(byte.is_ascii_digit()) + 2 * u8::from(byte.is_ascii_uppercase()))
        .collect();
    let changes = classes.windows(2).filter(|two| two[0] != two[1]).count();
    let is_counted_out = ["123456", "abcdef", "abc123"].iter().any(|run| value.contains(run));
    classes.contains(&1) && changes * 10 >= classes.len() * 3 && !is_counted_out
}
