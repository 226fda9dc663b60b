use skilltree_router::Hits;

use crate::{document, everyone, index_of, library};

#[test]
fn keywords_find_what_a_person_expects() {
    let index = library();
    for (why, words, keys) in [
        ("the name before the body", "budget", &[2, 1][..]),
        ("more words narrow", "budget allergies", &[1]),
        ("any word, when no skill has all", "groceries zebra", &[1]),
        ("a beginning longer than the stem", "deploym", &[3]),
        ("a beginning that is a stop word", "re", &[5, 4]),
        ("a part of a name", "sql", &[3]),
        ("a name of stop words", "what-if", &[6]),
        ("a typo", "grocrey", &[1]),
        ("no accents", "RESUME", &[4]),
        ("Chinese", "周报", &[5]),
        ("an unknown word", "zebra", &[]),
        ("no words", " - ", &[]),
    ] {
        assert_eq!(index.search(words, &everyone, 10), Hits { keys: keys.to_vec(), total: keys.len() }, "{why}");
    }
}

#[test]
fn the_total_ignores_the_limit_and_ties_go_to_the_lower_key() {
    let index = index_of(&(0..50).rev().map(|key| document(key, ["twin", "", ""])).collect::<Vec<_>>());
    for limit in [0, 3, usize::MAX] {
        let keys = (10..50).take(limit).collect();
        assert_eq!(index.search("twins", &|key| key >= 10, limit), Hits { keys, total: 40 });
    }
}

#[test]
fn an_exact_name_comes_first() {
    let index = index_of(&[document(0, ["pdf-tools", "PDF forms, PDF text", "pdf"]), document(1, ["pdf", "", ""])]);
    assert_eq!(index.search("pdf", &everyone, 10).keys, [1, 0]);
}
