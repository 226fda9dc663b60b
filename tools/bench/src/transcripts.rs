//! Reading agents' transcripts: all of them, then only what is new, then the prompts.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use skilltree_soak::Home;

use crate::figures::{mebibytes, rounded};

/// For each gigabyte.
const TARGET_TIME: Duration = Duration::from_secs(10);
const TARGET_MEMORY: u64 = 100 << 20;
/// Most sessions are short, and a few are very long.
const TURNS: [usize; 8] = [1, 1, 2, 3, 5, 10, 30, 200];
/// Every so many turns, a tool's output is a picture of some megabytes.
const TURNS_PER_PICTURE: usize = 1_000;
/// One of the examples, which a new library has.
const SKILL: &str = "plan-trip";

pub fn measure(home: &Home, megabytes: u64) -> Result<()> {
    let mut sessions = Sessions::default();
    while sessions.bytes < megabytes * 1_000_000 {
        sessions.write(home)?;
    }
    home.json(&["list"])?;
    println!("# Transcripts\n\n{} MB in {} files, of three agents.\n", sessions.bytes / 1_000_000, sessions.files);
    println!("| Command | Seconds | Peak MiB |\n| --- | --- | --- |");
    let run = |label: &str, flags: &[&str], uses: usize| {
        let ran = home.run(&[&["usage", "--json"], flags].concat())?;
        let counted = ran.json()?["skills"][0]["uses"].clone();
        ensure!(counted == uses, "{label}: {counted} uses were counted, of {uses}");
        println!("| {label} | {:.2} | {} |", ran.elapsed.as_secs_f64(), rounded(mebibytes(ran.peak_memory)));
        Ok(ran)
    };
    let first = run("`usage --transcripts`", &["--transcripts"], sessions.uses)?;
    let is_met =
        first.elapsed <= TARGET_TIME.mul_f64(sessions.bytes as f64 / 1e9) && first.peak_memory <= TARGET_MEMORY;
    run("`usage`, with nothing new", &[], sessions.uses)?;
    sessions.write(home)?;
    run("`usage`, with one more session", &[], sessions.uses)?;
    run("`usage --missed`, by words alone", &["--missed"], sessions.uses)?;
    println!("\nThe target of 10 s for each GB, within 100 MiB, is {}.", if is_met { "met" } else { "MISSED" });
    Ok(())
}

#[derive(Default)]
struct Sessions {
    files: usize,
    turns: usize,
    bytes: u64,
    uses: usize,
}

/// What every agent's lines for one turn are made from.
struct Turn {
    id: String,
    prompt: String,
    /// Source code, with the quotes and line breaks that JSON must escape.
    output: String,
    uses_skill: bool,
}

impl Sessions {
    fn write(&mut self, home: &Home) -> Result<()> {
        let name = format!("session-{}.jsonl", self.files);
        let (path, lines): (_, fn(&Turn) -> Vec<Value>) = match self.files % 3 {
            0 => (format!(".claude/projects/shop/{name}"), claude),
            1 => (format!(".codex/sessions/2027/01/02/{name}"), codex),
            _ => (format!(".gemini/tmp/shop/chats/{name}"), gemini),
        };
        let mut text = String::new();
        for _ in 0..TURNS[self.files % TURNS.len()] {
            self.turns += 1;
            let repeats = if self.turns.is_multiple_of(TURNS_PER_PICTURE) { 60_000 } else { 100 };
            let turn = Turn {
                id: format!("turn-{}", self.turns),
                prompt: format!("find out why the build of service {} went red", self.turns),
                output: "    let name = \"user\"; // as in scripts/build.sh\n".repeat(repeats),
                uses_skill: self.turns.is_multiple_of(5),
            };
            self.uses += usize::from(turn.uses_skill);
            text.extend(lines(&turn).into_iter().map(|mut line| {
                line["timestamp"] = "2027-01-02T09:00:00.000Z".into();
                format!("{line}\n")
            }));
        }
        (self.files, self.bytes) = (self.files + 1, self.bytes + text.len() as u64);
        home.write(&path, text)
    }
}

fn claude(Turn { id, prompt, output, uses_skill }: &Turn) -> Vec<Value> {
    let line = |kind: &str, content: Value| json!({ "type": kind, "uuid": id, "message": { "role": kind, "content": content } });
    let call = |name: &str| {
        line("assistant", json!([{ "type": "tool_use", "id": id, "name": name, "input": { "skill": SKILL } }]))
    };
    let mut result =
        line("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": false }]));
    result["toolUseResult"] = json!({ "stdout": output });
    let request = json!({ "type": "api-request-shape", "tools": [{ "name": "Skill", "description": output }] });
    vec![line("user", json!(prompt)), request, call(if *uses_skill { "Skill" } else { "Bash" }), result]
}

fn codex(Turn { id, prompt, output, uses_skill }: &Turn) -> Vec<Value> {
    let item = |payload: Value| json!({ "type": "response_item", "payload": payload });
    let file = if *uses_skill { format!("/skills/{SKILL}/SKILL.md") } else { "build.log".to_owned() };
    let ran = json!({ "type": "CommandExecution", "command": ["cat", file], "aggregated_output": output });
    vec![
        item(json!({ "type": "message", "id": id, "role": "user", "content": [{ "text": prompt }] })),
        json!({ "type": "event_msg", "payload": { "type": "item_completed", "item": ran } }),
        item(json!({ "type": "function_call_output", "output": output })),
    ]
}

fn gemini(Turn { id, prompt, output, uses_skill }: &Turn) -> Vec<Value> {
    let name = if *uses_skill { "activate_skill" } else { "run_shell_command" };
    let response = json!([{ "functionResponse": { "name": name, "response": { "output": output } } }]);
    let call = json!({ "id": id, "name": name, "args": { "name": SKILL }, "status": "success", "result": response });
    vec![
        json!({ "id": id, "type": "user", "content": [{ "text": prompt }] }),
        json!({ "id": id, "type": "gemini", "toolCalls": [call] }),
        json!({ "id": id, "type": "user", "content": response }),
    ]
}
