//! Whatever its history, an index answers as a new one of only the admitted skills would.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use skilltree_router::{Checking, Document, WordIndex};

use crate::{everyone, index_of, rank_by_words, stamp};

const KEYS: u64 = 80;

#[derive(Clone, Debug)]
enum Step {
    Upsert(Vec<(u64, [String; 4])>),
    Remove(u64),
    Save,
    Reopen,
}

/// Common words make ties. Rare ones, a typo apart, make corrections depend on who is admitted.
fn text() -> impl Strategy<Value = String> {
    let common =
        select(&["build", "builds", "test", "plan", "pla", "the", "Café", "写周报"][..]).prop_map(String::from);
    vec(prop_oneof![8 => common, 4 => "bud[a-d]{2,3}", 1 => "\\PC{0,4}"], 0..5).prop_map(|words| words.join(" "))
}

fn step() -> impl Strategy<Value = Step> {
    let skill = || (0..KEYS, [text(), text(), text(), text()]);
    prop_oneof![
        12 => vec(skill(), 0..3).prop_map(Step::Upsert),
        2 => vec(skill(), 20..50).prop_map(Step::Upsert),
        5 => (0..KEYS).prop_map(Step::Remove),
        1 => prop_oneof![Just(Step::Save), Just(Step::Reopen)],
    ]
}

fn document(key: u64, [name, description, notes, body]: &[String; 4]) -> Document<'_> {
    Document { key, name, description, notes, body }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn history_and_refused_skills_leave_no_trace(
        steps in vec(step(), 0..50),
        is_admitted in vec(prop::bool::weighted(0.7), KEYS as usize),
        tasks in vec(text(), 12),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("words");
        let mut index = WordIndex::default();
        let mut skills = BTreeMap::new();
        for step in steps {
            match step {
                Step::Upsert(batch) => {
                    index.upsert(&batch.iter().map(|(key, fields)| document(*key, fields)).collect::<Vec<_>>());
                    skills.extend(batch);
                }
                Step::Remove(key) => {
                    index.remove(key);
                    skills.remove(&key);
                }
                Step::Save => index.save(&path, &stamp(1)).unwrap(),
                Step::Reopen => {
                    index.save(&path, &stamp(1)).unwrap();
                    index = WordIndex::open(&path, Checking::AtOnce).unwrap().0;
                }
            }
        }

        let admits = |key: u64| is_admitted[key as usize];
        skills.retain(|key, _| admits(*key));
        let fresh = index_of(&skills.iter().map(|(key, fields)| document(*key, fields)).collect::<Vec<_>>());
        for task in &tasks {
            let expected = rank_by_words(&fresh, task, &everyone, skills.len());
            prop_assert_eq!(rank_by_words(&index, task, &admits, skills.len()), expected);
            prop_assert_eq!(index.search(task, &admits, 7), fresh.search(task, &everyone, 7));
        }
        prop_assert!(!index.is_damaged());
    }
}
