//! The model's two files: where they are, and whether they are the right ones.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::ModelError;

pub struct ModelFile {
    pub name: &'static str,
    /// Its place in the model's repository.
    pub published_as: &'static str,
    pub bytes: u64,
    sha256: &'static str,
}

pub const TOKENIZER: ModelFile = ModelFile {
    name: "tokenizer.json",
    published_as: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};

pub const WEIGHTS: ModelFile = ModelFile {
    name: "model_quantized.onnx",
    published_as: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

pub const FILES: [ModelFile; 2] = [TOKENIZER, WEIGHTS];

impl ModelFile {
    pub fn find(&self, folder: &Path) -> Option<PathBuf> {
        [self.name, self.published_as].into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
    }

    /// The file's path and its content, once that has been checked.
    pub fn read(&self, folder: &Path) -> Result<(PathBuf, Vec<u8>), ModelError> {
        let path = self.find(folder).ok_or_else(|| ModelError::Missing { path: folder.join(self.name) })?;
        let mut bytes = Vec::with_capacity(self.bytes as usize + 1);
        let read = File::open(&path).and_then(|file| file.take(self.bytes + 1).read_to_end(&mut bytes));
        read.map_err(|cause| ModelError::file(&path, cause))?;
        if self.matches(Sha256::new_with_prefix(&bytes)) {
            Ok((path, bytes))
        } else {
            Err(ModelError::Damaged { path })
        }
    }

    pub fn matches(&self, hasher: Sha256) -> bool {
        hex::encode(hasher.finalize()) == self.sha256
    }
}
