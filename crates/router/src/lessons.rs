//! Weak evidence from use: an agent chose a skill for a task that the router was unsure of, and reported success.

use std::ops::Range;

use skilltree_model::Route;

use crate::{Example, Ranking, Task};

/// The most that lessons multiply a skill's odds by, however many there are.
const GREATEST_FACTOR: f64 = 6.0;
/// A lesson only helps a skill that is a contender already, so it may reach further than an example task.
const RELATED: Range<f32> = 0.38..0.64;

impl Ranking {
    /// Whether the best skill is short of a match. Only then do lessons count.
    pub fn is_unsure(&self) -> bool {
        self.skills.first().is_some_and(|(_, probability)| *probability < Route::GATE)
    }

    /// Favours the contenders that served tasks like this one. True if the best skill is then one of them.
    pub fn learn_from(&mut self, lessons: &[Example], task: &Task) -> bool {
        let factor = |key: u64| {
            let own = lessons.iter().filter(|lesson| lesson.key == key);
            GREATEST_FACTOR
                .powf(own.map(|lesson| task.likeness_within(RELATED, &lesson.task)).fold(0.0, f32::max).into())
        };
        if !self.is_unsure() || self.skills.iter().all(|(key, _)| factor(*key) <= 1.0) {
            return false;
        }
        let leader = self.skills[0].0;
        self.skills.iter_mut().for_each(|(key, probability)| *probability *= factor(*key));
        let total = self.none_fits + self.skills.iter().map(|(_, probability)| probability).sum::<f64>();
        self.skills.iter_mut().for_each(|(_, probability)| *probability /= total);
        self.none_fits /= total;
        self.skills.sort_by(|a, b| b.1.total_cmp(&a.1));
        if self.skills[0].0 != leader {
            (self.words, self.followed_example) = (Vec::new(), false);
        }
        factor(self.skills[0].0) > 1.0
    }
}
