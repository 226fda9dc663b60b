//! Why the model cannot be had or used.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::Model;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    #[error("the model file {} is missing", path.display())]
    Missing { path: PathBuf },
    #[error("{} is damaged, or is not the file that {} publishes", path.display(), Model::NAME)]
    Damaged { path: PathBuf },
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("cannot download the model's {file}: {cause}")]
    Download { file: &'static str, cause: String },
    #[error("the model is not downloaded, because HF_HUB_OFFLINE is set")]
    Offline,
    #[error("the model failed to run: {cause}")]
    Run { cause: String },
}

impl ModelError {
    /// Says what to do next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Missing { .. } | Self::Damaged { .. } => {
                "download the model again; its folder needs tokenizer.json and model_quantized.onnx"
            }
            Self::File { .. } => "check that you may use the path and that the disk has room",
            Self::Download { .. } => "check the connection, or set HTTPS_PROXY to a proxy or HF_ENDPOINT to a mirror",
            Self::Offline => "unset it once, or set SKILL_TREE_MODEL to a folder that holds the model, or to `off`",
            Self::Run { .. } => "report this as a bug; routing by words still works",
        }
    }

    pub(super) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(super) fn run(cause: impl Display) -> Self {
        Self::Run { cause: cause.to_string() }
    }
}
