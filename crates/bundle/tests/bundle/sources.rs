//! Telling sources apart, and the kinds that need an archive to test.

use skilltree_bundle::Network;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skilltree_bundle::{GitAddress, Source};
use skilltree_model::SourceKind;

use crate::fixture::{Folder, Import, plain, zip};

#[test]
fn a_source_is_known_by_how_it_is_written() {
    for (typed, kind) in [
        ("acme/garden", SourceKind::Git),
        ("github.com/acme/garden/tree/main/skills", SourceKind::Git),
        ("git@example.invalid:acme/garden.git", SourceKind::Git),
        ("acme/garden/skills/bonsai", SourceKind::Git),
        ("acme/garden@bonsai", SourceKind::Git),
        ("codeberg.org/acme/garden", SourceKind::Git),
        ("acme/../garden", SourceKind::Path),
        ("./acme/garden", SourceKind::Path),
        ("src/absent", SourceKind::Path),
        ("absent/skills.zip", SourceKind::Path),
        ("C:/skills", SourceKind::Path),
        ("absent/sources.json", SourceKind::Manifest),
        ("absent/commands/ship.md", SourceKind::Commands),
    ] {
        assert_eq!(Source::parse(Path::new(typed)).expect("a source").kind(), kind, "{typed}");
    }
}

#[test]
fn a_pasted_link_is_remembered_in_a_form_that_means_the_same() {
    let on_github = [
        ("acme/kit/", ".git"),
        ("acme/kit/skills/a b#v1", ".git#v1:skills/a%20b"),
        ("acme/kit@prune", ".git#@prune"),
        ("acme/kit#@scope/kit@1.0", ".git#@scope/kit@1.0"),
        ("https://skills.sh/acme/kit/prune", ".git#@prune"),
        ("https://www.github.com/acme/kit?tab=readme#readme", ".git"),
        ("github.com/acme/kit/issues", ".git"),
        ("github.com/acme/kit/skills/a", ".git#:skills/a"),
        ("github.com/acme/kit/commit/0123abc#diff-1", ".git#0123abc"),
        ("github.com/acme/kit/releases/tag/kit%2Fv1", ".git#kit/v1"),
        ("github.com/acme/kit/archive/refs/tags/v1.zip", ".git#v1"),
        ("github.com/acme/kit/pull/7/files", ".git#refs/pull/7/head"),
        ("github.com/acme/kit/blob/fix/it/a/SKILL.md#L3", "/tree/fix/it/a"),
        ("https://raw.githubusercontent.com/acme/kit/refs/heads/main/a/SKILL.md", "/tree/main/a"),
    ];
    let elsewhere = [
        ("g/sub/kit/-/blob/main/a/SKILL.md?ref_type=heads", "g/sub/kit/-/tree/main/a"),
        ("g/sub/kit/-/tags/v1", "g/sub/kit.git#v1"),
        ("acme/kit/src/main/a/", "acme/kit/src/main/a"),
        ("acme/kit/commits/0123abc", "acme/kit.git#0123abc"),
        ("acme/kit/raw/tag/v1/a", "acme/kit/src/tag/v1/a"),
        ("acme/kit", "acme/kit"),
        ("acme/group/src/kit.git#main:./a/", "acme/group/src/kit.git#main:a"),
    ];
    let on_github = on_github.map(|(typed, end)| (typed.to_owned(), format!("https://github.com/acme/kit{end}")));
    let hosted = |path| format!("https://git.example.invalid/{path}");
    for (typed, shown) in on_github.into_iter().chain(elsewhere.map(|(typed, shown)| (hosted(typed), hosted(shown)))) {
        for text in [&typed, &shown] {
            assert_eq!(GitAddress::parse(text).map(|address| address.to_string()), Ok(shown.clone()), "{typed}");
        }
    }
}

#[test]
fn a_manifest_takes_its_archive_only_if_no_folder_has_the_entry_file() {
    let manifest = r#"{"skills": [{"id": "notes", "root": "copy", "archive": "all.zip", "archivePrefix": "a/b/"}]}"#;
    let archive = zip([("a/b/SKILL.md", plain("packed")), ("a/b/more.md", String::new()), ("a/bc/x", String::new())]);
    let import = |folder: &Folder| {
        let source = Source::parse(&folder.path("sources.json")).expect("a source");
        Import::of(source.discover(&Network::default()).expect("a valid manifest"))
    };
    let folder = Folder::new().file("sources.json", format!("\u{feff}{manifest}")).file("all.zip", archive);
    import(&folder).has_files("notes", &["SKILL.md", "more.md"]).quietly();
    import(&folder.skill("copy")).has_files("notes", &["SKILL.md"]).quietly();
}

#[test]
fn an_archived_plugin_gives_its_commands() {
    let members = [".claude-plugin/plugin.json", "commands/ship.md", "skills/prose/SKILL.md", "docs/commands/other.md"];
    let content = |name: &str| if name.ends_with(".json") { "{}".to_owned() } else { plain("prose") };
    let archive = zip(members.map(|name| (format!("main/{name}"), content(name))));
    Folder::new().file("plugin.zip", archive).import().gives(&["prose", "ship"]).quietly();
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_address_shows_no_password_and_parses_again(
        scheme in "https|ssh",
        password in "[a-z0-9:/@#?% ]{0,3}SECRET[a-z:/@#?% ]{0,3}",
        rest in "(/[a-z]{1,3}){1,2}(#[a-z]{1,3})?",
    ) {
        let typed = format!("{scheme}://someone:{password}@example.invalid{rest}");
        prop_assert!(!Source::shown(Path::new(&typed)).contains("SECRET"));
        match GitAddress::parse(&typed).map(|address| address.to_string()) {
            Ok(shown) => {
                prop_assert!(!shown.to_uppercase().contains("SECRET"), "{shown}");
                prop_assert_eq!(GitAddress::parse(&shown).map(|address| address.to_string()), Ok(shown));
            }
            Err(error) => prop_assert!(!error.to_string().contains("SECRET")),
        }
    }
}
