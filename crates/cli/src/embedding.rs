//! Embedding skills while a person waits.

use skilltree_library::Library;
use skilltree_model::Result;

use crate::progress::Progress;

pub async fn embed(library: &Library) -> Result<()> {
    let bar = Progress::new();
    library.embed(&|progress| bar.update(progress)).await
}

/// For a command whose own work stands without the model.
pub async fn embed_or_warn(library: &Library) {
    if let Err(error) = embed(library).await {
        eprintln!("warning: routing uses words alone until `skilltree embed` succeeds: {}", error.with_hint());
    }
}
