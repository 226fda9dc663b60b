//! Keyword search, for someone who is looking through the library.

use crate::pool::{Pool, TermMatch};
use crate::terms::{self, Kind};
use crate::words::for_each_word;
use crate::{rarity, typos};

/// What a word's beginning and a part of a name count for, next to a whole word.
const BEGINNING: f32 = 0.7;
const NAME_PART: f32 = 0.5;
/// In bytes. Shorter parts turn up inside unrelated names.
const SHORTEST_NAME_PART: usize = 3;
/// Bounds the work when a whole document is pasted in.
const MOST_KEYWORDS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hits {
    /// Best first.
    pub keys: Vec<u64>,
    /// How many skills were found, whatever the limit.
    pub total: usize,
}

pub fn search(pool: &mut Pool<'_>, text: &str, limit: usize) -> Hits {
    let keywords = keywords(text);
    let mut scores = vec![0.0_f32; pool.slots()];
    let mut keywords_held = vec![0_u8; pool.slots()];
    for keyword in &keywords {
        let impacts = impacts(pool, keyword);
        let matches = impacts.iter().filter(|&&impact| impact > 0.0).count();
        let weight = rarity::keyword_weight(matches);
        for ((score, held), impact) in scores.iter_mut().zip(&mut keywords_held).zip(impacts) {
            *score += weight * impact;
            *held += u8::from(impact > 0.0);
        }
    }

    let all = keywords.len() as u8;
    if keywords_held.contains(&all) {
        for (score, held) in scores.iter_mut().zip(keywords_held) {
            *score = if held == all { *score } else { 0.0 };
        }
    }
    for found in terms::verbatim(text).map(|term| pool.matches(&term)).unwrap_or_default() {
        scores[found.slot()] = f32::MAX;
    }
    Hits {
        keys: pool.best(&scores, limit).into_iter().map(|skill| skill.key).collect(),
        total: scores.iter().filter(|&&score| score > 0.0).count(),
    }
}

/// The distinct words. Stop words count only when there are no others, as when `re` is on its way to `review`.
fn keywords(text: &str) -> Vec<String> {
    let (mut keywords, mut stop_words) = (Vec::<String>::new(), Vec::new());
    for_each_word(text, |word, _| {
        let list = if terms::is_stop_word(word) { &mut stop_words } else { &mut keywords };
        if list.len() < MOST_KEYWORDS && !list.iter().any(|listed| listed == word) {
            list.push(word.to_owned());
        }
    });
    if keywords.is_empty() { stop_words } else { keywords }
}

/// How well each skill answers a keyword, by slot.
fn impacts(pool: &mut Pool<'_>, keyword: &str) -> Vec<f32> {
    let mut impacts = vec![0.0_f32; pool.slots()];
    let credit = |impacts: &mut [f32], matches: &[TermMatch], share: f32| {
        for found in matches {
            impacts[found.slot()] = impacts[found.slot()].max(share * found.impact);
        }
    };
    let stem_matches = |pool: &mut Pool<'_>, word| pool.matches(&Kind::Stem.term(&terms::stem(word)));

    credit(&mut impacts, &stem_matches(pool, keyword), 1.0);
    pool.scan(&Kind::SummaryWord.term(keyword), |_| true, |_, matches| credit(&mut impacts, matches, BEGINNING));

    // Credit for the name comes on top, because people expect to see those skills first.
    let mut in_name = vec![0.0; pool.slots()];
    pool.scan(
        &Kind::NameWord.term(if keyword.len() < SHORTEST_NAME_PART { keyword } else { "" }),
        |word| word.contains(keyword),
        |word, matches| credit(&mut in_name, matches, if word.starts_with(keyword) { BEGINNING } else { NAME_PART }),
    );
    impacts.iter_mut().zip(in_name).for_each(|(impact, extra)| *impact += extra);

    if impacts.iter().all(|&impact| impact == 0.0)
        && let Some(correction) = typos::correct(pool, keyword)
    {
        credit(&mut impacts, &stem_matches(pool, correction), 1.0);
    }
    impacts
}
