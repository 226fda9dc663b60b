//! The model's six BERT layers, which give each token of a text a vector.
//!
//! They are written out because loading them as a graph took longer than running them. The weights are pinned by their
//! hash, so every size is known, and the arithmetic is that of the published graph.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmResult};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::dense::{Dense, Scratch};
use super::prepared::Prepared;
use crate::Vector;

const WIDTH: usize = Vector::DIMENSIONS;
const LAYERS: usize = 6;
const HEADS: usize = 12;
const HEAD_WIDTH: usize = WIDTH / HEADS;
/// In the tables, this byte stands for zero.
const TABLE_ZERO: f32 = 128.0;
const NORM_EPSILON: f32 = 1e-12;

thread_local! {
    // As for the dense layers, but in floats.
    static GEMM: GemmExecutor = GemmExecutor::default();
}

pub struct Network {
    words: Table,
    positions: Table,
    token_types: Table,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Dense,
    key: Dense,
    value: Dense,
    attention_output: Dense,
    attention_norm: Norm,
    widening: Dense,
    narrowing: Dense,
    output_norm: Norm,
}

struct Table {
    rows: &'static [[u8; WIDTH]],
    scale: f32,
}

struct Norm {
    weight: &'static [f32],
    bias: &'static [f32],
}

impl Network {
    pub fn new(prepared: &Prepared) -> Option<Self> {
        let table = |name: &str| {
            let rows = prepared.tensor(&format!("embeddings.{name}_embeddings.weight_quantized"))?.as_chunks().0;
            Some(Table {
                rows,
                scale: *prepared.tensor(&format!("embeddings.{name}_embeddings.weight_scale"))?.first()?,
            })
        };
        let norm = |module: &str| {
            let part = |name| prepared.tensor(&format!("{module}.LayerNorm.{name}"));
            Some(Norm { weight: part("weight")?, bias: part("bias")? })
        };
        let layer = |number: usize| {
            let dense = |name: &str| Dense::new(prepared, &format!("encoder.layer.{number}.{name}"));
            Some(Layer {
                query: dense("attention.self.query")?,
                key: dense("attention.self.key")?,
                value: dense("attention.self.value")?,
                attention_output: dense("attention.output.dense")?,
                attention_norm: norm(&format!("encoder.layer.{number}.attention.output"))?,
                widening: dense("intermediate.dense")?,
                narrowing: dense("output.dense")?,
                output_norm: norm(&format!("encoder.layer.{number}.output"))?,
            })
        };
        Some(Self {
            words: table("word")?,
            positions: table("position")?,
            token_types: table("token_type")?,
            norm: norm("embeddings")?,
            layers: (0..LAYERS).map(layer).collect::<Option<_>>()?,
        })
    }

    /// Makes later runs faster, for 11 MB of this process's own memory. Other threads may go on running meanwhile.
    pub fn pack(&self) {
        for Layer { query, key, value, attention_output, widening, narrowing, .. } in &self.layers {
            [query, key, value, attention_output, widening, narrowing].into_iter().for_each(Dense::pack);
        }
    }

    pub fn run(&self, tokens: &[i32]) -> GemmResult<Vec<[f32; WIDTH]>> {
        let input = |(position, &token): (usize, &i32)| {
            let rows = [self.words.row(token as usize), self.token_types.row(0), self.positions.row(position)];
            std::array::from_fn(|at| rows[0][at] + rows[1][at] + rows[2][at])
        };
        let mut hidden: Vec<[f32; WIDTH]> = tokens.iter().enumerate().map(input).collect();
        self.norm.apply(&mut hidden);

        let mut scratch = Scratch::default();
        let [mut queries, mut keys, mut values, mut attended, mut wide, mut change] = Default::default();
        for layer in &self.layers {
            let input = scratch.quantize(hidden.as_flattened(), tokens.len())?;
            layer.query.apply(&input, &mut scratch, &mut queries)?;
            layer.key.apply(&input, &mut scratch, &mut keys)?;
            layer.value.apply(&input, &mut scratch, &mut values)?;
            GEMM.with(|gemm| attend(gemm, [&queries, &keys, &values], &mut attended))?;
            layer.attention_output.apply(&scratch.quantize(&attended, tokens.len())?, &mut scratch, &mut change)?;
            layer.attention_norm.apply_to_sum(&mut hidden, &change);

            layer.widening.apply(&scratch.quantize(hidden.as_flattened(), tokens.len())?, &mut scratch, &mut wide)?;
            Gelu {}.map_mut(&mut wide);
            layer.narrowing.apply(&scratch.quantize(&wide, tokens.len())?, &mut scratch, &mut change)?;
            layer.output_norm.apply_to_sum(&mut hidden, &change);
        }
        Ok(hidden)
    }
}

/// In each head, every token gets a mean of the values, weighted by how well their keys match its query.
fn attend(gemm: &GemmExecutor, inputs: [&[f32]; 3], attended: &mut Vec<f32>) -> GemmResult {
    let tokens = inputs[0].len() / WIDTH;
    let (mut weights, mut means) = (vec![0.0; tokens * tokens], vec![0.0; tokens * HEAD_WIDTH]);
    attended.resize(tokens * WIDTH, 0.0);
    for start in (0..WIDTH).step_by(HEAD_WIDTH) {
        let inputs = inputs.map(|input| Matrix::from_data([tokens, WIDTH], input));
        let [queries, keys, values] = inputs.map(|input| input.slice((.., start..start + HEAD_WIDTH)));
        let scaled = GemmOptions { alpha: (HEAD_WIDTH as f32).sqrt().recip(), ..GemmOptions::default() };
        gemm.gemm(&mut weights, GemmInputA::Unpacked(queries), GemmInputB::Unpacked(keys.transposed()), scaled)?;
        for row in weights.chunks_exact_mut(tokens) {
            Softmax::new_mut(row).dispatch();
        }
        let weights = GemmInputA::Unpacked(Matrix::from_data([tokens, tokens], weights.as_slice()));
        gemm.gemm(&mut means, weights, GemmInputB::Unpacked(values), GemmOptions::default())?;
        for (row, mean) in attended.chunks_exact_mut(WIDTH).zip(means.chunks_exact(HEAD_WIDTH)) {
            row[start..start + HEAD_WIDTH].copy_from_slice(mean);
        }
    }
    Ok(())
}

impl Table {
    fn row(&self, number: usize) -> [f32; WIDTH] {
        self.rows[number].map(|byte| (f32::from(byte) - TABLE_ZERO) * self.scale)
    }
}

impl Norm {
    fn apply_to_sum(&self, hidden: &mut [[f32; WIDTH]], change: &[f32]) {
        hidden.as_flattened_mut().iter_mut().zip(change).for_each(|(value, change)| *value += change);
        self.apply(hidden);
    }

    fn apply(&self, hidden: &mut [[f32; WIDTH]]) {
        for row in hidden {
            let mean = Sum::new(row).dispatch() / WIDTH as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / WIDTH as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + NORM_EPSILON).sqrt().recip(),
                element_scale: Some(self.weight),
                bias: 0.0,
                element_bias: Some(self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}
