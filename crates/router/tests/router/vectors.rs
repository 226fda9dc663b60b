use std::fs;

use skilltree_router::{Pace, Stage, Vectors};

use crate::embedding::{LIBRARY, Library, MODEL, digest};
use crate::{SKILLS, document, documents};

const TASK: &str = "what shall we eat";

fn lacking(vectors: &Vectors) -> [Vec<u64>; 2] {
    Stage::ALL.map(|stage| vectors.lacking(stage))
}

fn nothing() -> [Vec<u64>; 2] {
    [vec![], vec![]]
}

fn spoil(library: &Library, file: &str, change: fn(&mut Vec<u8>)) {
    let path = library.folder.path().join(file);
    let mut bytes = fs::read(&path).expect("a saved file");
    change(&mut bytes);
    fs::write(path, bytes).expect("a writable file");
}

#[test]
fn content_is_embedded_once_whoever_has_it() {
    let mut library = Library::new(&[document(0, SKILLS[0]), document(1, SKILLS[1]), document(2, SKILLS[0])]);
    assert_eq!(lacking(&library.vectors), [[0, 1], [0, 1]]);
    library.embed(Stage::Summary, &[0]);
    assert_eq!(lacking(&library.reopen()), [vec![1], vec![0, 1]]);

    library.vectors.bind(0, digest(&document(0, SKILLS[3])));
    assert!(!library.vectors.has(0, Stage::Summary));
    library.vectors.bind(0, digest(&document(0, SKILLS[0])));
    assert!(library.vectors.has(0, Stage::Summary) && library.vectors.has(2, Stage::Summary));
}

#[test]
fn a_reader_follows_appends_compaction_and_removal() {
    let mut library = Library::new(&documents());
    let mut reader = library.reopen();
    assert!(!reader.refresh());
    library.embed(Stage::Summary, &[0, 1]);
    assert!(reader.refresh() && reader.has(1, Stage::Summary));
    library.embed_the_rest();
    assert!(reader.refresh() && !reader.refresh());
    assert_eq!(lacking(&reader), nothing());

    library.vectors.unbind(0);
    library.vectors.compact().unwrap();
    assert!(reader.refresh());
    assert_eq!(lacking(&reader), [[0], [0]]);
    library.vectors = reader;
    library.embed_the_rest();
    assert_eq!(library.rank(TASK), LIBRARY.rank(TASK));

    fs::remove_file(library.folder.path().join("summaries.vectors")).unwrap();
    assert!(library.vectors.refresh());
    assert_eq!(library.vectors.lacking(Stage::Summary).len(), SKILLS.len());
}

#[test]
fn damage_costs_only_what_it_touches() {
    type Change = fn(&mut Vec<u8>);
    let cases: [(Change, &[u64]); 4] = [
        (|bytes| bytes.truncate(bytes.len() - 9), &[2]),
        (|bytes| bytes[100] ^= 1, &[0]),
        (|bytes| bytes[0] ^= 1, &[0, 1, 2]),
        (Vec::clear, &[0, 1, 2]),
    ];
    let mut library = Library::embedded(&documents()[..3]);
    let sound = library.rank(TASK);
    for (change, lost) in cases {
        library = Library::embedded(&library.documents);
        spoil(&library, "summaries.vectors", change);
        spoil(&library, "sections.vectors", change);
        library.vectors = library.reopen();
        assert_eq!(lacking(&library.vectors), [lost, lost]);
        library.embed_the_rest();
        assert_eq!((lacking(&library.reopen()), &library.rank(TASK)), (nothing(), &sound));
    }
}

#[test]
fn sections_damaged_while_open_are_embedded_again() {
    let mut library = Library::embedded(&documents());
    spoil(&library, "sections.vectors", |bytes| bytes[2500] ^= 1);
    assert_eq!(library.rank(TASK).skills[0].0, 1);
    library.vectors.refresh();
    assert_eq!(lacking(&library.vectors), [vec![], vec![1]]);
}

#[test]
fn compacting_is_worthwhile_only_with_much_that_is_stale() {
    let skill = document(0, SKILLS[0]);
    let mut library = Library::embedded(&[skill]);
    assert!(!library.vectors.is_worth_compacting());
    let batch = MODEL.embed_skills(Stage::Summary, &[([7; 32], skill)], Pace::Foreground).unwrap();
    library.vectors.append(&vec![batch[0].clone(); 300]).unwrap();
    assert!(library.vectors.is_worth_compacting());
    library.vectors.compact().unwrap();
    assert_eq!((library.vectors.is_worth_compacting(), lacking(&library.vectors)), (false, nothing()));
}
