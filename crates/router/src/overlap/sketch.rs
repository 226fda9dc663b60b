//! MinHash: a few bytes from which to tell how much of two texts is the same.

use super::mix;
use crate::words::for_each_word;

const LANES_PER_BAND: usize = 3;
const LANES: usize = Sketch::BANDS * LANES_PER_BAND;
/// Of all their runs of three words, duplicates share at least this part.
const DUPLICATE: f32 = 0.5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sketch([u16; LANES]);

impl Sketch {
    pub(super) const BANDS: usize = 40;

    pub fn of(texts: &[&str]) -> Self {
        let factors: [u32; LANES] = std::array::from_fn(|lane| mix(lane as u64) as u32 | 1);
        let (mut least, mut last_two) = ([u32::MAX; LANES], [0_u64; 2]);
        for text in texts {
            for_each_word(text, |word, _| {
                let word = u64::from(crc32fast::hash(word.as_bytes()));
                let run = mix(mix(last_two[0] << 32 | last_two[1]) ^ word) as u32;
                last_two = [last_two[1], word];
                for (least, factor) in least.iter_mut().zip(&factors) {
                    *least = run.wrapping_mul(*factor).min(*least);
                }
            });
        }
        Self(least.map(|least| least as u16))
    }

    /// How much of the two texts is the same, if that is enough for duplicates.
    pub fn duplicates(&self, other: &Self) -> Option<f32> {
        let same = self.0.iter().zip(&other.0).filter(|(own, other)| own == other).count();
        Some(same as f32 / LANES as f32).filter(|likeness| *likeness >= DUPLICATE)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|lane| lane.to_le_bytes()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let lanes: [[u8; 2]; LANES] = bytes.as_chunks().0.try_into().ok()?;
        Some(Self(lanes.map(u16::from_le_bytes)))
    }

    pub(super) fn band(&self, number: usize) -> u64 {
        let lanes = &self.0[number * LANES_PER_BAND..][..LANES_PER_BAND];
        lanes.iter().fold(0, |key, lane| key << 16 | u64::from(*lane))
    }
}
