use skilltree_router::{Document, Query, Ranking, Task, WordIndex};

use crate::{SKILLS, document, everyone, index_of, library, matched, rank_by_words};

fn rank(task: &str) -> Ranking {
    rank_by_words(&library(), task, &everyone, SKILLS.len())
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
            assert_eq!(matched(&rank_by_words(&index, task, &|other| other == key, 1)), Some(key), "{task}");
        }
    }
}

#[test]
fn nothing_fits_an_unrelated_or_empty_task() {
    let nothing = Ranking {
        skills: Vec::new(),
        none_fits: 1.0,
        words: Vec::new(),
        used_meaning: false,
        followed_example: false,
        copies: Vec::new(),
    };
    for task in ["what is the capital of Peru", "", "?!", "is it"] {
        assert_eq!(rank(task), nothing, "{task}");
    }
    assert_eq!(rank_by_words(&WordIndex::default(), "plan meals", &everyone, 0), nothing);
}

#[test]
fn one_stray_word_does_not_match_the_only_skill() {
    let ranking = rank_by_words(&library(), "read me a bedtime story", &|key| key == 0, 1);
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
    assert_eq!(rank_by_words(&index, "stack trace", &everyone, 2).skills[0].0, 1);
}

#[test]
fn notes_weigh_like_a_description() {
    let noted = Document { notes: "sourdough starter", ..document(1, ["two", "", ""]) };
    let index = index_of(&[document(0, ["one", "sourdough starter", ""]), noted]);
    let skills = rank_by_words(&index, "feed a sourdough starter", &everyone, 2).skills;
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

#[test]
fn a_longer_list_changes_no_probability() {
    let index = index_of(&(0..250).map(|key| document(key, SKILLS[key as usize % 2 + 1])).collect::<Vec<_>>());
    let task = Task::new("a monthly budget", None);
    let query = Query::new(&task, &everyone, 250);
    let (short, long) = (index.rank(&query), index.rank(&Query { limit: 200, ..query }));
    assert_eq!((short.skills.len(), long.skills.len()), (10, 200));
    assert_eq!((&short.skills[..], short.none_fits), (&long.skills[..10], long.none_fits));
    assert!(long.skills[..125].iter().all(|(key, _)| key % 2 == 1));
}

#[test]
fn what_a_description_rules_out_does_not_attract_a_task() {
    let frames = ["grab-frames", "Extract frames from a video. Not for transcribing speech or writing subtitles.", ""];
    let index = index_of(&[crate::documents(), vec![document(7, frames)]].concat());
    assert_eq!(matched(&rank_by_words(&index, "extract frames from this video", &everyone, 8)), Some(7));
    assert_eq!(matched(&rank_by_words(&index, "transcribe the speech and write subtitles", &everyone, 8)), None);
}
