//! Erasing a revision that leaked a secret.

use skilltree_library::Caller;
use skilltree_model::{Draft, Error, Permission};

use crate::support::{Fixture, id, route};
use crate::writing::{draft, file, profile};

/// One word that the index keeps as it is.
const SECRET: &str = "zqxjkvbwzqxjkvbw";

fn files_with_secret(it: &Fixture) -> Vec<String> {
    let entries = std::fs::read_dir(&it.config.data_dir).unwrap().map(Result::unwrap);
    let leaking =
        entries.filter(|entry| String::from_utf8_lossy(&std::fs::read(entry.path()).unwrap()).contains(SECRET));
    leaking.map(|entry| entry.file_name().into_string().unwrap()).collect()
}

#[tokio::test]
async fn a_purge_leaves_no_trace_and_harms_no_revision_that_shares_chunks() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    let (shared, alone) = ("a".repeat(1 << 20), "b".repeat(1 << 20));
    let leak = vec![
        file("SKILL.md", &format!("---\nname: deploy\ndescription: Deploy with {SECRET}\n---\nUse {SECRET}.")),
        file("big.txt", &format!("{shared}{alone}{SECRET}")),
        file("chunk.txt", &shared),
        file("same.md", "In every revision"),
    ];
    let leaked = it.publish(Draft { files: leak, ..Draft::default() }).await.revision;
    assert_eq!(
        route(&it.library, owner, "deploy").await.candidates.iter().filter(|skill| skill.id == id("deploy")).count(),
        1
    );
    assert!(files_with_secret(&it).contains(&"words.index".to_owned()));
    assert!(it.library.purge(owner, &id("deploy"), leaked.short()).await.unwrap_err().to_string().contains("current"));

    let mut mended = draft("deploy", Some(&leaked), "Ask for the token.");
    mended.files.extend([file("big.txt", &format!("{shared}clean")), file("other.txt", &alone)]);
    mended.remove.push("chunk.txt".parse().unwrap());
    it.publish(mended).await;
    let purged = it.library.purge(owner, &id("deploy"), leaked.short()).await.unwrap();
    assert_eq!((purged.erased.len(), purged.kept.len()), (3, 0));

    assert_eq!(files_with_secret(&it), [""; 0]);
    assert!(!format!("{:?}", it.library.activity(owner, &Default::default()).await).contains(SECRET));
    assert!(it.bytes("deploy", "big.txt").await == format!("{shared}clean").as_bytes());
    assert!(it.bytes("deploy", "other.txt").await == alone.as_bytes());
    assert_eq!(it.bytes("deploy", "same.md").await, b"In every revision");
    assert!(it.library.history(owner, &id("deploy")).await.unwrap().entries[1].purged);
    let gone = it.library.restore(owner, &id("deploy"), leaked.short(), None).await;
    assert!(matches!(gone, Err(Error::NotFound { what, .. }) if what.contains("purged")));
    assert_eq!(it.library.diff(owner, &id("deploy"), None, None).await.unwrap().from, None);
    assert_eq!(it.library.purge(owner, &id("deploy"), leaked.short()).await.unwrap().erased, []);
}

#[tokio::test]
async fn a_purge_names_the_revisions_and_proposals_that_still_hold_a_file() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    let leaking = |base, body| {
        let mut draft = draft("deploy", base, body);
        draft.files.push(file("token.txt", SECRET));
        draft
    };
    let first = it.publish(leaking(None, "One")).await.revision;
    let agent = it.agent_of(profile("helper", &["deploy"], &[Permission::Propose])).await;
    let proposed = it.library.propose(&agent, leaking(Some(&first), "Two")).await.unwrap().proposal;
    it.publish(Draft { is_whole: true, ..draft("deploy", Some(&first), "Three") }).await;

    let purged = it.library.purge(owner, &id("deploy"), first.short()).await.unwrap();
    assert_eq!(purged.kept[0].holders, [format!("deploy@{}", proposed.revision.short())]);
    assert_eq!(it.library.review_proposal(owner, &proposed.id).await.unwrap().1.files.len(), 2);
    it.library.purge(owner, &id("deploy"), proposed.revision.short()).await.unwrap();
    assert_eq!(it.library.proposals(owner).await.unwrap(), []);
    assert_eq!(files_with_secret(&it), [""; 0]);
}
