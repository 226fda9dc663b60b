//! BM25F: how much a term says about a skill.
//!
//! Lengths are compared with those of a typical published skill, not with the library's own averages. A term's
//! impact then depends on its skill alone, so it is computed once and no edit elsewhere makes it stale.

/// One value for each of name, description, notes and body.
pub type PerField<T> = [T; 4];

struct Field {
    weight: f32,
    /// BM25's `b`: how far length counts against a field.
    length_penalty: f32,
    typical_length: f32,
    /// Shorter fields count as this long, or one stray word in a brief body would weigh like its description.
    least_length: f32,
}

const SUMMARY: Field = Field { weight: 8.0, length_penalty: 0.5, typical_length: 40.0, least_length: 0.0 };
const FIELDS: PerField<Field> = [
    Field { weight: 8.0, length_penalty: 0.3, typical_length: 3.0, least_length: 0.0 },
    SUMMARY,
    SUMMARY,
    Field { weight: 1.0, length_penalty: 0.9, typical_length: 1000.0, least_length: 300.0 },
];

/// BM25's `k1` for words: the weighted count at which a term has half of its greatest impact.
pub const WORD_SATURATION: f32 = 8.0;
/// A pair seldom occurs by chance, so its first occurrence says more.
pub const PAIR_SATURATION: f32 = 5.0;

/// What one occurrence counts for in each field of a skill with these lengths, in stems.
pub fn occurrence_weights(lengths: PerField<u32>) -> PerField<f32> {
    std::array::from_fn(|at| {
        let Field { weight, length_penalty, typical_length, least_length } = FIELDS[at];
        let length = (lengths[at] as f32).max(least_length);
        weight / (1.0 - length_penalty + length_penalty * length / typical_length)
    })
}

/// From 0 to 1, with diminishing returns.
pub fn impact(weighted_count: f32, saturation: f32) -> f32 {
    weighted_count / (weighted_count + saturation)
}

/// The impact that an indexed word would have had with another saturation.
pub fn resaturate(impact: f32, saturation: f32) -> f32 {
    impact / (impact + (1.0 - impact) * (saturation / WORD_SATURATION))
}
