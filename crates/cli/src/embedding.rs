//! Embedding skills while a person waits.

use skilltree_model::Result;

use crate::backend::Local;
use crate::progress::Progress;

pub async fn embed(local: &Local) -> Result<()> {
    let bar = Progress::new();
    local.owner.embedding.embed(&|progress| bar.update(progress)).await
}

/// For a command whose own work stands without the model.
pub async fn embed_or_warn(local: &Local) {
    if let Err(error) = embed(local).await {
        eprintln!("warning: routing uses words alone until `skilltree embed` succeeds: {}", error.with_hint());
    }
}
