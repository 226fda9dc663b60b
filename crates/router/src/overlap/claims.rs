//! What each skill says that it is for, as stems that weigh more the rarer they are.
//!
//! Siblings that differ only in a product's name thus stay apart, as they do for the router.

use foldhash::HashMap;

use super::mix;
use crate::Task;

/// Weights are reckoned as if there were this many more skills, so that in a library of two a shared word still counts.
const IMAGINED_SKILLS: f32 = 20.0;

/// For each skill, its stems' numbers in order, with weights whose squares add up to one.
pub struct Claims(Vec<Vec<(u32, f32)>>);

impl Claims {
    pub const ROUNDS: usize = 24;

    pub fn of<'a>(claims: impl Iterator<Item = [&'a str; 3]>) -> Self {
        let mut numbers: HashMap<String, u32> = HashMap::default();
        let mut number = |stem| {
            let next = numbers.len() as u32;
            (*numbers.entry(stem).or_insert(next), 0.0)
        };
        let stems = |claim: [&str; 3]| Task::new(&claim.join(" "), None).stems.into_iter().map(&mut number).collect();
        let mut claims: Vec<Vec<(u32, f32)>> = claims.map(stems).collect();

        let mut matches = vec![0.0_f32; numbers.len()];
        claims.iter().flatten().for_each(|(stem, _)| matches[*stem as usize] += 1.0);
        let skills = claims.len() as f32 + IMAGINED_SKILLS;
        for claim in &mut claims {
            claim.sort_unstable_by_key(|(stem, _)| *stem);
            let rarity = |stem: u32| (skills / matches[stem as usize]).ln();
            let length = claim.iter().map(|(stem, _)| rarity(*stem).powi(2)).sum::<f32>().sqrt();
            claim.iter_mut().for_each(|(stem, weight)| *weight = rarity(*stem) / length);
        }
        Self(claims)
    }

    /// The cosine.
    pub fn likeness(&self, a: usize, b: usize) -> f32 {
        let mut others = self.0[b].iter().peekable();
        let product = |(stem, weight): &(u32, f32)| {
            while others.next_if(|(other, _)| other < stem).is_some() {}
            others.peek().filter(|(other, _)| other == stem).map(|(_, other)| weight * other)
        };
        self.0[a].iter().filter_map(product).sum()
    }

    /// Two of its stems, drawn by weight. Every skill draws with the same luck, so alike ones draw the same.
    pub fn key(&self, skill: usize, round: usize) -> u64 {
        let draw = |draw: u64| {
            let luck = |(stem, weight): &(u32, f32)| {
                ((mix(u64::from(*stem) << 8 | draw) >> 32) as f32 / weight.powi(2), *stem)
            };
            self.0[skill].iter().map(luck).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, stem)| u64::from(stem))
        };
        draw(2 * round as u64) << 32 | draw(2 * round as u64 + 1)
    }
}
