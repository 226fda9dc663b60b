use skilltree_model::Placement;
use skilltree_router::{Task, embed_topics, file_by_meaning, file_by_words};

use crate::embedding::{LIBRARY, Library, MODEL};
use crate::{SKILLS, document, documents};

fn branch(placement: Option<Placement>) -> String {
    placement.unwrap_or_else(Placement::unfiled).branch_id()
}

#[test]
fn keywords_file_only_what_is_clear() {
    let audit = ["audit-postgresql", "Check a PostgreSQL database's SQL for vulnerability to injection threats.", ""];
    for (skill, within, expected) in [
        (SKILLS[1], None, "life/food"),
        (audit, None, "build/databases"),
        (audit, Some("review"), "review/security"),
        (audit, Some("home-lab"), "unfiled/unfiled"),
        (["tidy", "Put things where they belong.", ""], None, "unfiled/unfiled"),
        (["performance-review", "Prepare for the yearly talk.", ""], None, "operate/people"),
        (["tidy", "Put things away. Do NOT use for cooking or baking.", ""], None, "unfiled/unfiled"),
        (["away", "Not for cooking, baking or a grocery list. Book a trip and a hotel.", ""], None, "life/travel"),
    ] {
        assert_eq!(branch(file_by_words(&document(0, skill), within)), expected);
    }
}

#[test]
fn meaning_files_whatever_the_model_has_read() {
    for (key, within, expected) in [
        (1, None, "life/food"),
        (2, None, "life/money"),
        (2, Some("operate"), "operate/finance"),
        (4, None, "life/career"),
        (5, None, "unfiled/unfiled"),
    ] {
        assert_eq!(branch(file_by_meaning(&documents()[key], &LIBRARY.vectors, within)), expected);
    }

    let skill = document(0, ["loaf", "Knead sourdough and bake it until the crust is golden.", ""]);
    let mut library = Library::new(&[skill]);
    assert_eq!((file_by_words(&skill, None), file_by_meaning(&skill, &library.vectors, None)), (None, None));
    library.embed_the_rest();
    assert_eq!(branch(file_by_meaning(&skill, &library.vectors, None)), "life/food");
}

#[test]
fn the_compiled_vectors_are_those_of_the_topics() {
    let (file, fresh) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/src/filing/topics.vectors"), embed_topics(&MODEL).unwrap());
    if std::env::var_os("UPDATE_TOPICS").is_some() {
        std::fs::write(file, fresh.concat()).unwrap();
    }
    let saved = std::fs::read(file).unwrap();
    assert_eq!(saved.len(), fresh.concat().len(), "see tools/tuning/README.md");
    let encoder = Task::new("", None).stored_vector();
    let vector = |bytes: &[u8]| Task::with_stored_vector("", &[&encoder, bytes].concat()).vector().unwrap().clone();
    for (number, (saved, fresh)) in saved.chunks(fresh[0].len()).zip(&fresh).enumerate() {
        // Processors differ in the last digits, and rounding to eight bits magnifies that.
        assert!(vector(saved).similarity(&vector(fresh)) > 0.98, "prototype {number}: see tools/tuning/README.md");
    }
}
