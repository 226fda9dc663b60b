//! What holds for any skill that is imported and read back.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skilltree_library::Caller;

use super::paths;
use crate::support::{Fixture, names};

/// Names that every platform can hold. Folders and files end differently, so that they never clash.
const PATH: &str = "([a-z0-9周_ .-]{0,5}_d/){0,3}[a-z0-9周#%&' -]{0,8}_f\\.(md|py|bin|zip)";

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_file_comes_back_as_it_was(
        mut files in btree_map(PATH.prop_filter("not clutter", |path| !path.contains("._")), vec(any::<u8>(), 0..300), 0..8),
        fields in "(description: |version: |metadata:|\n|\n  |\r\n|[a-zé :#'\"\\[\\]>|]){0,30}",
        body in "\\PC{0,200}",
    ) {
        files.insert("SKILL.md".into(), format!("---\n{fields}\n---\nSteps. {body}").into_bytes());
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let it = Fixture::new().await;
            for (path, bytes) in &files {
                it.write(&format!("in/any/{path}"), bytes);
            }
            assert_eq!(names(&it.import("in").await.added), ["any"]);
            assert_eq!(paths(&it, "any").await, files.keys().cloned().collect::<Vec<_>>());
            let (owner, any) = (Caller::owner(), "any".parse().unwrap());
            for (path, bytes) in &files {
                let path = it.library.skills.resolve_path(&owner, &any, &format!("./{path}")).await.unwrap();
                assert_eq!(&it.library.skills.read_file(&owner, &any, &path, 0..u64::MAX).await.unwrap().1, bytes);
            }
            assert_eq!(names(&it.import("in").await.unchanged), ["any"]);
            it.library.close().await;
        });
    }
}
