//! Plausible answers: the more words a text shares with the state, the better it does.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::provider::tokens;
use crate::{Provider, Script};

const COMMON: &[&str] = &["task", "that", "this", "with", "from", "when", "what", "your", "into", "holds", "skill"];
/// Added to the first option's overlap, since Jev leans that way.
const LEAN: f64 = 0.1;

pub fn reply(provider: Provider, body: &Value, script: &Script) -> Value {
    let state = words(&text(&body["state"]));
    let overlap = |text: &str| words(text).intersection(&state).count();
    let answer = |question: &Value| {
        // Only the quoted part counts, if there is one: the question's own wording says nothing of its subject.
        let instructions = text(&question["instructions"]);
        let shared = overlap(instructions.split('"').nth(1).unwrap_or(&instructions));
        match &question["criteria"] {
            Value::Object(options) if question["type"] == "choice" => choice(provider, options, &overlap, script),
            Value::Array(levels) => score(levels, shared),
            _ => json!({ "type": "noul", "noul": script.fit.unwrap_or([0.02, 0.6, 0.94][shared.min(2)]) }),
        }
    };
    let questions = body["questions"].as_object().into_iter().flatten();
    let answers: Map<_, _> = questions.map(|(id, question)| (id.clone(), answer(question))).collect();
    json!({ "model": provider.model(), "usage": { "input_tokens": tokens(body) }, "answers": answers })
}

fn choice(provider: Provider, options: &Map<String, Value>, overlap: &dyn Fn(&str) -> usize, script: &Script) -> Value {
    let fixed = |key: &String| script.shares.get(key).copied();
    let odds = options.iter().enumerate().map(|(place, (key, description))| {
        let evidence = overlap(&format!("{key} {}", text(description))).min(20) as f64;
        if fixed(key).is_some() { 0.0 } else { (3.0 * (evidence + if place == 0 { LEAN } else { 0.0 })).exp() }
    });
    let odds: Vec<f64> = odds.collect();
    let left_per_odds = (1.0 - options.keys().filter_map(fixed).sum::<f64>()).max(0.0) / odds.iter().sum::<f64>();
    let share = |(key, odds): (_, f64)| (key, fixed(key).unwrap_or((odds * left_per_odds * 100.0).round() / 100.0));
    let shares: Vec<(&String, f64)> = options.keys().zip(odds).map(share).collect();

    let best = shares.iter().max_by(|a, b| a.1.total_cmp(&b.1));
    let count = shares.len() as f64;
    let confidence = match provider {
        Provider::Local => 1.0 + shares.iter().map(|it| it.1 * it.1.max(1e-9).ln()).sum::<f64>() / count.ln(),
        _ => (best.map_or(0.0, |it| it.1) * count - 1.0) / (count - 1.0),
    };
    let probabilities: Map<_, _> = shares.iter().map(|&(key, share)| (key.clone(), json!(share))).collect();
    json!({ "type": "choice", "choice": best.map(|it| it.0), "confidence": confidence, "probabilities": probabilities })
}

/// One shared word earns level 2, and each further word one more.
fn score(levels: &[Value], shared: usize) -> Value {
    let score = if shared == 0 { 0 } else { (shared + 1).min(levels.len() - 1) };
    let probabilities: Map<_, _> =
        (0..levels.len()).map(|level| (level.to_string(), json!(f64::from(level == score)))).collect();
    json!({ "type": "score", "score": score, "confidence": 1.0, "probabilities": probabilities })
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(" "),
        Value::Object(fields) => fields.values().map(text).collect::<Vec<_>>().join(" "),
        _ => String::new(),
    }
}

fn words(text: &str) -> HashSet<String> {
    let text = text.to_lowercase();
    let words = text.split(|character: char| !character.is_alphanumeric());
    let telling = words.filter(|word| word.len() > 3 && !COMMON.contains(word));
    telling.map(|word| word.trim_end_matches('s').to_owned()).collect()
}
