//! Tunes the published model for routing, by adding a low-rank term to each of its matrices.
//!
//! The sum is quantized as the matrix was, so a task costs what it did. `tools/tuning` makes the adapter. With a new
//! one, raise [`crate::Vector::ENCODER`] and fit the router's weights again.

use rayon::prelude::*;
use rten_simd::{Isa, SimdOp};
use safetensors::SafeTensors;

use super::onnx::Weights;

static ADAPTER: &[u8] = include_bytes!("adapter.safetensors");
const RANK: usize = 24;
/// A column's largest weight becomes this. The model uses seven bits, so that sums of products cannot overflow.
const LARGEST_VALUE: f32 = 64.0;
/// So many columns are worked on together. Every matrix has a multiple of it.
const STRIP: usize = 64;

/// None if the weights are not those that the adapter was made for.
pub fn merge(Weights { floats, bytes }: &mut Weights) -> Option<()> {
    let adapter = SafeTensors::deserialize(ADAPTER).ok()?;
    let tensor = |module: &str, side: char| {
        let halves = adapter.tensor(&format!("{module}.{side}")).ok()?.data().as_chunks().0;
        Some(halves.iter().map(|half| widen(u16::from_le_bytes(*half))).collect())
    };
    // Both maps are in order of name, so a matrix and its scales come up together.
    let scales = floats.iter_mut().filter(|(name, _)| name.ends_with(".weight_scale"));
    let matrices: Vec<_> = bytes.iter_mut().zip(scales).filter(|((name, _), _)| name.starts_with("encoder.")).collect();
    matrices.into_par_iter().try_for_each(|((_, values), (name, scales))| {
        let module = name.strip_suffix(".weight_scale")?;
        Sum { values, scales, a: tensor(module, 'a')?, b: tensor(module, 'b')? }.dispatch();
        Some(())
    })
}

/// `values × scales + a · b`, written over `values` and `scales`.
struct Sum<'a> {
    values: &'a mut [u8],
    scales: &'a mut [f32],
    a: Vec<f32>,
    b: Vec<f32>,
}

impl SimdOp for Sum<'_> {
    type Output = ();

    // Only what is inlined here is compiled for the widest instructions. Each weight is summed in a fixed order, and
    // without fused operations, so every processor gets the same model.
    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let (rows, strips) = (self.a.len() / RANK, self.scales.len() / STRIP);
        let (values, b) = (self.values.as_chunks_mut::<STRIP>().0, self.b.as_chunks::<STRIP>().0);
        let mut sums = vec![[0.0_f32; STRIP]; rows];
        for (strip, scales) in self.scales.as_chunks_mut::<STRIP>().0.iter_mut().enumerate() {
            let (old_scales, mut largest) = (*scales, [f32::MIN_POSITIVE; STRIP]);
            let b: [[f32; STRIP]; RANK] = std::array::from_fn(|rank| b[rank * strips + strip]);
            for (row, a) in self.a.as_chunks::<RANK>().0.iter().enumerate() {
                let (mut sum, old) = ([0.0; STRIP], &values[row * strips + strip]);
                for at in 0..STRIP {
                    sum[at] = f32::from(old[at].cast_signed()) * old_scales[at];
                }
                for (a, b) in a.iter().zip(&b) {
                    for at in 0..STRIP {
                        sum[at] += a * b[at];
                    }
                }
                for at in 0..STRIP {
                    largest[at] = if sum[at].abs() > largest[at] { sum[at].abs() } else { largest[at] };
                }
                sums[row] = sum;
            }
            let steps = largest.map(|largest| LARGEST_VALUE / largest);
            for (row, sum) in sums.iter().enumerate() {
                let new = &mut values[row * strips + strip];
                for at in 0..STRIP {
                    new[at] = nearest_byte(sum[at] * steps[at]);
                }
            }
            *scales = largest.map(|largest| largest / LARGEST_VALUE);
        }
    }
}

/// Adding 1.5 × 2²³ leaves the rounded number in the low bits. A cast would check its range, at several times the cost.
#[inline(always)]
fn nearest_byte(value: f32) -> u8 {
    (value + 12_582_912.0).to_bits() as u8
}

/// A finite half-precision float.
fn widen(half: u16) -> f32 {
    const TWO_TO_THE_112: f32 = f32::from_bits((127 + 112) << 23);
    f32::from_bits(u32::from(half & 0x8000) << 16 | u32::from(half & 0x7FFF) << 13) * TWO_TO_THE_112
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_are_widened_and_weights_rounded() {
        assert_eq!([0x3C00, 0xC100, 0x0001, 0].map(widen), [1.0, -2.5, 0.5_f32.powi(24), 0.0]);
        assert_eq!([-64.0, -1.6, 0.4, 2.5, 63.7].map(|it| nearest_byte(it).cast_signed()), [-64, -2, 0, 2, 64]);
    }
}
