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

/// After a change to a skill or two, so that the next route knows their meaning.
pub async fn embed_if_quick(local: &Local) {
    if let Err(error) = local.owner.embedding.embed_if_quick().await {
        eprintln!("warning: the change is routed by its words until `skilltree embed` succeeds: {}", error.with_hint());
    }
}
