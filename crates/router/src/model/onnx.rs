//! Takes the weights out of the published ONNX file. Its hash has been checked by then.

use std::collections::{BTreeMap, HashMap};

use rten_onnx::onnx::{DataType, ModelProto};

/// By name, such as `encoder.layer.0.output.dense.weight_scale`.
#[derive(Default)]
pub struct Weights {
    pub floats: BTreeMap<String, Vec<f32>>,
    /// The quantized matrices and tables, in rows.
    pub bytes: BTreeMap<String, Vec<u8>>,
}

pub fn weights(file: &[u8]) -> Option<Weights> {
    let graph = ModelProto::parse_buf(file).ok()?.graph?;
    // The file only numbers its matrices, but names the nodes that use them.
    let mut names = HashMap::new();
    for node in graph.node.iter().filter(|node| node.op_type.as_deref() == Some("MatMulInteger")) {
        let module = node.name.as_ref()?.rsplit_once('/')?.0.trim_start_matches('/').replace('/', ".");
        let number = node.input.get(1)?.strip_suffix("_quantized")?;
        names
            .extend(["quantized", "scale"].map(|part| (format!("{number}_{part}"), format!("{module}.weight_{part}"))));
    }
    let mut weights = Weights::default();
    for tensor in graph.initializer {
        let name = tensor.name.map(|name| names.remove(&name).unwrap_or(name))?;
        let raw = tensor.raw_data.unwrap_or_default().into_inner();
        if tensor.data_type == Some(DataType::FLOAT) {
            let floats = raw.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
            weights.floats.insert(name, floats.chain(tensor.float_data).collect());
        } else if name.ends_with("_quantized") {
            weights.bytes.insert(name, raw);
        }
    }
    Some(weights)
}
