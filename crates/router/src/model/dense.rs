//! A dense layer, which multiplies in eight bits: its weights are stored so, and its input is quantized for each text.

use std::sync::OnceLock;

use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmResult, GemmUninitOptions, PackedAMatrix, PackedBMatrix, QuantParams,
};
use rten_simd::{Isa, SimdOp};
use rten_tensor::Matrix;
use rten_vecmath::{MinMax, Quantize};

use super::prepared::Prepared;

thread_local! {
    // Making one asks the processor what it can do, which is slow in a virtual machine.
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::default();
}

pub struct Dense {
    /// A row for each input, and a column for each output.
    weights: Matrix<'static, i8>,
    packed_weights: OnceLock<PackedBMatrix<i8>>,
    scales: &'static [f32],
    bias: &'static [f32],
}

pub struct Quantized {
    values: PackedAMatrix<u8>,
    rows: usize,
    scale: f32,
}

/// Memory that one run uses again and again. Only the vectors' capacity is used.
#[derive(Default)]
pub struct Scratch {
    bytes: Vec<u8>,
    products: Vec<i32>,
}

impl Scratch {
    /// Spreads the range of all the values, with zero in it, over the range of a byte.
    pub fn quantize(&mut self, values: &[f32], rows: usize) -> GemmResult<Quantized> {
        let (least, most) = MinMax::new(values).dispatch();
        let (least, most) = (least.min(0.0), most.max(0.0));
        let scale = (most - least) / f32::from(u8::MAX);
        let zero = (-least / scale).round_ties_even() as u8;
        self.bytes.reserve(values.len());
        let room = &mut self.bytes.spare_capacity_mut()[..values.len()];
        let bytes: &[u8] = Quantize::new(values, room, scale.recip(), zero).dispatch();
        let matrix = Matrix::from_data([rows, values.len() / rows], bytes);
        let values =
            GEMM.with(|gemm| gemm.prepack_a_quantized(matrix, QuantParams { zero_point: &vec![zero; rows] }))?;
        Ok(Quantized { values, rows, scale })
    }
}

impl Dense {
    pub fn new(prepared: &Prepared, module: &str) -> Option<Self> {
        let weights: &[i8] = prepared.tensor(&format!("{module}.weight_quantized"))?;
        let bias: &[f32] = prepared.tensor(&format!("{module}.bias"))?;
        Some(Self {
            weights: Matrix::try_from_data([weights.len() / bias.len(), bias.len()], weights).ok()?,
            packed_weights: OnceLock::new(),
            scales: prepared.tensor(&format!("{module}.weight_scale"))?,
            bias,
        })
    }

    /// Does once what each multiplication would otherwise do first. The products stay the same.
    pub fn pack(&self) {
        self.packed_weights.get_or_init(|| GEMM.with(|gemm| gemm.prepack_b(self.weights)));
    }

    pub fn apply(&self, input: &Quantized, scratch: &mut Scratch, output: &mut Vec<f32>) -> GemmResult {
        let length = input.rows * self.bias.len();
        let weights = self.packed_weights.get().map_or(GemmInputB::Unpacked(self.weights), GemmInputB::Packed);
        scratch.products.reserve(length);
        let room = &mut scratch.products.spare_capacity_mut()[..length];
        let values = GemmInputA::Packed(&input.values);
        let products = GEMM.with(|gemm| gemm.gemm_uninit(room, values, weights, GemmUninitOptions::default()))?;
        output.resize(length, 0.0);
        Rescale { layer: self, input_scale: input.scale, products, output }.dispatch();
        Ok(())
    }
}

/// Turns products back into floats, and adds the bias.
struct Rescale<'a> {
    layer: &'a Dense,
    input_scale: f32,
    products: &'a [i32],
    output: &'a mut [f32],
}

impl SimdOp for Rescale<'_> {
    type Output = ();

    // Only what is inlined here is compiled for the widest instructions, hence the plain loops.
    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let (input_scale, &Dense { scales, bias, .. }) = (self.input_scale, self.layer);
        for (output, products) in self.output.chunks_exact_mut(bias.len()).zip(self.products.chunks_exact(bias.len())) {
            for ((output, product), (scale, bias)) in output.iter_mut().zip(products).zip(scales.iter().zip(bias)) {
                *output = *product as f32 * (input_scale * scale) + bias;
            }
        }
    }
}
