use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use skilltree_router::{Model, ModelError, Pace, Stage, Task};
use tempfile::TempDir;

use crate::documents;
use crate::embedding::{LIBRARY, Library, MODEL, MODEL_FOLDER, digest};

#[test]
fn tokens_are_those_of_the_reference_tokenizer() {
    for (text, expected) in [
        (
            "Fix the flaky CI/CD build_step!",
            &[8081, 1996, 13109, 4817, 2100, 25022, 1013, 3729, 3857, 1035, 3357, 999][..],
        ),
        ("Résumé naïve Straße", &[13746, 15743, 2358, 27807]),
        ("用Rust写周报。", &[100, 18399, 100, 100, 100, 1636]),
        ("データを 회의", &[1713, 30265, 30235, 30216, 100]),
        ("zero\u{200b}width\0 “ok”—✔️ a🙂", &[5717, 9148, 11927, 2232, 1523, 7929, 1524, 1517, 100, 100]),
        (&format!("{} b", "a".repeat(101)), &[100, 1038]),
        (&"b ".repeat(500), &[1038; 126]),
        ("", &[]),
    ] {
        assert_eq!(MODEL.tokens(text), [&[101], expected, &[102]].concat(), "{text}");
    }
}

/// The expected values are from ONNX Runtime, on the published graph with the adapter merged in.
#[test]
fn similarities_are_those_of_the_reference_runtime() {
    let vector = |text: &str| Task::new(text, Some(&MODEL)).vector().unwrap().clone();
    for (text, expected) in [
        ("prepare dough overnight", 0.533),
        ("bread fresh cook", 0.95),
        ("plan weekly family dinners", 0.234),
        ("rotate database password", 0.027),
        (&"cook warm rolls ".repeat(30), 0.225),
    ] {
        let similarity = vector("cook fresh bread").similarity(&vector(text));
        // Rounding to eight bits magnifies the last digit's differences between processors.
        assert!((similarity - expected).abs() < 0.02, "{text}: {similarity}");
    }
}

#[test]
fn a_vector_survives_being_stored() {
    let task = Task::new("plan a trip", Some(&MODEL));
    let vector = task.vector().unwrap();
    assert!((vector.similarity(vector) - 1.0).abs() < 1e-5);
    let stored = task.stored_vector();
    assert!(Task::is_current(&stored));
    assert_eq!(Task::with_stored_vector("plan a trip", &stored), task);

    // 0.2.0 stored the vector alone, and its first byte may be anything.
    for other in [&stored[1..], &stored[..stored.len() - 1], &[&[stored[0] + 1], &stored[1..]].concat()] {
        assert!(!Task::is_current(other) && Task::with_stored_vector("plan a trip", other).vector().is_none());
    }
}

#[test]
fn neither_pace_nor_batch_changes_a_vector() {
    let mut library = Library::new(&documents());
    for stage in Stage::ALL {
        for skill in documents() {
            let batch = MODEL.embed_skills(stage, &[(digest(&skill), skill)], Pace::Background).unwrap();
            library.vectors.append(&batch).unwrap();
        }
    }
    assert_eq!(library.rank("what shall we eat"), LIBRARY.rank("what shall we eat"));
}

#[test]
fn loading_names_the_file_at_fault_and_accepts_the_published_layout() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let fault = || Model::load(folder.path()).err();
    assert_eq!(fault(), Some(ModelError::Missing { path: path("tokenizer.json") }));

    fs::copy(MODEL_FOLDER.join("tokenizer.json"), path("tokenizer.json")).unwrap();
    assert_eq!(fault(), Some(ModelError::Missing { path: path("model_quantized.onnx") }));

    let weights = path("onnx/model_quantized.onnx");
    fs::create_dir(path("onnx")).unwrap();
    fs::write(&weights, "a pointer to a large file").unwrap();
    assert_eq!(fault(), Some(ModelError::Damaged { path: weights.clone() }));

    fs::copy(MODEL_FOLDER.join("model_quantized.onnx"), weights).unwrap();
    assert_eq!(fault(), None);
}

/// A folder with the model's published files.
fn copy_of_model() -> io::Result<TempDir> {
    let folder = tempfile::tempdir()?;
    for name in ["tokenizer.json", "model_quantized.onnx"] {
        fs::copy(MODEL_FOLDER.join(name), folder.path().join(name))?;
    }
    Ok(folder)
}

fn prepared_file(cache: &Path) -> PathBuf {
    let files = fs::read_dir(cache.join("all-MiniLM-L6-v2")).expect("the cache has the model's folder");
    let is_prepared = |path: &PathBuf| path.extension().is_some_and(|it| it == "bin");
    files.flatten().map(|entry| entry.path()).find(is_prepared).expect("the model is prepared")
}

#[test]
fn a_model_in_the_users_folder_is_prepared_once_and_its_later_damage_is_noticed() {
    let (folder, cache) = (copy_of_model().unwrap(), tempfile::tempdir().unwrap());
    let fault = || Model::load_shared(folder.path(), cache.path()).err();
    let prepared_at = || prepared_file(cache.path()).metadata().unwrap().modified().unwrap();
    assert_eq!(fault(), None);
    let first = prepared_at();
    assert_eq!((fault(), prepared_at()), (None, first));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);

    let path = folder.path().join("tokenizer.json");
    fs::write(&path, vec![b' '; fs::read(&path).unwrap().len()]).unwrap();
    assert_eq!(fault(), Some(ModelError::Damaged { path: path.clone() }));
    fs::remove_file(&path).unwrap();
    assert_eq!(fault(), Some(ModelError::Missing { path }));
}

#[test]
fn a_model_whose_files_are_dated_in_the_future_is_prepared_once_too() {
    let (folder, cache) = (copy_of_model().unwrap(), tempfile::tempdir().unwrap());
    let tomorrow = SystemTime::now() + Duration::from_secs(24 * 60 * 60);
    fs::File::options().write(true).open(folder.path().join("tokenizer.json")).unwrap().set_modified(tomorrow).unwrap();
    let load = || {
        Model::load_shared(folder.path(), cache.path()).unwrap();
        prepared_file(cache.path()).metadata().unwrap().modified().unwrap()
    };

    assert_eq!(load(), load());
}

#[cfg(target_os = "linux")]
#[test]
fn those_who_start_together_all_map_one_prepared_file() {
    let cache = tempfile::tempdir().unwrap();
    // The first use of the folder may download it.
    let folder: &Path = &MODEL_FOLDER;
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| Model::load_shared(folder, cache.path()).unwrap());
        }
    });

    let prepared = prepared_file(cache.path()).canonicalize().unwrap();
    let mappings = fs::read_to_string("/proc/self/maps").unwrap();
    assert_eq!(mappings.lines().filter(|line| line.ends_with(prepared.to_str().unwrap())).count(), 4);
}

#[test]
fn a_process_that_is_stuck_while_it_prepares_the_model_stops_no_other() {
    let cache = tempfile::tempdir().unwrap();
    let kept = cache.path().join("all-MiniLM-L6-v2");
    fs::create_dir(&kept).unwrap();
    let lock = fs::File::create(kept.join("prepared.lock")).unwrap();
    lock.lock().unwrap();

    let model = Model::load_shared(&MODEL_FOLDER, cache.path()).unwrap();

    assert_eq!(Task::new("plan a trip", Some(&model)), Task::new("plan a trip", Some(&MODEL)));
    assert_eq!(fs::read_dir(kept).unwrap().count(), 1);
}

#[test]
fn the_shared_model_is_repaired_and_gives_the_same_vectors_before_and_after_packing() {
    let (folder, cache) = (copy_of_model().unwrap(), tempfile::tempdir().unwrap());
    drop(Model::load_shared(folder.path(), cache.path()).unwrap());
    let prepared = prepared_file(cache.path());
    let whole = fs::read(&prepared).unwrap();
    let mut damaged = whole.clone();
    damaged[whole.len() / 2] ^= 1;
    fs::remove_file(&prepared).unwrap();
    fs::write(&prepared, damaged).unwrap();

    let model = Model::load_shared(folder.path(), cache.path()).unwrap();

    assert!(fs::read(&prepared).unwrap() == whole);
    let skills = [(digest(&documents()[0]), documents()[0])];
    let embed = |model: &Model| format!("{:?}", model.embed_skills(Stage::Summary, &skills, Pace::Foreground).unwrap());
    let expected = embed(&MODEL);
    (0..60).for_each(|_| assert!(embed(&model) == expected));
}
