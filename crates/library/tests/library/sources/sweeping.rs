//! What cancelled imports leave behind.

use skilltree_library::{Caller, ImportOptions};

use crate::support::Fixture;

/// Fails unless the library holds this many chunks of a whole mebibyte, and this many revisions that no skill has had.
async fn assert_holds(it: &Fixture, chunks: usize, revisions: usize) {
    it.execute(&format!(
        "CREATE TEMPORARY TABLE counted (chunks BIGINT CHECK (chunks = {chunks}), revisions BIGINT CHECK (revisions = {revisions}));
         INSERT INTO counted VALUES ((SELECT COUNT(*) FROM chunks WHERE LENGTH(bytes) = 1048576),
             (SELECT COUNT(*) FROM revisions WHERE id NOT IN (SELECT revision FROM history)))"
    ))
    .await;
}

#[tokio::test]
async fn staged_files_go_once_nobody_has_used_them_for_a_while() {
    let it = Fixture::new().await;
    let (shared, own) = (vec![1; 1 << 20], vec![2; 1 << 20]);
    let large = [&shared[..], b"end"].concat();
    it.skill("kept/kept", "Kept", "");
    it.write("kept/kept/large.bin", &large);
    it.skill("cancelled/one", "Cancelled", "");
    it.write("cancelled/one/large.bin", [shared, own].concat());
    it.write("cancelled/one/.env", "KEY=1");
    it.import_with("cancelled", ImportOptions { strict: true, ..Default::default() }).await;
    it.import("kept").await;
    assert_holds(&it, 2, 1).await;

    it.execute("UPDATE staging SET used_at = 0").await;
    it.import("kept").await;
    assert_holds(&it, 1, 0).await;
    let (kept, path) = ("kept".parse().unwrap(), "large.bin".parse().unwrap());
    assert!(it.library.skills.read_file(&Caller::owner(), &kept, &path, 0..u64::MAX).await.unwrap().1 == large);
    assert_eq!(it.import("cancelled").await.added.len(), 1);
    assert_holds(&it, 2, 0).await;
}
