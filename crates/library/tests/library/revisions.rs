//! Publishing, history, diffs, restoring and archiving.

use futures_util::future::join_all;
use skilltree_library::Caller;
use skilltree_model::{Draft, DraftFile, Error, FileChange, FileContent, Filing, Intent, Permission, Scope, SkillRef};

use crate::support::{AsOwner, Fixture, id, listed, route};
use crate::writing::{draft, file, instructions, profile};

#[tokio::test]
async fn each_change_is_an_entry_and_restoring_erases_none() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    let first = it.publish(draft("bonsai", None, "Prune.")).await.revision;
    let second = it.publish(draft("bonsai", Some(&first), "Wire.")).await.revision;
    assert!(!it.publish(draft("bonsai", Some(&second), "Wire.")).await.changed);
    let diff = it.library.revisions.diff(owner, &id("bonsai"), None, None).await.unwrap();
    assert!(diff.files[0].patch.ends_with("-Prune.\n+Wire.\n"), "{diff:?}");

    let stale = it.library.revisions.restore(owner, &id("bonsai"), first.short(), Some((&first).into())).await;
    assert!(matches!(stale, Err(Error::Stale { current, .. }) if current == second));
    it.library.revisions.restore(owner, &id("bonsai"), first.short(), Some((&second).into())).await.unwrap();
    let entries = it.library.revisions.history(owner, &id("bonsai")).await.unwrap().entries;
    let seen: Vec<_> = entries.iter().map(|entry| (entry.number, &entry.revision, &*entry.author)).collect();
    assert_eq!(seen, [(3, &first, "owner"), (2, &second, "owner"), (1, &first, "owner")]);
    assert_eq!(it.show(&format!("bonsai@{}", second.short())).await.instructions, instructions("bonsai", "Wire."));
    assert_eq!(it.show("bonsai").await.summary.filing, Filing::Unfiled);
    assert_eq!(route(&it.open().await, owner, "bonsai").await.candidates[0].id, id("bonsai"));
}

#[tokio::test(flavor = "multi_thread")]
async fn of_racing_writers_in_several_processes_exactly_one_wins() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    let libraries = join_all((0..4).map(|_| it.open())).await;
    let mut base = None;
    for round in 1..=2 {
        let write = |writer: usize| {
            libraries[writer % 4].revisions.publish(owner, draft("race", base.as_ref(), &format!("{round} {writer}")))
        };
        let (won, lost): (Vec<_>, Vec<_>) = join_all((0..12).map(write)).await.into_iter().partition(Result::is_ok);
        assert_eq!(won.len(), 1, "{lost:?}");
        let winner = won[0].clone().unwrap().revision;
        for result in lost {
            assert!(
                matches!(result, Err(Error::Stale { current, .. } | Error::Exists { current, .. }) if current == winner)
            );
        }
        assert_eq!(it.library.revisions.history(owner, &id("race")).await.unwrap().entries.len(), round);
        base = Some(winner);
    }
}

#[tokio::test]
async fn a_draft_keeps_what_it_does_not_edit() {
    let it = Fixture::new().await;
    let original = "\u{feff}---\r\nname: tools\r\ndescription: Tools\r\n---\r\nOld\r\n";
    let script = |path| DraftFile { executable: Some(true), ..file(path, "#!/bin/sh\n") };
    let files =
        vec![file("SKILL.md", original), script("a.sh"), script("b.sh"), file("gone.md", "x"), file("kept.md", "\r")];
    let first = it.publish(Draft { files, ..Draft::default() }).await.revision;

    let typed = FileContent::Typed("---\nname: renamed\ndescription: Tools\n---\nNew\n".to_owned());
    let moved = DraftFile { from: Some("b.sh".parse().unwrap()), content: None, ..file("c.sh", "") };
    let edit = Draft {
        intent: Intent { id: Some(id("tools")), base: (&first).into(), message: String::new() },
        files: vec![DraftFile::new("SKILL.md".parse().unwrap(), typed), file("a.sh", "exit\n"), moved],
        remove: vec!["gone.md".parse().unwrap()],
        is_whole: false,
    };
    assert_eq!(it.publish(edit).await.id, id("tools"));
    assert_eq!(
        it.bytes("tools", "SKILL.md").await,
        original.replace("tools", "renamed").replace("Old", "New").as_bytes()
    );
    let files = it.show("tools").await.files;
    let files: Vec<_> = files.iter().map(|file| (file.path.as_str(), file.executable)).collect();
    assert_eq!(files, [("SKILL.md", false), ("a.sh", true), ("c.sh", true), ("kept.md", false)]);
    let diff = it.library.revisions.diff(&Caller::owner(), &id("tools"), Some(first.short()), None).await.unwrap();
    use FileChange::{Added, Modified, Removed};
    assert_eq!(
        diff.files.iter().map(|file| file.change).collect::<Vec<_>>(),
        [Modified, Modified, Removed, Added, Removed]
    );
}

#[tokio::test]
async fn a_refused_draft_changes_nothing() {
    let it = Fixture::new().await;
    let base = it.publish(draft("bonsai", None, "Prune.")).await.revision;
    let with = |extra: DraftFile| {
        let mut draft = draft("bonsai", Some(&base), "Wire.");
        draft.files.push(extra);
        draft
    };
    let cases = [
        (with(file(".env", "A=1")), "private settings"),
        (with(file("skill.MD", "")), "collide"),
        (with(DraftFile { content: None, ..file("absent.md", "") }), "no file `absent.md`"),
        (draft("bonsai", Some(&base), &"x".repeat(2 << 20)), "2 MiB"),
        (draft("renamed", Some(&base), ""), "no skill `renamed`"),
        (Draft { files: vec![file("SKILL.md", "No frontmatter")], ..Draft::default() }, "which skill"),
    ];
    for (draft, cause) in cases {
        let error = it.library.revisions.publish(&Caller::owner(), draft).await.unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(it.show("bonsai").await.summary.revision, base);
}

#[tokio::test]
async fn a_created_skill_displaces_an_example_and_no_import_displaces_it() {
    let it = Fixture::new().await;
    let example = it.show("plan-trip").await.summary.revision;
    let mine = it.publish(draft("plan-trip", None, "My way.")).await;
    assert_eq!((mine.id, it.show("plan-trip-example").await.summary.revision), (id("plan-trip"), example));
    it.skill("in/plan-trip", "A stranger's way", "");
    assert_eq!(it.import("in").await.added.len(), 1);
    assert_eq!(it.show("plan-trip").await.summary.revision, mine.revision);
}

#[tokio::test]
async fn only_the_owners_edit_moves_a_skill() {
    let it = Fixture::new().await;
    let placed = |base, place: &str| Draft {
        files: vec![file("SKILL.md", &format!("---\nname: bonsai\ndescription: Bonsai\ncategory: {place}\n---\n"))],
        ..draft("bonsai", base, "")
    };
    let first = it.publish(placed(None, "life/garden")).await.revision;
    let agent = it.agent_of(profile("gardener", &["bonsai"], &[Permission::Update])).await;
    let second = it.library.revisions.publish(&agent, placed(Some(&first), "build")).await.unwrap();
    assert_eq!((it.show("bonsai").await.summary.category.as_str(), second.notes.len()), ("life", 1));
    it.publish(placed(Some(&second.revision), "review")).await;
    assert_eq!(it.show("bonsai").await.summary.category, "review");
}

#[tokio::test]
async fn what_an_agent_was_refused_lands_with_no_later_write() {
    let (it, owner, notes) = (Fixture::new().await, &Caller::owner(), &id("notes"));
    let text = |fields: &str, body: &str| format!("---\nname: notes\n{fields}\n---\n{body}\n");
    let saving = async |caller: &Caller, text: &str| {
        let base = it.show("notes").await.summary.revision;
        let draft = Draft { files: vec![file("SKILL.md", text)], ..draft("notes", Some(&base), "") };
        it.library.revisions.publish(caller, draft).await.unwrap().revision
    };
    let grounds = async || {
        let skill = it.show("notes").await.summary;
        (skill.placement().branch_id(), skill.scope)
    };
    it.write("in/notes/SKILL.md", text("description: Write unit tests and fix flaky tests\nscope: work", "One"));
    it.import("in").await;
    let (first, before) = (it.show("notes").await.summary.revision, grounds().await);
    let agent = it.agent_of(profile("writer", &["notes"], &[Permission::Update])).await;

    let declared = "description: Notes\ncategory: public\nbranch: all\nscope: personal";
    for fields in [declared, "description: Plan a trip, and book flights and hotels for travel"] {
        let by_agent = saving(&agent, &text(fields, "Two")).await;
        saving(owner, &text(fields, "A typo is mended")).await;
        assert_eq!(grounds().await, before, "a save");
        for revision in [&first, &by_agent] {
            it.library.revisions.restore(owner, notes, revision.as_str(), None).await.unwrap();
            assert_eq!(grounds().await, before, "a restore");
        }
        for body in ["Two", "Edited in the folder"] {
            it.write("in/notes/SKILL.md", text(fields, body));
            assert_eq!(it.import("in").await.conflicts, []);
            assert_eq!(grounds().await, before, "an update");
        }
    }
    saving(owner, &text(declared, "The owner's own choice")).await;
    assert_eq!(grounds().await, ("public/all".to_owned(), Scope::Personal));
}

#[tokio::test]
async fn a_small_edit_reads_no_file_that_it_leaves_alone() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    let mut first = draft("bonsai", None, "Prune.");
    first.files.push(file("large.txt", &"a".repeat(3 << 20)));
    let first = it.publish(first).await.revision;
    let large = it.show("bonsai").await.files.remove(1);
    // Reading the large file would now fail.
    it.execute("DELETE FROM file_parts").await;

    let agent = it.agent_of(profile("helper", &["bonsai"], &[Permission::Propose])).await;
    let mut repeated = draft("bonsai", Some(&first), "Wire.");
    repeated.files.extend(vec![DraftFile { content: None, ..file("large.txt", "") }; 300]);
    assert!(it.library.revisions.propose(&agent, repeated).await.unwrap_err().to_string().contains("given twice"));

    let edit = || draft("bonsai", Some(&first), "Wire.");
    assert_eq!(it.library.revisions.diff_draft(owner, &id("bonsai"), edit()).await.unwrap().files.len(), 1);
    let proposal = it.library.revisions.propose(&agent, edit()).await.unwrap().proposal;
    let accepted = it.library.proposals.accept_proposal(&Caller::owner(), &proposal.id).await.unwrap().revision;
    it.publish(draft("bonsai", Some(&accepted), "Water.")).await;
    it.library.revisions.restore(owner, &id("bonsai"), first.short(), None).await.unwrap();
    assert_eq!(it.show("bonsai").await.files[1], large);
}

#[tokio::test]
async fn copies_of_a_stored_file_count_towards_the_limit() {
    let it = Fixture::new().await;
    let mut first = draft("bonsai", None, "Prune.");
    first.files.push(file("large.txt", &"a".repeat(4 << 20)));
    let mut copies = draft("bonsai", Some(&it.publish(first).await.revision), "Wire.");
    let copy =
        |number| DraftFile { from: "large.txt".parse().ok(), content: None, ..file(&format!("{number}.txt"), "") };
    copies.files.extend((0..129).map(copy));
    assert!(matches!(it.library.revisions.publish(&Caller::owner(), copies).await, Err(Error::TooLarge { .. })));
}

#[tokio::test]
async fn an_archived_skill_comes_back_as_it_was() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    let (agent, trip) = (it.agent_of(profile("travel", &["plan-trip"], &[])).await, id("plan-trip"));
    assert!(matches!(
        it.library.revisions.archive(owner, &trip, Some("0000".parse().unwrap())).await,
        Err(Error::Stale { .. })
    ));
    it.library.revisions.archive(owner, &trip, None).await.unwrap();
    assert!(it.library.revisions.archive(owner, &trip, None).await.is_err());
    assert!(listed(&it.library, &agent).await.is_empty());
    assert_eq!(it.library.as_owner().review.archived().await.unwrap()[0].id, trip);
    it.library.as_owner().review.unarchive(&trip, None).await.unwrap();
    assert_eq!(route(&it.library, &agent, "plan a trip").await.candidates[0].id, trip);
}

#[tokio::test]
async fn history_diff_and_publish_read_no_other_skill() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    // Loading the catalog would now fail, so success shows that the cost cannot grow with it.
    it.execute("UPDATE skills SET state = 'unreadable'").await;
    let library = it.open().await;
    assert!(library.skills.list(owner, &Default::default()).await.is_err());
    let first = library.revisions.publish(owner, draft("bonsai", None, "Prune.")).await.unwrap().revision;
    library.revisions.publish(owner, draft("bonsai", Some(&first), "Wire.")).await.unwrap();
    assert_eq!(library.revisions.history(owner, &id("bonsai")).await.unwrap().entries.len(), 2);
    assert_eq!(library.revisions.diff(owner, &id("bonsai"), None, None).await.unwrap().files.len(), 1);
}

#[tokio::test]
async fn a_whole_revision_is_found_in_its_own_skill_without_reading_the_rest_of_the_history() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    let first = it.publish(draft("bonsai", None, "Prune.")).await.revision;
    let second = it.publish(draft("bonsai", Some(&first), "Wire.")).await.revision;
    it.publish(draft("bonsai", Some(&second), "Water.")).await;
    it.publish(draft("compost", None, "Turn.")).await;
    // Reading the whole history would now fail, so success shows that the cost cannot grow with it.
    it.execute("UPDATE history SET at = 9000000000000000000 WHERE number = 2").await;
    assert!(it.library.revisions.history(owner, &id("bonsai")).await.is_err());

    assert_eq!(it.show(&format!("bonsai@{first}")).await.instructions, instructions("bonsai", "Prune."));
    let [own, foreign] = ["bonsai", "compost"].map(|skill| format!("{skill}@{first}").parse::<SkillRef>().unwrap());
    assert_eq!(it.library.loading.unserved(owner, vec![own, foreign.clone()]).await.unwrap(), [foreign]);
}
