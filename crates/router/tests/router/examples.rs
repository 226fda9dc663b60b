use skilltree_router::{Example, Model, Query, Ranking, Task};

use crate::embedding::{LIBRARY, MODEL};
use crate::matched;

const EXAMPLE: &str = "Cut what our family spends on groceries";

fn rank(task: &str, examples: &[(u64, &str)], model: Option<&Model>) -> Ranking {
    let examples: Vec<_> = examples.iter().map(|&(key, text)| Example { key, task: Task::new(text, model) }).collect();
    LIBRARY.index.rank(&Query {
        examples: &examples,
        admits: &|key| key != 3,
        ..LIBRARY.query(&Task::new(task, model))
    })
}

#[test]
fn the_same_task_and_a_paraphrase_follow_an_example() {
    for model in [None, Some(&*MODEL)] {
        for task in ["cut what our family spends on groceries!", "how can my family spend less on groceries"] {
            assert_ne!(matched(&rank(task, &[], model)), Some(6));
            let ranking = rank(task, &[(6, EXAMPLE)], model);
            assert_eq!((matched(&ranking), ranking.followed_example), (Some(6), true), "{task}");
        }
    }
}

#[test]
fn the_newest_example_beats_older_ones_and_a_skills_own_name() {
    for task in [EXAMPLE, "plan-meals"] {
        assert_eq!(matched(&rank(task, &[(6, task), (4, task)], Some(&MODEL))), Some(4));
    }
}

#[test]
fn other_tasks_and_refused_skills_are_unaffected() {
    for model in [None, Some(&*MODEL)] {
        for (task, key) in [("the nightly build is red", 6), ("family photos", 6), (EXAMPLE, 3)] {
            assert_eq!(rank(task, &[(key, EXAMPLE)], model), rank(task, &[], model), "{task}");
        }
    }
}
