//! What holds for any frontmatter.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skilltree_bundle::{Header, split_frontmatter};

use crate::fixture::{document, read};

fn header(text: &str) -> Header {
    read("notes", text).bundles.pop().expect("a skill").header
}

fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Text that is mostly YAML's own punctuation.
const SYNTAX: &str = "(name:|description: |metadata:|---|\n|\n  |\r|\t|\0|é|周|[a :#'\"\\[\\]{},>|!%@`?\\\\.-]){0,40}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn splitting_gives_back_both_parts(fields in "([a-z: -]{0,9}x\n){0,4}", body in SYNTAX, ending in "\n|\r\n") {
        let fields = fields.replace('\n', &ending);
        let text = format!("---{ending}{fields}---{ending}{body}");
        prop_assert_eq!(split_frontmatter(&text), (Some(&*fields), &*body));
    }

    #[test]
    fn any_frontmatter_gives_a_clean_header(fields in SYNTAX) {
        let header = header(&document(&fields));
        for text in [header.title, header.description] {
            prop_assert!(!text.is_empty() && !text.contains(char::is_control));
            prop_assert_eq!(collapsed(&text), text);
        }
    }

    #[test]
    fn a_quoted_description_comes_back(text in "a\\PC{0,60}") {
        let fields = format!("description: '{}'", text.replace('\'', "''"));
        prop_assert_eq!(header(&document(&fields)).description, collapsed(&text));
    }

    #[test]
    fn unquoted_prose_comes_back_and_spares_its_neighbours(text in "[a-z`@][a-z :,'\"\\[\\]{}*&é]{0,40}\\.") {
        let header = header(&document(&format!("name: Kept\ndescription: {text}\nversion: 1.10")));
        prop_assert_eq!(header.description, collapsed(&text));
        prop_assert_eq!((&*header.title, header.version.as_deref()), ("Kept", Some("1.10")));
    }
}
