use std::fs;

use skilltree_router::{Checking, WordIndex};

use crate::{SKILLS, document, everyone, index_of, library, stamp};

#[test]
fn unsaved_counts_each_changed_skill_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut index = library();
    assert_eq!(index.unsaved(), SKILLS.len());
    index.save(&folder.path().join("words"), &stamp(1)).unwrap();
    index.remove(99);
    assert_eq!(index.unsaved(), 0);
    index.upsert(&[document(0, SKILLS[1]), document(0, SKILLS[2])]);
    index.remove(0);
    index.remove(1);
    assert_eq!(index.unsaved(), 2);
}

#[test]
fn a_reader_keeps_its_file_when_another_saves() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("words");
    let mut writer = library();
    writer.save(&path, &stamp(1)).unwrap();
    let (reader, _) = WordIndex::open(&path, Checking::AtOnce).unwrap();
    writer.remove(2);
    writer.save(&path, &stamp(2)).unwrap();

    assert_eq!(reader.search("budget", &everyone, 10).keys, [2, 1]);
    let (newer, newer_stamp) = WordIndex::open(&path, Checking::AtOnce).unwrap();
    assert_eq!((newer.search("budget", &everyone, 10).keys, newer_stamp), (vec![1], stamp(2)));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_failed_save_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut index = library();
    assert!(index.save(&folder.path().join("missing/words"), &stamp(1)).is_err());
    assert_eq!((index.unsaved(), index.search("budget", &everyone, 10).total), (SKILLS.len(), 2));
}

#[test]
fn a_missing_cut_or_altered_file_does_not_open() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("words");
    assert!(WordIndex::open(&path, Checking::AtOnce).is_none());
    index_of(&[document(0, ["plan", "meals", "weekly"])]).save(&path, &stamp(1)).unwrap();
    let sound = fs::read(&path).unwrap();
    for at in 0..sound.len() {
        let mut altered = sound.clone();
        altered[at] ^= 1;
        for damaged in [&altered, &sound[..at]] {
            fs::write(&path, damaged).unwrap();
            assert!(WordIndex::open(&path, Checking::AtOnce).is_none(), "byte {at}");
        }
    }
}

#[test]
fn a_file_that_is_checked_when_read_never_answers_wrongly_in_silence() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("words");
    index_of(&[document(0, ["plan", "meals", "weekly"])]).save(&path, &stamp(1)).unwrap();
    let (sound, mut noticed_late) = (fs::read(&path).unwrap(), 0);
    for at in 0..sound.len() {
        let mut altered = sound.clone();
        altered[at] ^= 1;
        fs::write(&path, altered).unwrap();
        let Some((index, read_stamp)) = WordIndex::open(&path, Checking::WhenRead) else { continue };
        let found = index.search("plan meals weekly", &everyone, 10).keys;
        assert!(read_stamp == stamp(1) && (index.is_damaged() || found == [0]), "byte {at}");
        noticed_late += usize::from(index.is_damaged());
    }
    assert!(noticed_late > 0);
}

#[test]
fn damage_after_opening_is_reported_and_never_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("words");
    for is_cut in [true, false] {
        let mut index = library();
        index.save(&path, &stamp(1)).unwrap();
        assert_eq!((index.search("budget", &everyone, 10).total, index.is_damaged()), (2, false));
        let length = if is_cut { 0 } else { fs::read(&path).unwrap().len() };
        fs::write(&path, vec![0; length]).unwrap();
        assert_eq!((index.search("budget", &everyone, 10).total, index.is_damaged()), (0, true));
        assert!(index.save(&path, &stamp(2)).is_err());
    }
}
