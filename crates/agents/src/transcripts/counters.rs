//! Claude Code's own counts of use. They lie among its settings, so reading them takes no transcript.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::entry::UsedSkill;
use crate::machine::Machine;

pub struct Counter {
    pub skill: UsedSkill,
    pub uses: usize,
    pub last_used: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct State {
    skill_usage: BTreeMap<String, Value>,
}

pub fn claude_counters_file(machine: &Machine) -> PathBuf {
    machine.claude_state()
}

/// Empty if the file is missing or damaged.
pub fn claude_counters(machine: &Machine) -> Vec<Counter> {
    let file = std::fs::File::open(claude_counters_file(machine)).ok();
    let state: State = file.and_then(|file| serde_json::from_reader(BufReader::new(file)).ok()).unwrap_or_default();
    let counter = |(name, counts): (String, Value)| {
        Some(Counter {
            // It counts its built-in skills too.
            skill: UsedSkill { may_be_command: true, ..UsedSkill::named(&name)? },
            uses: counts["usageCount"].as_u64()?.min(u32::MAX.into()) as usize,
            last_used: counts["lastUsedAt"].as_i64().and_then(|at| Timestamp::from_millisecond(at).ok()),
        })
    };
    state.skill_usage.into_iter().filter_map(counter).collect()
}
