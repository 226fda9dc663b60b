//! The tree files itself. A skill is placed once, by its own content, and stays there as the library grows.

use skilltree_model::{Filing, ImportProgress, ProgressStage, Result, SkillState, taxonomy};
use skilltree_router::{Stage, file_by_meaning};

use super::embedding::{Embedding, Job};
use crate::core::document;
use crate::core::store::{ChangeKind, SkillKey, SkillRecord};

/// Routes wait while a batch is placed.
const SKILLS_PER_BATCH: usize = 128;

impl Job<'_> {
    pub(super) async fn file_skills(&self) -> Result<()> {
        let Embedding { store, meaning, .. } = self.embedding;
        let catalog = self.embedding.catalog.current().await?;
        let waiting: Vec<&SkillRecord> =
            catalog.all().map(|skill| &**skill).filter(|skill| is_waiting(skill)).collect();
        let mut filed = Vec::new();
        for (number, batch) in waiting.chunks(SKILLS_PER_BATCH).enumerate() {
            (self.progress)(ImportProgress {
                stage: ProgressStage::Filing,
                done: number * SKILLS_PER_BATCH,
                total: waiting.len(),
            });
            let texts = store.texts(&batch.iter().map(|skill| skill.key).collect::<Vec<SkillKey>>()).await?;
            let embeddings = meaning.embeddings(catalog.change).await?;
            for text in texts.iter().filter(|text| embeddings.vectors.has(text.key.0 as u64, Stage::Summary)) {
                let Some(skill) = catalog.by_key(text.key) else { continue };
                // A skill that declares a category but no branch is placed within that category.
                let within = (skill.summary.branch == taxonomy::GENERAL).then_some(skill.summary.category.as_str());
                filed.push((skill, file_by_meaning(&document(text), &embeddings.vectors, within)));
            }
        }
        if filed.is_empty() {
            return Ok(());
        }

        let write = store.write(&self.embedding.owner).await?;
        let latest = self.embedding.catalog.current().await?;
        // The owner may have moved or edited a skill meanwhile.
        filed.retain(|(skill, _)| latest.by_key(skill.key) == Some(skill));
        let place = |(skill, placement): (&SkillRecord, Option<_>)| {
            let mut skill = skill.clone();
            skill.summary.place(placement.unwrap_or_else(|| skill.summary.placement()), Filing::Automatic);
            (skill, ChangeKind::Record)
        };
        write.put_skills(&filed.into_iter().map(place).collect::<Vec<_>>()).await?;
        write.commit().await?;
        store.save_catalog_if_due().await;
        Ok(())
    }
}

pub(super) fn is_waiting(skill: &SkillRecord) -> bool {
    skill.summary.state == SkillState::Active && matches!(skill.summary.filing, Filing::Unfiled | Filing::Provisional)
}
