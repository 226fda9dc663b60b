//! Finds the quantized matrices in the bytes of an ONNX file, so that they can be changed in place.
//!
//! It reads only as much Protocol Buffers as that takes. The file's hash has been checked by then.

use std::ops::Range;

use foldhash::HashMap;

/// Field numbers, from `onnx.proto`.
const GRAPH: u64 = 7;
const NODE: u64 = 1;
const INITIALIZER: u64 = 5;
const NODE_INPUT: u64 = 1;
const NODE_NAME: u64 = 3;
const NODE_OPERATOR: u64 = 4;
const TENSOR_FLOATS: u64 = 4;
const TENSOR_NAME: u64 = 8;
const TENSOR_BYTES: u64 = 9;

pub struct Matrix {
    /// Such as `encoder.layer.0.output.dense`.
    pub module: String,
    /// A signed byte for each weight, in rows.
    pub values: Range<usize>,
    /// A little-endian float for each column.
    pub scales: Range<usize>,
}

/// The fields of a message that have a length, each with its number.
struct Message<'a> {
    file: &'a [u8],
    fields: Vec<(u64, Range<usize>)>,
}

pub fn matrices(file: &[u8]) -> Option<Vec<Matrix>> {
    let graph = Message::read(file, Message::read(file, 0..file.len())?.all(GRAPH).next()?)?;
    let mut tensors = HashMap::default();
    for tensor in graph.all(INITIALIZER) {
        let tensor = Message::read(file, tensor)?;
        if let Some(data) = tensor.all(TENSOR_BYTES).chain(tensor.all(TENSOR_FLOATS)).next() {
            tensors.insert(tensor.text(TENSOR_NAME, 0)?, data);
        }
    }
    let mut matrices = Vec::new();
    for node in graph.all(NODE) {
        let node = Message::read(file, node)?;
        if node.text(NODE_OPERATOR, 0)? == "MatMulInteger" {
            let (path, weights) = (node.text(NODE_NAME, 0)?.rsplit_once('/')?.0, node.text(NODE_INPUT, 1)?);
            matrices.push(Matrix {
                module: path.trim_start_matches('/').replace('/', "."),
                values: tensors.get(weights)?.clone(),
                scales: tensors.get(&*weights.replace("_quantized", "_scale"))?.clone(),
            });
        }
    }
    Some(matrices)
}

impl<'a> Message<'a> {
    fn read(file: &'a [u8], Range { start: mut at, end }: Range<usize>) -> Option<Self> {
        let mut fields = Vec::new();
        while at < end {
            let tag = varint(file, &mut at)?;
            match tag & 7 {
                0 => drop(varint(file, &mut at)?),
                1 => at += 8,
                2 => {
                    let length = varint(file, &mut at)? as usize;
                    fields.push((tag >> 3, at..at + length));
                    at += length;
                }
                5 => at += 4,
                _ => return None,
            }
        }
        Some(Self { file, fields })
    }

    fn all(&self, number: u64) -> impl Iterator<Item = Range<usize>> {
        self.fields.iter().filter(move |field| field.0 == number).map(|field| field.1.clone())
    }

    fn text(&self, number: u64, position: usize) -> Option<&'a str> {
        str::from_utf8(self.file.get(self.all(number).nth(position)?)?).ok()
    }
}

fn varint(file: &[u8], at: &mut usize) -> Option<u64> {
    let length = file.get(*at..)?.iter().position(|byte| *byte < 0x80)? + 1;
    let value = file[*at..][..length].iter().rfold(0, |value, byte| value << 7 | u64::from(byte & 0x7F));
    *at += length;
    Some(value)
}
