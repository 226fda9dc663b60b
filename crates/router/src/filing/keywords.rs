//! Scores a skill against every topic by its keywords.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::topics::{TOPICS, is_hint};
use crate::Document;
use crate::disclaimers::without_disclaimers;
use crate::words::for_each_word;

const HINT_WEIGHT: f32 = 0.4;
const PHRASE_WEIGHT: f32 = 1.6;
/// In bytes. A description begins with what the skill is for, and goes on to details and exceptions.
const LEAD: usize = 120;
const BODY_OPENING: usize = 3000;

/// Up to three words by their numbers, which start from 1. A shorter phrase begins with zeros.
type Phrase = [u16; 3];

#[derive(Default)]
struct Keywords {
    numbers: HashMap<String, u16>,
    /// The topics that a phrase speaks for, with its weight in each.
    topics: HashMap<Phrase, Vec<(usize, f32)>>,
}

/// Each topic's score, in the order of [`TOPICS`].
pub fn scores(skill: &Document<'_>) -> Vec<f32> {
    static KEYWORDS: LazyLock<Keywords> = LazyLock::new(Keywords::new);
    let description = without_disclaimers(skill.description);
    let fields = [skill.name, opening(&description, LEAD), &description, opening(skill.body, BODY_OPENING)];
    let mut found = Vec::new();
    for (field, text) in fields.into_iter().enumerate() {
        found.extend(KEYWORDS.find(text).map(|phrase| (phrase, field)));
    }
    // A fixed order of addition keeps ties the same in every process.
    found.sort_unstable();

    let mut scores = vec![0.0; TOPICS.len()];
    for occurrences in found.chunk_by(|a, b| a.0 == b.0) {
        let mut counts = [0.0_f32; 4];
        occurrences.iter().for_each(|&(_, field)| counts[field] += 1.0);
        let [name, lead, description, body] = counts;
        let presence =
            3.0 * name.min(1.0) + lead.min(1.0) + 2.0 * description / (description + 1.0) + body / (body + 3.0);
        for &(topic, weight) in &KEYWORDS.topics[&occurrences[0].0] {
            scores[topic] += weight * presence;
        }
    }
    scores
}

impl Keywords {
    fn new() -> Self {
        let mut keywords = Self::default();
        for (number, topic) in TOPICS.iter().enumerate() {
            topic.keywords.iter().for_each(|keyword| keywords.add(keyword, number));
        }
        keywords
    }

    fn add(&mut self, keyword: &str, topic: usize) {
        let mut phrase = Phrase::default();
        for_each_word(keyword, |word, _| {
            let next = self.numbers.len() as u16 + 1;
            phrase = [phrase[1], phrase[2], *self.numbers.entry(singular(word).to_owned()).or_insert(next)];
        });
        let weight = match phrase {
            _ if is_hint(keyword) => HINT_WEIGHT,
            [0, 0, _] => 1.0,
            _ => PHRASE_WEIGHT,
        };
        self.topics.entry(phrase).or_default().push((topic, weight));
    }

    /// The keywords in a text, except those inside a longer one: a "performance review" is not about performance.
    fn find(&self, text: &str) -> impl Iterator<Item = Phrase> {
        let mut found: Vec<(usize, Phrase)> = Vec::new();
        let mut recent = Phrase::default();
        let mut words_read = 0;
        for_each_word(text, |word, _| {
            words_read += 1;
            recent = self.numbers.get(singular(word)).map_or([0; 3], |&number| [recent[1], recent[2], number]);
            let [_, previous, last] = recent;
            let endings = [recent, [0, previous, last], [0, 0, last]];
            if last != 0
                && let Some(phrase) = endings.into_iter().find(|phrase| self.topics.contains_key(phrase))
            {
                let start = words_read - phrase.iter().filter(|&&number| number != 0).count();
                found.truncate(found.partition_point(|&(earlier, _)| earlier < start));
                found.push((start, phrase));
            }
        });
        found.into_iter().map(|(_, phrase)| phrase)
    }
}

/// Stemming would go too far: it makes one word of "access" and "accessibility".
fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|rest| rest.len() > 2 && !rest.ends_with('s')).unwrap_or(word)
}

fn opening(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
