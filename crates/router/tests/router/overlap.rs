use skilltree_router::{Likeness, Pair, Sketch, group_tasks, overlaps};

/// Words that no other seed has.
fn text(seed: usize, words: std::ops::Range<usize>) -> String {
    words.map(|word| format!("w{seed}x{word} ")).collect()
}

fn pairs(skills: &[(String, String)]) -> Vec<Pair> {
    let sketches: Vec<Sketch> = skills.iter().map(|(_, body)| Sketch::of(&[body])).collect();
    let skills = skills.iter().zip(&sketches);
    let skills: Vec<_> =
        skills.map(|((claim, _), sketch)| Likeness { claim: ["", claim, ""], sketch, vector: None }).collect();
    overlaps(&skills, &|_, _| true)
}

#[test]
fn an_edited_copy_and_a_rival_are_found_among_thousands() {
    let mut skills: Vec<_> = (0..3_000).map(|seed| (text(seed, 0..12), text(seed, 20..120))).collect();
    skills[2_000].1 = text(7, 20..110) + &text(2_000, 0..10);
    skills[2_500].0 = text(9, 0..10) + &text(2_500, 0..2);
    let found: Vec<_> = pairs(&skills).iter().map(|pair| (pair.skills, pair.is_duplicate)).collect();
    assert_eq!(found, [([7, 2_000], true), ([9, 2_500], false)]);
}

#[test]
fn many_copies_give_fewer_pairs_than_copies_and_all_are_named() {
    let found = pairs(&vec![(text(0, 0..12), text(0, 20..120)); 300]);
    assert!(found.len() < 300);
    assert!((0..300).all(|copy| found.iter().any(|pair| pair.skills.contains(&copy))));
}

#[test]
fn tasks_about_one_thing_are_grouped() {
    let tasks = ["file my tax return", "book a dentist", "help filing the tax returns", "file a bug"];
    assert_eq!(group_tasks(&tasks.map(str::to_owned)), [vec![0, 2], vec![1], vec![3]]);
}
