//! Whatever is added to a file can be taken back, to the byte.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use skilltree_model::{Agent, SetupPart};

use super::entries;
use crate::edits::{Setting, read_setting};
use crate::{Ledger, Machine};

/// Adds each part in turn, then removes them in the given order.
fn check(name: &str, text: &str, parts: &[(&'static [&'static str], Value)], order: &[usize]) {
    let home = tempfile::tempdir().unwrap();
    let file = home.path().join(name);
    std::fs::write(&file, text).unwrap();
    let mut ledger = Ledger::hold(&Machine::at(home.path())).unwrap();
    let mut set = |number: usize, wanted: &Value| {
        let setting: Setting = (file.clone(), parts[number].0);
        ledger.edit(Agent::Codex, false, |edits| edits.set(&setting, SetupPart::ALL[number], wanted)).unwrap();
        read_setting(&setting).unwrap_or_else(|error| panic!("{error} in {}", read(&file)))
    };
    for (number, (_, wanted)) in parts.iter().enumerate() {
        let there = set(number, wanted);
        assert!(entries(wanted).iter().all(|entry| entries(&there).contains(entry)), "{}", read(&file));
    }
    for &number in order {
        set(number, &Value::Null);
    }
    assert_eq!(read(&file), text);
}

fn read(file: &Path) -> String {
    std::fs::read_to_string(file).unwrap()
}

/// Items between brackets, with any spacing, comments and trailing comma.
fn bracketed(brackets: &'static str, items: impl Strategy<Value = Vec<String>>) -> impl Strategy<Value = String> {
    let space = || prop::sample::select(vec!["", " ", "\n", "\n  ", "\n\t\t", " // note\n  ", " /* note */ ", "\n\n"]);
    (items, space(), space(), space(), any::<bool>()).prop_map(move |(items, first, between, last, has_comma)| {
        let comma = if has_comma && !items.is_empty() { "," } else { "" };
        format!("{}{first}{}{comma}{last}{}", &brackets[..1], items.join(&format!(",{between}")), &brackets[1..])
    })
}

fn members(members: Vec<(&'static str, BoxedStrategy<String>)>) -> BoxedStrategy<String> {
    let each: Vec<_> = members
        .into_iter()
        .map(|(key, value)| prop::option::of(value.prop_map(move |value| format!("\"{key}\": {value}"))))
        .collect();
    bracketed("{}", each.prop_map(|members| members.into_iter().flatten().collect::<Vec<_>>()).prop_shuffle()).boxed()
}

fn json_file() -> impl Strategy<Value = String> {
    let word = || Just("\"é // no comment\"".to_owned()).boxed();
    let list = bracketed("[]", prop::collection::vec(word(), 0..3)).boxed();
    let top = members(vec![
        ("theme", word()),
        ("servers", members(vec![("mine", word()), ("yours", members(vec![("a", word())]))])),
        ("permissions", members(vec![("allow", list), ("mode", word())])),
    ]);
    let frame = prop::sample::select(vec![("", ""), ("", "\n"), ("\u{feff}// mine\n", "\n// end")]);
    (top, frame, any::<bool>()).prop_map(|(top, (before, after), is_crlf)| {
        format!("{before}{top}{after}").replace('\n', if is_crlf { "\r\n" } else { "\n" })
    })
}

fn json_parts() -> [(&'static [&'static str], Value); 3] {
    [
        (&["servers"], json!({ "ours": { "args": ["a"] }, "more": 1 })),
        (&["permissions", "allow"], json!(["one", "two"])),
        (&["permissions", "hooks", "list"], json!([{ "run": "x" }])),
    ]
}

fn toml_file() -> impl Strategy<Value = String> {
    let pick = |choices: &[&'static str]| prop::sample::select(choices.to_vec());
    let top = pick(&["", "# mine\nmodel = 'm' # why\n", "servers = { a = { run = 'a' } }\n", "servers.a.run = 'a'\n"]);
    let skills = pick(&["", "[skills]\n", "\n[skills]\nconfig = [ ]\n", "\n# off\n[[skills.config]]\nname = 'x'\n"]);
    let end = pick(&["", "\n[tui]\nbell = true\n", "\n[tui]\nbell = true", "# end\n", "\n\n"]);
    (top, skills, end).prop_map(|(top, skills, end)| [top, skills, end].concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn json_comes_back_as_it_was_typed(text in json_file(), order in Just(vec![0, 1, 2]).prop_shuffle()) {
        check("settings.json", &text, &json_parts(), &order);
    }

    #[test]
    fn toml_comes_back_as_it_was_typed(text in toml_file(), order in Just(vec![0, 1]).prop_shuffle()) {
        let parts: [(&[&str], _); 2] = [
            (&["servers"], json!({ "ours": { "run": "x", "env": { "A": "b" } } })),
            (&["skills", "config"], json!([{ "path": "a", "enabled": false }, { "path": "b", "enabled": false }])),
        ];
        check("config.toml", &text, &parts, &order);
    }
}

#[test]
fn a_file_without_settings_comes_back_too() {
    for text in ["", "\n", "// Only a comment\n"] {
        check("settings.json", text, &json_parts(), &[0, 1, 2]);
    }
}
