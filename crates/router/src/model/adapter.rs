//! Tunes the published model for routing, by adding a low-rank term to each of its matrices.
//!
//! The sum is quantized as the matrix was, so a task costs what it did. `tools/tuning` makes the adapter. With a new
//! one, raise [`crate::Vector::ENCODER`] and fit the router's weights again.

use std::collections::HashMap;

use rayon::prelude::*;
use rten_simd::{Isa, SimdOp};
use serde::Deserialize;

use super::onnx;

static ADAPTER: &[u8] = include_bytes!("adapter.safetensors");
const RANK: usize = 24;
/// A column's largest weight becomes this. The model uses seven bits, so that sums of products cannot overflow.
const LARGEST_VALUE: f32 = 64.0;
/// So many columns are worked on together. Every matrix has a multiple of it.
const STRIP: usize = 64;

#[derive(Deserialize)]
struct Tensor {
    data_offsets: [usize; 2],
}

/// Changes the model's bytes in place. None if they are not the model that the adapter was made for.
pub fn merge(model: &mut [u8]) -> Option<()> {
    let (length, rest) = ADAPTER.split_first_chunk()?;
    let (header, data) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)?;
    let tensors: HashMap<&str, Tensor> = serde_json::from_slice(header).ok()?;
    let tensor = |module: &str, side: char| {
        let [start, end] = tensors.get(&*format!("{module}.{side}"))?.data_offsets;
        Some(data.get(start..end)?.as_chunks().0.iter().map(|half| widen(u16::from_le_bytes(*half))).collect())
    };

    let matrices = onnx::matrices(model).filter(|matrices| 2 * matrices.len() == tensors.len())?;
    let places: Vec<_> = matrices.iter().flat_map(|it| [it.values.clone(), it.scales.clone()]).collect();
    let mut parts = model.get_disjoint_mut(<[_; 72]>::try_from(places).ok()?).ok()?;
    parts.as_chunks_mut().0.par_iter_mut().zip(&matrices).try_for_each(|([values, scales], matrix)| {
        let (a, b) = (tensor(&matrix.module, 'a')?, tensor(&matrix.module, 'b')?);
        Sum { values, scales: scales.as_chunks_mut().0, a, b }.dispatch();
        Some(())
    })
}

/// `values × scales + a · b`, written over `values` and `scales`.
struct Sum<'a> {
    values: &'a mut [u8],
    scales: &'a mut [[u8; 4]],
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
            let (old_scales, mut largest) = (scales.map(f32::from_le_bytes), [f32::MIN_POSITIVE; STRIP]);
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
            *scales = largest.map(|largest| (largest / LARGEST_VALUE).to_le_bytes());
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
