//! Finds a word under other endings, in languages that the English stemmer does not serve.

use crate::pool::{Pool, TermMatch};
use crate::terms::Kind;

/// In characters.
const LONGEST_ENDING: usize = 3;
const SHORTEST_BASE: usize = 4;

/// The skills whose name, description or notes have another form of the word, and one such form.
pub fn other_forms<'a>(pool: &mut Pool<'a>, word: &str) -> (Vec<TermMatch>, Option<&'a str>) {
    let length = word.chars().count();
    let (mut found, mut least_form) = (Vec::new(), None::<&str>);
    if length >= SHORTEST_BASE && word.chars().all(char::is_alphabetic) {
        let base: String = word.chars().take((length - LONGEST_ENDING).max(SHORTEST_BASE)).collect();
        pool.scan(
            &Kind::SummaryWord.term(&base),
            |known| known != word && differ_in_ending(word, known),
            |known, matches| {
                least_form = Some(least_form.map_or(known, |form| form.min(known)));
                found.extend_from_slice(matches);
            },
        );
    }
    (found, least_form)
}

fn differ_in_ending(a: &str, b: &str) -> bool {
    let base = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    let [a, b] = [a, b].map(|word| word.chars().count() - base);
    base >= SHORTEST_BASE && a.max(b) <= LONGEST_ENDING && a + b < base
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ending_is_short_beside_the_base() {
        for (a, b) in [("rechnung", "rechnungen"), ("traducir", "traduce"), ("отчет", "отчетов"), ("создаи", "создает")]
        {
            assert!(differ_in_ending(a, b), "{a}");
        }
        for (a, b) in [("vertrag", "vertrieb"), ("contrato", "contrasena"), ("partido", "partner")] {
            assert!(!differ_in_ending(a, b), "{a}");
        }
    }
}
