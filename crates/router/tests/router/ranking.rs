use skilltree_model::Route;
use skilltree_router::{Document, Ranking, WordIndex};

use crate::{SKILLS, document, everyone, index_of, library};

fn matched(ranking: &Ranking) -> Option<u64> {
    ranking.skills.first().filter(|(_, probability)| *probability >= Route::GATE).map(|(key, _)| *key)
}

fn rank(task: &str) -> Ranking {
    library().rank(task, &everyone, SKILLS.len())
}

#[test]
fn everyday_tasks_match_in_any_script() {
    for (task, key) in [
        ("the nightly build went red after yesterday's merge", 0),
        ("dinners for next week", 1),
        ("improve my resume", 4),
        ("帮我撰写周报", 5),
        ("議事録をまとめて", 5),
    ] {
        assert_eq!(matched(&rank(task)), Some(key), "{task}");
    }
}

#[test]
fn a_name_or_description_matches_its_skill_among_many_or_alone() {
    let index = library();
    for (key, [name, description, _]) in (0..).zip(SKILLS) {
        for task in [name, description] {
            assert_eq!(matched(&rank(task)), Some(key), "{task}");
            assert_eq!(matched(&index.rank(task, &|other| other == key, 1)), Some(key), "{task}");
        }
    }
}

#[test]
fn nothing_fits_an_unrelated_or_empty_task() {
    let nothing = Ranking { skills: Vec::new(), none_fits: 1.0, words: Vec::new() };
    for task in ["what is the capital of Peru", "", "?!", "is it"] {
        assert_eq!(rank(task), nothing, "{task}");
    }
    assert_eq!(WordIndex::default().rank("plan meals", &everyone, 0), nothing);
}

#[test]
fn one_stray_word_does_not_match_the_only_skill() {
    let ranking = library().rank("read me a bedtime story", &|key| key == 0, 1);
    assert_eq!(ranking.skills.len(), 1);
    assert!(ranking.none_fits > 0.5, "{ranking:?}");
}

#[test]
fn a_typo_is_corrected_and_reported_as_typed() {
    let ranking = rank("a Monthly bugdet for us");
    assert_eq!(matched(&ranking), Some(2));
    assert_eq!(ranking.words, ["Monthly", "bugdet"]);
}

#[test]
fn adjacent_words_beat_the_same_words_apart() {
    let index = index_of(&[document(0, ["one", "trace heap stack", ""]), document(1, ["two", "heap stack trace", ""])]);
    assert_eq!(index.rank("stack trace", &everyone, 2).skills[0].0, 1);
}

#[test]
fn notes_weigh_like_a_description() {
    let noted = Document { notes: "sourdough starter", ..document(1, ["two", "", ""]) };
    let index = index_of(&[document(0, ["one", "sourdough starter", ""]), noted]);
    let skills = index.rank("feed a sourdough starter", &everyone, 2).skills;
    assert_eq!(skills, [(0, skills[0].1), (1, skills[0].1)]);
}

#[test]
fn the_longest_task_gives_probabilities_that_add_up() {
    let task: String = (0..3_000).map(|number| format!("budget item{number} ")).collect();
    let ranking = rank(&task[..32_000]);
    let total = ranking.none_fits + ranking.skills.iter().map(|(_, probability)| probability).sum::<f64>();
    assert_eq!(ranking.skills[0].0, 2);
    assert!((total - 1.0).abs() < 1e-9);
}
