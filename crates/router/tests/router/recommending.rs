use skilltree_router::{Query, Task};

use crate::embedding::{LIBRARY, MODEL};

#[test]
fn each_part_of_a_task_gets_a_skill_and_nothing_else_does() {
    for model in [None, Some(&*MODEL)] {
        for (text, expected) in [
            ("find why the CI build fails", &[0][..]),
            ("find why the CI build fails after a merge, and then improve my resume", &[0, 4]),
            ("plan a week of dinners and tell me a joke", &[1]),
            ("what is the capital of Peru", &[]),
        ] {
            let task = Task::new(text, model);
            let chosen = LIBRARY.index.recommend(&LIBRARY.query(&task), &task.parts(model)).skills;
            assert!(chosen.is_sorted_by(|a, b| a.relevance >= b.relevance));
            let mut keys: Vec<u64> = chosen.iter().map(|skill| skill.key).collect();
            keys.sort_unstable();
            assert_eq!(keys, expected, "{text}");
        }
    }
}

#[test]
fn the_limit_holds() {
    let task = Task::new("speed up slow queries and improve my resume", None);
    let count =
        |limit| LIBRARY.index.recommend(&Query { limit, ..LIBRARY.query(&task) }, &task.parts(None)).skills.len();
    assert_eq!([0, 1, 5].map(count), [0, 1, 2]);
}
