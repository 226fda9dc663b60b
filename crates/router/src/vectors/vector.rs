//! A text's meaning as a direction, at one byte a dimension.

use rten_simd::{Isa, SimdOp};

const DIMENSIONS: usize = 384;

#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    values: [i8; DIMENSIONS],
    /// Makes `values` one long.
    scale: f32,
}

impl Vector {
    /// Raised with every change to the model or its adapter. Vectors of two encoders must never be compared.
    pub(crate) const ENCODER: u8 = 3;
    pub(crate) const DIMENSIONS: usize = DIMENSIONS;
    pub(crate) const BYTES: usize = DIMENSIONS + size_of::<f32>();
    pub(super) const NOWHERE: Self = Self { values: [0; DIMENSIONS], scale: 0.0 };

    /// The cosine: 1 for the same meaning, and about 0 for unrelated texts.
    #[inline(always)]
    pub fn similarity(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values) as f32 * self.scale * other.scale
    }

    /// [`Self::similarity`] to each of many, with the widest instructions that this processor has.
    pub(crate) fn similarities(&self, others: &[Option<&Self>]) -> Vec<Option<f32>> {
        Similarities(self, others).dispatch()
    }

    pub(crate) fn to_bytes(&self) -> [u8; Self::BYTES] {
        let mut bytes = [0; Self::BYTES];
        bytes[..DIMENSIONS].copy_from_slice(&self.values.map(i8::cast_unsigned));
        bytes[DIMENSIONS..].copy_from_slice(&self.scale.to_le_bytes());
        bytes
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (values, scale) = bytes.split_first_chunk::<DIMENSIONS>()?;
        Some(Self { values: values.map(u8::cast_signed), scale: f32::from_le_bytes(scale.try_into().ok()?) })
    }

    /// The direction of the points' weighted mean.
    pub(crate) fn mean(points: impl Iterator<Item = ([f32; DIMENSIONS], f32)>) -> Self {
        let sum = points
            .fold([0.0; DIMENSIONS], |sum, (point, weight)| std::array::from_fn(|at| sum[at] + weight * point[at]));
        let greatest = sum.iter().fold(f32::MIN_POSITIVE, |greatest, value| value.abs().max(greatest));
        let values = sum.map(|value| (value / greatest * 127.0).round() as i8);
        Self { values, scale: (dot(&values, &values).max(1) as f32).sqrt().recip() }
    }

    pub(crate) fn along(&self, direction: &[f32]) -> f32 {
        self.values.iter().zip(direction).map(|(value, weight)| f32::from(*value) * weight).sum::<f32>() * self.scale
    }

    pub(crate) fn length_of_sum<'a>(vectors: impl Iterator<Item = &'a Self>) -> f32 {
        let mut sum = [0.0; DIMENSIONS];
        for vector in vectors {
            sum.iter_mut().zip(&vector.values).for_each(|(sum, value)| *sum += f32::from(*value) * vector.scale);
        }
        sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE)
    }

    pub(crate) fn centre<'a>(vectors: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::mean(vectors.into_iter().map(|vector| (vector.values.map(f32::from), vector.scale)))
    }
}

struct Similarities<'a>(&'a Vector, &'a [Option<&'a Vector>]);

impl SimdOp for Similarities<'_> {
    type Output = Vec<Option<f32>>;

    // Only what is inlined here is compiled for those instructions, hence the plain loops.
    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> Self::Output {
        let mut similarities = vec![None; self.1.len()];
        for (similarity, other) in similarities.iter_mut().zip(self.1) {
            if let Some(other) = other {
                *similarity = Some(other.similarity(self.0));
            }
        }
        similarities
    }
}

/// Cannot overflow. Wrapping lets the compiler use SIMD in builds that check for overflow too.
#[inline(always)]
fn dot(a: &[i8; DIMENSIONS], b: &[i8; DIMENSIONS]) -> i32 {
    let mut sum = 0_i32;
    for at in 0..DIMENSIONS {
        sum = sum.wrapping_add(i32::from(a[at]).wrapping_mul(i32::from(b[at])));
    }
    sum
}
