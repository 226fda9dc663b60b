//! What the router would read if one skill had another text. Nothing of it is saved or shared.

use skilltree_model::Result;
use skilltree_router::{Example, Pace, Stage, Vectors, WordIndex};

use super::Embedding;
use super::model::model_error;
use crate::core::store::SkillText;
use crate::core::{Catalog, document};
use crate::threads::blocking;

pub(crate) struct Trial {
    pub words: WordIndex,
    pub vectors: Vectors,
    pub examples: Vec<Example>,
}

impl Embedding {
    pub(crate) async fn trial(&self, catalog: &Catalog, text: SkillText) -> Result<Trial> {
        let mut words = self.index.copy().await?;
        words.upsert(&[document(&text)]);
        let mut embeddings = self.meaning.open_embeddings().await;
        self.meaning.bring_up_to_date(&mut embeddings, catalog.change).await?;
        if let Ok(model) = self.meaning.model.if_downloaded().await {
            let key = text.key.0 as u64;
            let embed = move |stage| {
                let embedded = model.embed_skills(stage, &[(text.digest, document(&text))], Pace::Foreground);
                embedded.map(|mut skills| skills.remove(0)).map_err(model_error)
            };
            let [summary, sections] = blocking(move || Stage::ALL.map(embed)).await;
            embeddings.vectors.try_out(key, [summary?, sections?]);
        }
        Ok(Trial { words, vectors: embeddings.vectors, examples: embeddings.examples })
    }
}
