//! Made-up lines in each agent's format. `interop` has the real agents write theirs.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};
use skilltree_model::Agent;

use super::reader::LINE_BYTES;
use super::shell::skills_used_by;
use super::{UseLog, claude_counters, recent_prompts};
use crate::machine::Machine;

const CLAUDE: &str = ".claude/projects/shop/one.jsonl";
const CODEX: &str = ".codex/sessions/2027/01/02/rollout-one.jsonl";
const GEMINI: &str = ".gemini/tmp/shop/chats/session-one.jsonl";

struct Home(tempfile::TempDir, UseLog);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap(), UseLog::default())
    }

    fn machine(&self) -> Machine {
        Machine::at(self.0.path())
    }

    fn append(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::File::options().create(true).append(true).open(path).unwrap().write_all(bytes.as_ref()).unwrap();
    }

    /// Goes through the log's saved form, as a new process would. Returns how many bytes were new.
    fn catch_up(&mut self) -> u64 {
        let (new, machine) = (Cell::new(0), self.machine());
        self.1 = serde_json::from_slice(&serde_json::to_vec(&self.1).unwrap()).unwrap();
        self.1.catch_up(&machine, &|_, total| new.set(total));
        new.get()
    }

    fn counts(&mut self) -> BTreeMap<String, usize> {
        self.catch_up();
        let mut counts = BTreeMap::new();
        self.1.uses().for_each(|(_, skill, times)| *counts.entry(skill.name.clone()).or_default() += times.len());
        counts
    }

    fn prompts(&self) -> Vec<String> {
        recent_prompts(&self.machine(), 10, &|_| {}).into_iter().map(|prompt| prompt.text).collect()
    }
}

fn counts<const N: usize>(counts: [(&str, usize); N]) -> BTreeMap<String, usize> {
    counts.into_iter().map(|(name, count)| (name.to_owned(), count)).collect()
}

fn lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn time(second: usize) -> String {
    format!("2027-01-02T09:{:02}:{:02}.000Z", second / 60, second % 60)
}

fn claude(number: usize, kind: &str, content: Value) -> Value {
    let (uuid, message) = (format!("u{number}"), json!({ "role": kind, "content": content }));
    json!({ "type": kind, "uuid": uuid, "timestamp": time(number), "cwd": "/shop", "message": message })
}

fn claude_call(number: usize, skill: &str) -> Value {
    let call = json!({ "type": "tool_use", "id": format!("t{number}"), "name": "Skill", "input": { "skill": skill } });
    claude(number, "assistant", json!([call]))
}

fn claude_result(number: usize, call: usize, is_error: bool) -> Value {
    let result = json!({ "type": "tool_result", "tool_use_id": format!("t{call}"), "is_error": is_error });
    claude(number, "user", json!([result]))
}

fn with(mut line: Value, key: &str, value: impl Into<Value>) -> Value {
    line[key] = value.into();
    line
}

fn codex(number: usize, kind: &str, payload: Value) -> Value {
    json!({ "timestamp": time(number), "type": kind, "payload": payload })
}

fn codex_says(number: usize, role: &str, text: &str) -> Value {
    codex(number, "response_item", json!({ "type": "message", "role": role, "content": [{ "text": text }] }))
}

fn codex_runs(number: usize, arguments: Value) -> Value {
    codex(
        number,
        "response_item",
        json!({ "type": "function_call", "name": "shell", "arguments": arguments.to_string() }),
    )
}

fn gemini_says(number: usize, text: &str) -> Value {
    json!({ "id": format!("m{number}"), "timestamp": time(number), "type": "user", "content": [{ "text": text }] })
}

fn gemini_calls(number: usize, name: &str, arguments: Value, status: &str) -> Value {
    let call = json!({ "id": format!("c{number}"), "name": name, "args": arguments, "status": status });
    json!({ "id": format!("m{number}"), "timestamp": time(number), "type": "gemini", "toolCalls": [call] })
}

#[test]
fn claude_code_counts_calls_and_commands_but_not_failures_mentions_or_repeats() {
    let mut home = Home::new();
    let folder =
        claude(3, "user", json!([{ "type": "text", "text": "Base directory for this skill: /s/trip\n\nGo." }]));
    let session = lines(&[
        claude(0, "user", json!("why does <command-name>/brew-tea</command-name> show up")),
        json!({ "type": "call-started", "name": "Skill", "input": { "skill": "plan-trip" } }),
        claude_call(1, "plan-trip"),
        claude_result(2, 1, false),
        with(with(folder, "isMeta", true), "sourceToolUseID", "t1"),
        claude_call(4, "missing"),
        claude_result(5, 4, true),
        claude(6, "user", json!("<command-message>x</command-message>\n<command-name>/tea:brew</command-name>")),
        claude_call(7, "skilltree"),
    ]);
    home.append(CLAUDE, &session);
    home.append(".claude/projects/shop/resumed.jsonl", &session);
    home.append(".claude/projects/shop/one/subagents/agent-1.jsonl", lines(&[claude_call(8, "plan-trip")]));
    home.append(".claude/projects/shop/one/tool-results/a.jsonl", lines(&[claude_call(9, "plan-trip")]));

    assert_eq!(home.counts(), counts([("plan-trip", 2), ("tea:brew", 1)]));
    let (_, _, times) = home.1.uses().find(|(_, it, _)| it.folder == Some(PathBuf::from("/s/trip"))).unwrap();
    assert_eq!(times, [time(1).parse().unwrap()]);
}

#[test]
fn codex_counts_a_skill_once_in_a_turn_however_it_was_loaded() {
    let mut home = Home::new();
    let script = r#"text(await tools.exec_command({cmd:"cat /s/brew-tea/SKILL.md"}))"#;
    let session = [
        codex(0, "session_meta", json!({ "id": "one", "cwd": "/shop" })),
        codex_says(1, "developer", "<skill>\n<name>listed</name>\n<path>/s/listed/SKILL.md</path>"),
        codex_says(2, "user", "$plan-trip to Lisbon"),
        codex_says(3, "user", "<skill>\n<name>plan-trip</name>\n<path>/s/plan-trip/SKILL.md</path>\n</skill>"),
        codex_runs(4, json!({ "cmd": "sed -n 200,400p /s/plan-trip/SKILL.md" })),
        codex_says(5, "user", "and now to Porto"),
        codex_runs(6, json!({ "command": ["bash", "-lc", "cat SKILL.md"], "workdir": "skills/plan-trip" })),
        codex(7, "response_item", json!({ "type": "custom_tool_call", "name": "exec", "input": script })),
    ];
    home.append(&format!("{CODEX}.zst"), compress_to_vec(lines(&session).as_bytes(), CompressionLevel::Fastest));
    assert_eq!(home.counts(), counts([("brew-tea", 1), ("plan-trip", 2)]));

    home.append(".codex/archived_sessions/rollout-one.jsonl", lines(&session));
    assert_eq!(home.counts(), counts([("brew-tea", 1), ("plan-trip", 2)]));
}

#[test]
fn codex_is_judged_by_a_commands_outcome_where_it_records_one() {
    let mut home = Home::new();
    let ran = |number, line: &str, status: &str| {
        let item = json!({ "type": "CommandExecution", "command": ["sh", "-c", line], "cwd": "file:///my%20s", "status": status });
        codex(number, "event_msg", json!({ "type": "item_completed", "item": item }))
    };
    let session = [
        codex(0, "session_meta", json!({ "id": "one", "history_mode": "paginated" })),
        codex_runs(1, json!({ "cmd": "cat gone/SKILL.md" })),
        ran(2, "cat gone/SKILL.md", "failed"),
        ran(3, "cat plan-trip/SKILL.md", "completed"),
    ];
    home.append(CODEX, lines(&session));
    assert_eq!(home.counts(), counts([("plan-trip", 1)]));
    assert_eq!(home.1.uses().next().unwrap().1.folder, Some("/my s/plan-trip".into()));
}

#[test]
fn a_command_uses_the_skills_that_it_reads_or_runs() {
    for (line, used) in [
        ("cat '/s/my skill/SKILL.md' | head", vec!["my skill"]),
        ("pwd && nl -ba a/SKILL.md; /usr/bin/head b/SKILL.md 2>/dev/null", vec!["a", "b"]),
        ("cd /s/a && cat ./SKILL.md", vec!["a"]),
        ("python3 -u /h/skills/a/scripts/run.py x", vec!["a"]),
        ("/h/skills/a/scripts/run.sh", vec!["a"]),
        ("sh scripts/build.sh", vec![]),
        ("sed -i s/a/b/ a/SKILL.md", vec![]),
        ("cat draft > a/SKILL.md", vec![]),
        ("cat <<EOF\ncat a/SKILL.md\nEOF", vec![]),
        ("echo 'x; cat a/SKILL.md'", vec![]),
        ("rm a/SKILL.md", vec![]),
    ] {
        let names: Vec<String> = skills_used_by(line, Path::new("/shop")).into_iter().map(|it| it.name).collect();
        assert_eq!(names, used, "{line}");
    }
}

#[test]
fn gemini_cli_counts_each_successful_call_once_in_either_form_of_file() {
    let mut home = Home::new();
    let activate = |number, status| gemini_calls(number, "activate_skill", json!({ "name": "plan-trip" }), status);
    let messages = [
        gemini_says(1, "plan a trip"),
        activate(2, "scheduled"),
        activate(2, "success"),
        activate(2, "success"),
        activate(3, "cancelled"),
        gemini_calls(4, "read_file", json!({ "file_path": "/loaded/brew-tea/SKILL.md" }), "success"),
    ];
    home.append(GEMINI.trim_end_matches('l'), json!({ "sessionId": "one", "messages": messages }).to_string());
    assert_eq!(home.counts(), counts([("brew-tea", 1), ("plan-trip", 1)]));

    home.append(
        GEMINI,
        lines(&[json!({ "sessionId": "one" })]) + &lines(&messages) + &lines(&[activate(5, "success")]),
    );
    assert_eq!(home.counts(), counts([("brew-tea", 1), ("plan-trip", 2)]));
}

#[test]
fn only_what_is_new_is_read_and_uses_outlast_their_files() {
    let mut home = Home::new();
    let (first, second) = (lines(&[claude_call(1, "plan-trip")]), lines(&[claude_call(2, "plan-trip")]));
    home.append(CLAUDE, &first);
    assert_eq!([home.catch_up(), home.catch_up()], [first.len() as u64, 0]);
    home.append(CLAUDE, &second);
    assert_eq!(home.catch_up(), second.len() as u64);

    fs::write(home.0.path().join(CLAUDE), lines(&[claude_call(3, "tea")])).unwrap();
    assert_eq!(home.counts(), counts([("plan-trip", 2), ("tea", 1)]));
    fs::remove_file(home.0.path().join(CLAUDE)).unwrap();
    assert_eq!((home.counts().len(), home.1.count_files(Agent::ClaudeCode)), (2, (0, 0)));
}

#[test]
fn a_huge_line_and_a_damaged_file_hide_nothing_else() {
    let mut home = Home::new();
    home.append(CLAUDE, "x".repeat(LINE_BYTES as usize + 5) + "\n" + &lines(&[claude_call(1, "plan-trip")]));
    home.append(&format!("{CODEX}.zst"), "not compressed");
    assert_eq!((home.counts(), home.1.count_files(Agent::Codex)), (counts([("plan-trip", 1)]), (0, 1)));
}

#[test]
fn prompts_are_what_a_person_typed_and_none_is_saved() {
    let mut home = Home::new();
    let session = [
        claude(1, "user", json!("plan a trip to Lisbon")),
        with(claude(2, "user", json!("written by the agent itself")), "isMeta", true),
        with(claude(3, "user", json!("a subagent's own task")), "isSidechain", true),
        claude(4, "user", json!("<task-notification>it is done now")),
        claude(5, "user", json!("go on")),
        claude(6, "assistant", json!([{ "type": "tool_use", "name": "mcp__st__get_skill", "input": { "id": "tea" } }])),
    ];
    home.append(CLAUDE, lines(&session));
    home.append(
        CODEX,
        lines(&[codex_says(7, "user", "<environment_context> a b c"), codex_says(8, "user", "计划一次里斯本之旅")]),
    );
    let hooked = with(gemini_says(9, "brew some tea. Skilltree suggests it"), "displayContent", "brew some tea");
    home.append(GEMINI, lines(&[hooked, gemini_says(10, "/plan-trip to Porto now")]));
    home.append(".gemini/tmp/shop/.project_root", "/shop");

    assert_eq!(home.prompts(), ["brew some tea", "计划一次里斯本之旅", "plan a trip to Lisbon"]);
    let prompts = recent_prompts(&home.machine(), 10, &|_| {});
    assert_eq!((&prompts[0].working_folder, &*prompts[2].loaded[0].name), (&Some("/shop".into()), "tea"));
    home.catch_up();
    let saved = serde_json::to_string(&home.1).unwrap();
    assert!(["Lisbon", "里斯本", "brew", "Porto"].iter().all(|word| !saved.contains(word)), "{saved}");
}

#[test]
fn claude_codes_counters_are_read_from_its_settings() {
    let home = Home::new();
    let usage = json!({ "plan-trip": { "usageCount": 3, "lastUsedAt": 1_000 }, "odd": "many" });
    home.append(".claude.json", json!({ "projects": {}, "skillUsage": usage }).to_string());
    let [counter] = &claude_counters(&home.machine())[..] else { panic!("one of the two is a count") };
    assert_eq!((&*counter.skill.name, counter.uses, counter.last_used.unwrap().as_second()), ("plan-trip", 3, 1));
}

/// One turn of each agent, in which the skill is used or the attempt fails.
fn turn(number: usize, skill: &str, succeeds: bool) -> [String; 3] {
    let (first, verb) = (number * 3, if succeeds { "cat" } else { "rm" });
    let status = if succeeds { "success" } else { "error" };
    let activate = gemini_calls(first + 1, "activate_skill", json!({ "name": skill }), status);
    let command = codex_runs(first + 1, json!({ "cmd": format!("{verb} /s/{skill}/SKILL.md") }));
    [
        lines(&[claude_call(first, skill), claude_result(first + 1, first, !succeeds)]),
        lines(&[codex_says(first, "user", "do it"), command.clone(), command]),
        lines(&[gemini_says(first, "do it"), activate.clone(), activate]),
    ]
}

fn any_json() -> impl Strategy<Value = Value> {
    let keys =
        "type|message|content|text|name|input|skill|payload|role|item|command|cmd|arguments|toolCalls|args|status";
    let words = "user|assistant|tool_use|Skill|response_item|message|function_call|success|activate_skill|<skill>|<command-name>|cat ../SKILL.md|\\PC{0,9}";
    let leaf = prop_oneof![Just(Value::Null), any::<bool>().prop_map(Value::from), words.prop_map(Value::from)];
    leaf.prop_recursive(5, 48, 6, move |inner| {
        let object = prop::collection::vec((keys, inner.clone()), 0..6).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), object]
    })
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(19), failure_persistence: None, ..Config::default() })]

    #[test]
    fn counts_are_right_wherever_the_reading_pauses_and_whatever_lies_between(
        turns in prop::collection::vec(("[a-c]", any::<bool>(), "\\PC{0,40}"), 0..12),
        pauses in prop::collection::vec(0.0..1.0f64, 0..5),
    ) {
        let (mut home, mut files, mut expected) = (Home::new(), <[String; 3]>::default(), BTreeMap::new());
        for (number, (skill, succeeds, noise)) in turns.iter().enumerate() {
            for (file, lines) in files.iter_mut().zip(turn(number, skill, *succeeds)) {
                *file += &format!("{lines}\"Skill\" \"user\" SKILL.md {noise}\n");
            }
            if *succeeds {
                *expected.entry(skill.clone()).or_default() += files.len();
            }
        }
        let mut rest = files.each_ref().map(String::as_bytes);
        for share in pauses.into_iter().chain([1.0]) {
            for (path, rest) in [CLAUDE, CODEX, GEMINI].into_iter().zip(&mut rest) {
                let (now, later) = rest.split_at((rest.len() as f64 * share) as usize);
                home.append(path, now);
                *rest = later;
            }
            home.catch_up();
        }
        prop_assert_eq!(home.counts(), expected);
    }

    #[test]
    fn no_line_stops_the_reading(
        odd in prop::collection::vec(any_json(), 0..8),
        flips in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..6),
        command in "[ -~é\\n]{0,40}",
    ) {
        let mut home = Home::new();
        let script = json!({ "type": "custom_tool_call", "name": "exec", "input": format!("SKILL.md cmd:{command}") });
        let commands = [codex_runs(9, json!({ "cmd": format!("cat {command} SKILL.md") })), codex(9, "response_item", script)];
        for (path, (damaged, sound)) in [CLAUDE, CODEX, GEMINI].into_iter().zip(turn(0, "a", true).into_iter().zip(turn(1, "sound", true))) {
            let mut damaged = damaged.into_bytes();
            flips.iter().for_each(|(place, byte)| *place.get_mut(&mut damaged) = *byte);
            home.append(path, [&damaged[..], b"\n", lines(&odd).as_bytes(), lines(&commands).as_bytes(), sound.as_bytes()].concat());
        }
        prop_assert_eq!(home.counts().get("sound").copied(), Some(3));
        prop_assert!(home.prompts().len() <= 10);
    }
}
