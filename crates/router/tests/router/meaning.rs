use skilltree_router::{Document, Query, Stage, Task};

use crate::embedding::{LIBRARY, Library, MODEL};
use crate::{SKILLS, document, documents, matched};

#[test]
fn meaning_finds_a_skill_that_shares_no_word_with_the_task() {
    for (task, key) in [("what meat and vegetables should I cook tonight", 1), ("manage my money and expenses", 2)] {
        let ranking = LIBRARY.rank(task);
        assert_eq!((matched(&ranking), ranking.used_meaning, ranking.words.len()), (Some(key), true, 0), "{task}");
    }
}

#[test]
fn nothing_fits_an_unrelated_task() {
    for task in ["what is the capital of Peru", "tell me a joke", "?!", ""] {
        assert!(LIBRARY.rank(task).none_fits > 0.5, "{task}");
    }
}

#[test]
fn names_descriptions_and_other_scripts_still_match() {
    for (key, [name, description, _]) in (0..).zip(SKILLS) {
        assert_eq!([name, description].map(|task| matched(&LIBRARY.rank(task))), [Some(key); 2], "{name}");
    }
    for (task, key, used_meaning) in
        [("帮我撰写周报", 5, false), ("議事録をまとめて", 5, false), ("améliorer mon résumé", 4, false)]
    {
        let ranking = LIBRARY.rank(task);
        assert_eq!((matched(&ranking), ranking.used_meaning), (Some(key), used_meaning), "{task}");
    }
}

#[test]
fn sections_and_notes_separate_skills_with_one_summary() {
    let twin = |key, body| document(key, ["helper", "Help around the home.", body]);
    let library = Library::embedded(&[
        twin(0, "Water the roses, pull up the weeds and mow the lawn in spring."),
        twin(1, "Unblock the sink, replace a washer and stop the tap from dripping."),
        Document { notes: "wallpaper", ..twin(2, "") },
    ]);
    for (task, key) in [("gardening", 0), ("plumbing", 1), ("hang wallpaper", 2)] {
        assert_eq!(library.rank(task).skills[0].0, key, "{task}");
    }
}

#[test]
fn a_skill_without_a_vector_competes_once_half_have_one() {
    let (mut library, task) = (Library::new(&documents()), "make a monthly budget");
    for (keys, used_meaning) in [(&[0, 1, 3][..], false), (&[4], true)] {
        library.embed(Stage::Summary, keys);
        let ranking = library.rank(task);
        assert_eq!((matched(&ranking), ranking.used_meaning), (Some(2), used_meaning));
    }
}

#[test]
fn a_refused_skill_has_no_effect() {
    let text = "a budget for this week's dinners";
    let task = Task::new(text, Some(&MODEL));
    let ranking = LIBRARY.index.rank(&Query { admits: &|key| key > 1, pool: SKILLS.len() - 2, ..LIBRARY.query(&task) });
    assert_eq!(ranking, Library::embedded(&documents()[2..]).rank(text));
}
