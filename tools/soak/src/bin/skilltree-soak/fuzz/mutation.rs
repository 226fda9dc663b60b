//! Small random changes to an input: to its bytes, or to its values if it is JSON.

use fastrand::Rng;
use serde_json::{Value, json};

const LONGEST_INPUT: usize = 8 << 10;
/// What trips up any handling of text.
const AWKWARD: &[&str] = &[
    "", " ", "\n", "\r", "\r\n", "\t", "\0", "\"", "'", "\\", "é", "e\u{301}", "İ", "周", "🌳", "\u{feff}", "\u{85}",
    "\u{a0}", "\u{2028}", "\u{202e}", "\u{1b}",
];

pub fn mutate(seed: &[u8], words: &[&str], rng: &mut Rng) -> Vec<u8> {
    let mut input = seed.to_vec();
    for _ in 0..rng.usize(1..=3) {
        match serde_json::from_slice::<Value>(&input) {
            Ok(mut json) if rng.u8(..8) > 0 => {
                let donor = somewhere(&mut json, rng).clone();
                change_value(somewhere(&mut json, rng), donor, words, rng);
                input = json.to_string().into_bytes();
            }
            _ => change_bytes(&mut input, words, rng),
        }
        input.truncate(LONGEST_INPUT);
    }
    input
}

fn word<'a>(words: &[&'a str], rng: &mut Rng) -> &'a str {
    let from = if rng.u8(..3) == 0 { AWKWARD } else { words };
    from[rng.usize(..from.len())]
}

fn change_bytes(input: &mut Vec<u8>, words: &[&str], rng: &mut Rng) {
    let start = rng.usize(..=input.len());
    let end = input.len().min(start + rng.usize(..12));
    let (replaced, new) = match rng.u8(..10) {
        0 => (start..end, Vec::new()),
        1 => (start..end.min(start + 1), vec![rng.u8(..)]),
        2 => (start..end, input[start..end].repeat(rng.usize(2..60))),
        3 => (start..start, input[rng.usize(..=start)..start].to_vec()),
        4 => (start..end, word(words, rng).into()),
        _ => (start..start, word(words, rng).into()),
    };
    input.splice(replaced, new);
}

fn somewhere<'a>(value: &'a mut Value, rng: &mut Rng) -> &'a mut Value {
    let children = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
    if children == 0 || rng.u8(..8) == 0 {
        return value;
    }
    let place = rng.usize(..children);
    let child = match value.as_object().and_then(|fields| fields.keys().nth(place).cloned()) {
        Some(key) => &mut value[key],
        None => &mut value[place],
    };
    somewhere(child, rng)
}

fn change_value(value: &mut Value, donor: Value, words: &[&str], rng: &mut Rng) {
    match (rng.u8(..6), &mut *value) {
        (0, _) => *value = donor,
        (1, _) => *value = [json!(null), json!([]), json!({}), json!(-1), json!(1e300)][rng.usize(..5)].clone(),
        (2 | 3, Value::String(text)) => {
            let mut bytes = std::mem::take(text).into_bytes();
            change_bytes(&mut bytes, words, rng);
            *text = String::from_utf8_lossy(&bytes).into_owned();
        }
        (2, Value::Array(items)) if !items.is_empty() => drop(items.remove(rng.usize(..items.len()))),
        (_, Value::Array(items)) if !items.is_empty() => items.push(items[rng.usize(..items.len())].clone()),
        (_, Value::Object(fields)) => drop(fields.insert(word(words, rng).to_owned(), donor)),
        _ => *value = word(words, rng).into(),
    }
}
