//! Finds the matrices in the bytes of an ONNX file, so that they can be changed in place, or moved out of it.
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
const TENSOR_EXTERNAL_DATA: u64 = 13;
const ENTRY_KEY: u64 = 1;
const ENTRY_VALUE: u64 = 2;
/// Field 14, `data_location`, with the value `EXTERNAL`.
const IS_EXTERNAL: [u8; 2] = [14 << 3, 1];

/// The runtime reads a tensor where it lies only if it is aligned.
const ALIGNMENT: usize = 64;

pub struct Matrix {
    /// Such as `encoder.layer.0.output.dense`.
    pub module: String,
    /// A signed byte for each weight, in rows.
    pub values: Range<usize>,
    /// A little-endian float for each column.
    pub scales: Range<usize>,
}

struct Message<'a> {
    file: &'a [u8],
    place: Range<usize>,
    /// Only those that have a length.
    fields: Vec<Field>,
}

struct Field {
    number: u64,
    /// Where its tag is.
    start: usize,
    content: Range<usize>,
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

/// The model without its tensors' bytes, and those bytes, which it then refers to as the file `location`.
pub fn split(file: &[u8], location: &str) -> Option<(Vec<u8>, Vec<u8>)> {
    let model = Message::read(file, 0..file.len())?;
    let graph = Message::read(file, model.all(GRAPH).next()?)?;
    let (mut new_graph, mut weights) = (graph.without(INITIALIZER), Vec::new());
    for tensor in graph.all(INITIALIZER) {
        let tensor = Message::read(file, tensor)?;
        let mut new_tensor = tensor.without(TENSOR_BYTES);
        if let Some(data) = tensor.all(TENSOR_BYTES).next() {
            weights.resize(weights.len().next_multiple_of(ALIGNMENT), 0);
            let (offset, length) = (weights.len().to_string(), data.len().to_string());
            for (key, value) in [("location", location), ("offset", &offset), ("length", &length)] {
                let entry = [field(ENTRY_KEY, key.as_bytes()), field(ENTRY_VALUE, value.as_bytes())].concat();
                new_tensor.extend(field(TENSOR_EXTERNAL_DATA, &entry));
            }
            new_tensor.extend(IS_EXTERNAL);
            weights.extend_from_slice(file.get(data)?);
        }
        new_graph.extend(field(INITIALIZER, &new_tensor));
    }
    Some(([model.without(GRAPH), field(GRAPH, &new_graph)].concat(), weights))
}

fn field(number: u64, content: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut value in [number << 3 | 2, content.len() as u64] {
        while value >= 0x80 {
            bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        bytes.push(value as u8);
    }
    bytes.extend_from_slice(content);
    bytes
}

impl<'a> Message<'a> {
    fn read(file: &'a [u8], place: Range<usize>) -> Option<Self> {
        let (mut fields, mut at) = (Vec::new(), place.start);
        while at < place.end {
            let (start, tag) = (at, varint(file, &mut at)?);
            match tag & 7 {
                0 => drop(varint(file, &mut at)?),
                1 => at += 8,
                2 => {
                    let length = varint(file, &mut at)? as usize;
                    fields.push(Field { number: tag >> 3, start, content: at..at + length });
                    at += length;
                }
                5 => at += 4,
                _ => return None,
            }
        }
        Some(Self { file, place, fields })
    }

    fn all(&self, number: u64) -> impl Iterator<Item = Range<usize>> {
        self.fields.iter().filter(move |field| field.number == number).map(|field| field.content.clone())
    }

    /// Its bytes, but for the fields of one number.
    fn without(&self, number: u64) -> Vec<u8> {
        let (mut kept, mut from) = (Vec::new(), self.place.start);
        for field in self.fields.iter().filter(|field| field.number == number) {
            kept.extend_from_slice(&self.file[from..field.start]);
            from = field.content.end;
        }
        [&kept, &self.file[from..self.place.end]].concat()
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
