//! Places a skill in a built-in branch. A placement depends on that skill alone, never on the rest of the library.

mod keywords;
mod topics;

use std::sync::LazyLock;

use skilltree_model::Placement;

use crate::language::{self, Language};
use crate::{Document, Model, ModelError, Vector, Vectors};
use topics::{TOPICS, Topic};

/// Keywords alone decide when a topic scores this much, and leads by this much.
const SURE_SCORE: f32 = 2.5;
const SURE_LEAD: f32 = 1.0;
/// The most that keywords add to a similarity, and the score at which they add half of that.
const KEYWORD_WEIGHT: f32 = 0.55;
const KEYWORD_SATURATION: f32 = 6.0;
/// Everyday skills have little jargon for keywords to find, so their branches win a near tie.
const EVERYDAY_CATEGORY: &str = "life";
const EVERYDAY_BONUS: f32 = 0.03;

/// A provisional place, if the skill's keywords leave little doubt. `within` restricts it to a built-in category.
pub fn file_by_words(skill: &Document<'_>, within: Option<&str>) -> Option<Placement> {
    match ranked(keywords::scores(skill), within)[..] {
        [(topic, best), (_, second), ..] if best >= SURE_SCORE && best - second >= SURE_LEAD => Some(topic.placement()),
        _ => None,
    }
}

/// What [`embed_topics`] gives. Embedding them takes most of a second, which every import would otherwise spend.
static PROTOTYPES: &[u8] = include_bytes!("topics.vectors");
/// In the order of the topics.
static TOPIC_VECTORS: LazyLock<Vec<TopicVectors>> = LazyLock::new(|| {
    let mut vectors = PROTOTYPES.chunks(Vector::BYTES).filter_map(Vector::from_bytes);
    let topic = |topic: &Topic| {
        let prototypes: Vec<Vector> = vectors.by_ref().take(topic.prototypes.len()).collect();
        let bonus = if topic.category == EVERYDAY_CATEGORY { EVERYDAY_BONUS } else { 0.0 };
        TopicVectors { centre: Vector::centre(&prototypes), prototypes, bonus }
    };
    TOPICS.iter().map(topic).collect()
});

struct TopicVectors {
    prototypes: Vec<Vector>,
    centre: Vector,
    bonus: f32,
}

/// The vectors of every topic's prototypes, each as bytes. A test compares them with those that are compiled in.
pub fn embed_topics(model: &Model) -> Result<Vec<Vec<u8>>, ModelError> {
    let phrases: Vec<&str> = TOPICS.iter().flat_map(|topic| &topic.prototypes).map(String::as_str).collect();
    Ok(model.embed_phrases(&phrases)?.iter().map(|vector| vector.to_bytes().into()).collect())
}

/// The best place for a skill whose summary is embedded. `within` restricts it to a built-in category.
///
/// A skill in a language that the model cannot read is placed by its keywords, or not at all.
pub fn file_by_meaning(skill: &Document<'_>, vectors: &Vectors, within: Option<&str>) -> Option<Placement> {
    let summary = vectors.summary(skill.key)?;
    if !language::is_readable(Language::of(&[skill.name, skill.description].join(" "))) {
        return file_by_words(skill, within);
    }
    let scores = TOPIC_VECTORS.iter().zip(keywords::scores(skill)).map(|(topic, keywords)| {
        topic.similarity(summary) + topic.bonus + KEYWORD_WEIGHT * keywords / (keywords + KEYWORD_SATURATION)
    });
    ranked(scores, within).first().map(|(topic, _)| topic.placement())
}

impl TopicVectors {
    fn similarity(&self, skill: &Vector) -> f32 {
        let closest = self.prototypes.iter().map(|prototype| prototype.similarity(skill)).fold(-1.0, f32::max);
        closest.midpoint(self.centre.similarity(skill))
    }
}

/// The allowed topics with their scores, best first.
fn ranked(scores: impl IntoIterator<Item = f32>, within: Option<&str>) -> Vec<(&'static Topic, f32)> {
    let is_allowed = |topic: &Topic| within.is_none_or(|category| category == topic.category);
    let mut ranked: Vec<_> = TOPICS.iter().zip(scores).filter(|(topic, _)| is_allowed(topic)).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}
