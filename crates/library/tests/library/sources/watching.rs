//! A watched folder, saved badly.

use std::time::Duration;

use skilltree_library::{Caller, ImportOptions};

use super::{description, update};
use crate::support::Fixture;

const GOOD: &str = "---\nname: NAME\ndescription: Plan a garden\n---\nDig the beds.\nWater them.\n";
const SCRIPT: &str = "#!/bin/sh\necho watering\n";

#[tokio::test]
async fn a_broken_save_never_replaces_a_good_revision() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    let cut_at = |text: &str| GOOD[..GOOD.find(text).unwrap()].to_owned();
    let broken = [
        ("SKILL.md", String::new()),
        ("SKILL.md", cut_at("lan a garden")),
        ("SKILL.md", cut_at("Dig")),
        ("SKILL.md", cut_at("them")),
        ("SKILL.md", cut_at("them").replace("Dig", "Hoe")),
        ("SKILL.md", GOOD.replacen("---\n", "", 1)),
        ("SKILL.md", GOOD.replace("garden\n---", "garden\n")),
        ("SKILL.md", GOOD.replace("Plan a", "\"Plan a")),
        ("SKILL.md", GOOD.replace("Plan a garden", "")),
        ("SKILL.md", GOOD.replace("name: NAME\n", "")),
        ("SKILL.md", GOOD.replace("them.\n", "\0\0\0\0\0\0")),
        ("SKILL.md", GOOD.replace("Dig", "<<<<<<< HEAD\nDig\n=======\nRake\n>>>>>>> theirs\n")),
        ("water.sh", String::new()),
        ("water.sh", SCRIPT[..16].to_owned()),
    ];
    let fine = [
        ("SKILL.md", cut_at("Water")),
        ("SKILL.md", GOOD.replace("Dig the", "Dig")),
        ("water.sh", SCRIPT[..10].to_owned()),
        ("note.txt", "Mind".to_owned()),
    ];
    let saves: Vec<_> =
        broken.iter().chain(&fine).enumerate().map(|(number, save)| (format!("bed-{number}"), save)).collect();
    let save = |name: &str, file: &str, text: &str| it.write(&format!("in/{name}/{file}"), text.replace("NAME", name));
    for (name, _) in &saves {
        save(name, "SKILL.md", GOOD);
        save(name, "water.sh", SCRIPT);
        save(name, "note.txt", "Mind the frost");
    }
    it.import_with("in", ImportOptions { watch: true, ..Default::default() }).await;
    saves.iter().for_each(|(name, (file, text))| save(name, file, text));

    let revisions =
        async |name: &str| it.library.revisions.history(owner, &name.parse().unwrap()).await.unwrap().entries.len();
    let last_arrives = async {
        while revisions(&saves[saves.len() - 1].0).await == 1 {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::select! { () = last_arrives => {}, () = it.library.background().keep_watching_sources() => unreachable!() };
    for (number, (name, save)) in saves.iter().enumerate() {
        assert_eq!(revisions(name).await, if number < broken.len() { 1 } else { 2 }, "{save:?}");
    }
    let activity = format!("{:?}", it.library.activity.activity(owner, &Default::default()).await.unwrap());
    assert!(activity.contains("water.sh is cut off"), "{activity}");

    assert_eq!(update(&it).await.missing, [], "a skill that cannot be read is not gone");
    assert_eq!(description(&it, "bed-1").await, "P", "an update by hand takes the save");
}
