//! Corrects a word that no skill has to one that is a single edit away.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::pool::Pool;
use crate::terms::Kind;

/// Shorter words are too often one edit from an unrelated word.
const SHORTEST_WORD: usize = 5;

/// The nearby word that most skills have in their name, description or notes.
///
/// It begins with the same letter, as nearly all typos do.
pub fn correct<'a>(pool: &mut Pool<'a>, word: &str) -> Option<&'a str> {
    if word.len() < SHORTEST_WORD || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    let mut match_counts: BTreeMap<&str, usize> = BTreeMap::new();
    pool.scan(
        &Kind::SummaryWord.term(&word[..1]),
        |known| is_one_edit_apart(word.as_bytes(), known.as_bytes()),
        |known, matches| *match_counts.entry(known).or_default() += matches.len(),
    );
    match_counts.into_iter().min_by_key(|(_, count)| Reverse(*count)).map(|(known, _)| known)
}

/// An edit adds, drops or changes a letter, or swaps two neighbours.
fn is_one_edit_apart(a: &[u8], b: &[u8]) -> bool {
    if a.len().abs_diff(b.len()) > 1 {
        return false;
    }
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[shared..], &b[shared..]) {
        ([a1, a2, a @ ..], [b1, b2, b @ ..]) if (a1, a2) == (b2, b1) && a == b => true,
        (a, b) if a.len() == b.len() => !a.is_empty() && a[1..] == b[1..],
        (a, b) => a.get(1..) == Some(b) || b.get(1..) == Some(a),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_one_edit_is_allowed() {
        for near in ["budgte", "bugdet", "budet", "budge", "budgets", "buddget", "bidget"] {
            assert!(is_one_edit_apart(near.as_bytes(), b"budget"), "{near}");
        }
        for far in ["budget", "bugdte", "budg", "bidgit", "bidgets", "bgduet"] {
            assert!(!is_one_edit_apart(far.as_bytes(), b"budget"), "{far}");
        }
    }
}
