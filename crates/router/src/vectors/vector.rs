//! A text's meaning as a direction, at one byte a dimension.

const DIMENSIONS: usize = 384;

#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    values: [i8; DIMENSIONS],
    /// Makes `values` one long.
    scale: f32,
}

impl Vector {
    pub const BYTES: usize = DIMENSIONS + size_of::<f32>();

    /// The cosine: 1 for the same meaning, and about 0 for unrelated texts.
    pub fn similarity(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values) as f32 * self.scale * other.scale
    }

    pub fn to_bytes(&self) -> [u8; Self::BYTES] {
        let mut bytes = [0; Self::BYTES];
        bytes[..DIMENSIONS].copy_from_slice(&self.values.map(i8::cast_unsigned));
        bytes[DIMENSIONS..].copy_from_slice(&self.scale.to_le_bytes());
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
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

    pub(crate) fn centre<'a>(vectors: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::mean(vectors.into_iter().map(|vector| (vector.values.map(f32::from), vector.scale)))
    }
}

/// Cannot overflow. Runs of 32, and wrapping in builds that check for overflow, let the compiler use SIMD well.
fn dot(a: &[i8; DIMENSIONS], b: &[i8; DIMENSIONS]) -> i32 {
    let run = |(a, b): (&[i8; 32], &[i8; 32])| {
        (0..32).map(|at| i32::from(a[at]).wrapping_mul(i32::from(b[at]))).fold(0, i32::wrapping_add)
    };
    a.as_chunks().0.iter().zip(b.as_chunks().0).map(run).fold(0, i32::wrapping_add)
}
