//! Near-copies of a skill share one probability, so that they are not each other's rivals.

use std::cell::OnceCell;

use crate::pairs::{Code, LeadingStems};
use crate::pool::Scored;

/// A task that puts two skills further apart than this, in logits, has told them apart.
const GREATEST_GAP: f32 = 4.0;
/// Between skills from one template, a smaller gap comes from how their names sound, and not from the task.
const CHANCE_GAP: f32 = 2.0;
/// Of the shorter description's stems, and of the shorter body's word pairs, a copy has this part.
const SHARED: f32 = 0.7;
/// The same for the longer body.
const SHARED_OF_LONGER: f32 = 0.4;
/// A word of its name that a skill uses this often is its subject, and no label such as "team" or "v2".
const SUBJECT_MENTIONS: usize = 5;

/// Which of several copies is chosen: the greatest, by these fields in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precedence {
    /// How deep its project's folder lies; 0 for a global skill.
    pub project_depth: usize,
    /// Whether the owner has given it routing notes or an example task.
    pub is_taught: bool,
    /// When it was last revised, in any unit.
    pub revised_at: i64,
}

/// Leaves the chosen one of each set of copies, with the best score among them. The skills come best first.
///
/// Skills from one template are no copies, but they tie if the task's stems do not tell them apart.
///
/// Also returns each copy that was set aside, with the key that stands for it.
pub fn merge<P: Ord>(
    shortlist: Vec<(Scored, LeadingStems<'_>)>,
    task: &[Code],
    precedence: impl Fn(u64) -> P,
) -> (Vec<Scored>, Vec<(u64, u64)>) {
    let mut sets: Vec<(Text<'_>, Vec<Scored>)> = Vec::new();
    for (skill, stems) in &shortlist {
        let text = Text::new(stems);
        match sets.iter_mut().find(|(first, set)| set[0].score - skill.score <= GREATEST_GAP && first.copies(&text)) {
            Some((_, set)) => set.push(*skill),
            None => {
                let ties = |first: &Text<'_>| !first.is_told_from(&text, task) && first.shares_text(&text);
                let twin = sets.iter().find(|(first, set)| set[0].score - skill.score <= CHANCE_GAP && ties(first));
                let score = twin.map_or(skill.score, |(_, set)| set[0].score);
                sets.push((text, vec![Scored { score, ..*skill }]));
            }
        }
    }
    let (mut skills, mut set_aside) = (Vec::new(), Vec::new());
    for (_, mut set) in sets {
        let score = set[0].score;
        set.sort_by_cached_key(|skill| std::cmp::Reverse(precedence(skill.key)));
        skills.push(Scored { score, ..set[0] });
        set_aside.extend(set[1..].iter().map(|copy| (copy.key, set[0].key)));
    }
    skills.sort_by(|a, b| b.score.total_cmp(&a.score));
    (skills, set_aside)
}

struct Text<'a> {
    name: &'a [Code],
    /// Sorted and distinct.
    description: Vec<Code>,
    body: &'a [Code],
    /// The body's, sorted and distinct. Most skills are told apart without them.
    word_pairs: OnceCell<Vec<u32>>,
}

impl<'a> Text<'a> {
    fn new(stems: &'a LeadingStems<'_>) -> Self {
        let [name, description, _, body] = stems.fields();
        Self { name, description: distinct(description.iter().copied()), body, word_pairs: OnceCell::new() }
    }

    fn word_pairs(&self) -> &[u32] {
        let as_number = |&[[a, b], [c, d]]: &[Code; 2]| u32::from_le_bytes([a, b, c, d]);
        self.word_pairs.get_or_init(|| distinct(self.body.array_windows().map(as_number)))
    }

    fn copies(&self, other: &Self) -> bool {
        self.shares_text(other) && self.has_same_subject(other)
    }

    /// Whether the task has a stem that is in the name or description of only one of the two.
    fn is_told_from(&self, other: &Self, task: &[Code]) -> bool {
        let has = |text: &Self, stem| text.name.contains(stem) || text.description.binary_search(stem).is_ok();
        task.iter().any(|stem| has(self, stem) != has(other, stem))
    }

    fn shares_text(&self, other: &Self) -> bool {
        let has_same_body = || {
            let [of_shorter, of_longer] = shared(self.word_pairs(), other.word_pairs());
            of_shorter >= SHARED && of_longer >= SHARED_OF_LONGER
        };
        !self.description.is_empty() && shared(&self.description, &other.description)[0] >= SHARED && has_same_body()
    }

    /// Skills from one template, such as one for each payment provider, differ in little but the word in their names.
    fn has_same_subject(&self, other: &Self) -> bool {
        let mentions = [self.mentions_of_own_word(other), other.mentions_of_own_word(self)];
        mentions.contains(&0) && mentions.iter().all(|count| *count < SUBJECT_MENTIONS)
    }

    /// How often it uses a word of its name and description that the other hardly has.
    fn mentions_of_own_word(&self, other: &Self) -> usize {
        let count =
            |text: &Self, stem: &Code| text.description.iter().chain(text.body).filter(|it| *it == stem).count();
        let own = self.name.iter().filter(|stem| self.description.contains(stem) && !other.name.contains(stem));
        own.filter(|stem| count(self, stem) > 2 * count(other, stem)).map(|stem| count(self, stem)).max().unwrap_or(0)
    }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// The part of the shorter and of the longer that both have. Both are sorted. All of nothing is shared.
fn shared<T: Ord>(a: &[T], b: &[T]) -> [f32; 2] {
    let (mut in_a, mut in_b, mut count) = (0, 0, 0.0);
    while let Some(order) = a.get(in_a).zip(b.get(in_b)).map(|(x, y)| x.cmp(y)) {
        count += f32::from(order.is_eq());
        in_a += usize::from(order.is_le());
        in_b += usize::from(order.is_ge());
    }
    [a.len().min(b.len()), a.len().max(b.len())].map(|length| if length == 0 { 1.0 } else { count / length as f32 })
}
