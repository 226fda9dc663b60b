//! The state of every skill, kept so that a page never waits for the library to be read.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use skilltree_model::health::{Overlap, TriggerResult};
use skilltree_model::{Error, ImportProgress, ProgressStage, Result, SkillCheck, SkillHealth, SourceKind};
use skilltree_router::Pace;

use super::Health;
use super::overlap::{Contender, overlaps_among};
use crate::core::store::health::Inspection;
use crate::core::store::{SkillKey, SkillRecord};
use crate::core::{Catalog, Visibility};
use crate::routing::RoutingVersion;
use crate::threads::blocking;

const SKILLS_PER_BATCH: usize = 32;
/// Embedding waits while vectors are copied, and routes wait behind it, so only this many are copied at a time.
const VECTORS_PER_TURN: usize = 1_024;
/// A page waits for the survey of a library this small, rather than show progress for a moment.
const SMALL_LIBRARY: usize = 100;
const WAIT_IF_SMALL: Duration = Duration::from_secs(5);
const WAIT: Duration = Duration::from_millis(100);

type Inspected = (Arc<SkillRecord>, Arc<Inspection>);
pub(super) type Inspections = HashMap<SkillKey, Arc<Inspection>>;

/// The skills that were not archived at one moment, and what was found in them.
#[derive(Clone, Default)]
pub struct Survey {
    /// Present while a newer survey is being made.
    pub progress: Option<ImportProgress>,
    pub triggers: Arc<[TriggerResult]>,
    pub(super) overlaps: Arc<[Overlap]>,
    /// In order of id.
    skills: Arc<[Inspected]>,
    pub(super) version: RoutingVersion,
    /// Why the last attempt at a newer one failed.
    pub(super) failure: Option<Error>,
}

impl Survey {
    /// False until the first survey is done.
    pub fn is_made(&self) -> bool {
        self.version != RoutingVersion::default()
    }

    /// What each skill's own files show, in order of id.
    pub fn checks(&self) -> impl Iterator<Item = &SkillCheck> {
        self.skills.iter().map(|(_, inspection)| &inspection.check)
    }

    /// Leaves out the skills that have another revision now.
    pub(crate) fn health_by_skill(&self, catalog: &Catalog) -> HashMap<SkillKey, SkillHealth> {
        let failing: HashSet<_> =
            self.triggers.iter().filter(|it| it.has_failed()).map(|it| &it.test.skill_id).collect();
        let health = |(skill, inspection): &Inspected| {
            catalog.by_key(skill.key).filter(|now| now.summary.revision == inspection.revision)?;
            let health = match &inspection.check {
                check if check.is_serious() => SkillHealth::Serious,
                check if !check.valid => SkillHealth::Invalid,
                check if !check.broken_links.is_empty() => SkillHealth::BrokenLinks,
                _ if failing.contains(&skill.summary.id) => SkillHealth::FailsTest,
                _ => SkillHealth::Good,
            };
            Some((skill.key, health))
        };
        self.skills.iter().filter_map(health).collect()
    }
}

impl Health {
    /// The last survey. If it is out of date, the background work makes the next, for which this waits a moment.
    pub async fn survey(&self) -> Result<Survey> {
        self.survey_within(if self.catalog.current().await?.len() <= SMALL_LIBRARY { WAIT_IF_SMALL } else { WAIT })
            .await
    }

    pub(crate) async fn survey_without_waiting(&self) -> Result<Survey> {
        self.survey_within(Duration::ZERO).await
    }

    async fn survey_within(&self, wait: Duration) -> Result<Survey> {
        let (memory, catalog) = (&self.memory, self.catalog.current().await?);
        memory.is_survey_wanted.store(true, Ordering::Relaxed);
        let is_current = |survey: &Survey| survey.version.change >= catalog.change;
        let mut surveys = memory.survey.subscribe();
        if !is_current(&surveys.borrow()) {
            memory.alarm.notify_one();
            tokio::time::timeout(wait, async { surveys.wait_for(is_current).await.is_ok() }).await.ok();
        }
        let mut survey = surveys.borrow().clone();
        if !is_current(&survey) {
            survey.failure.take().map_or(Ok(()), Err)?;
            survey.progress.get_or_insert(ImportProgress { stage: ProgressStage::Checking, done: 0, total: 0 });
        }
        Ok(survey)
    }

    /// A survey of the library as it is now, however long that takes.
    pub async fn whole_survey(&self, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<Survey> {
        self.refresh_survey(Pace::Foreground, progress).await?;
        Ok(self.memory.survey.borrow().clone())
    }

    /// What a skill's current files show, from the store if it has been read before.
    pub(crate) async fn kept_check(&self, skill: SkillRecord) -> Result<SkillCheck> {
        let mut known = Inspections::new();
        self.inspect_changed(&[Arc::new(skill)], &mut known, Pace::Foreground, &|_, _| {}).await?;
        Ok(known.into_values().next().map(|inspection| inspection.check.clone()).unwrap_or_default())
    }

    pub(super) async fn refresh_survey(&self, pace: Pace, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<()> {
        loop {
            let change = self.store.last_change().await?;
            match self.try_survey(pace, progress).await {
                // A skill's files went while they were being read. What was read of the others is kept.
                Err(_) if self.store.has_erased_since(change).await? => {}
                outcome => return outcome,
            }
        }
    }

    async fn try_survey(&self, pace: Pace, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<()> {
        let memory = &self.memory;
        let mut inspections = memory.inspections.lock().await;
        let last = memory.survey.borrow().clone();
        let version = self.router.version(last.version).await?;
        if version == last.version {
            return Ok(());
        }
        let report = |stage, done, total| {
            progress(ImportProgress { stage, done, total });
            memory.survey.send_modify(|survey| survey.progress = Some(ImportProgress { stage, done, total }));
        };
        let view = self.catalog.browsing(&Visibility::All).await?;
        let records: Vec<_> = view.skills().iter().filter(|skill| !skill.summary.is_workflow).cloned().collect();
        self.inspect_changed(&records, &mut inspections, pace, &|done, total| {
            report(ProgressStage::Reading, done, total)
        })
        .await?;
        let skills: Arc<[Inspected]> = records
            .into_iter()
            .filter_map(|skill| Some((skill.clone(), inspections.get(&skill.key)?.clone())))
            .collect();
        *inspections = skills.iter().map(|(skill, inspection)| (skill.key, inspection.clone())).collect();

        report(ProgressStage::Comparing, 0, 0);
        let is_same = version.is_embedded == last.version.is_embedded
            && skills.iter().map(|(skill, _)| skill).eq(last.skills.iter().map(|(skill, _)| skill));
        let overlaps = if is_same { last.overlaps } else { self.compare_all(skills.clone(), pace).await?.into() };
        let triggers = self.triggers.all_trigger_results().await?;
        memory.survey.send_replace(Survey { progress: None, triggers, overlaps, skills, version, failure: None });
        Ok(())
    }

    pub(super) async fn inspect_changed(
        &self,
        skills: &[Arc<SkillRecord>],
        known: &mut Inspections,
        pace: Pace,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<()> {
        let fits = |skill: &SkillRecord, inspection: &Inspection| {
            inspection.revision == skill.summary.revision && inspection.check.id.as_ref() == Some(&skill.summary.id)
        };
        let mut changed: Vec<Arc<SkillRecord>> = skills.to_vec();
        changed.retain(|skill| known.get(&skill.key).is_none_or(|inspection| !fits(skill, inspection)));
        changed.sort_by_key(|skill| skill.key);
        // A manifest's aliases can mend or break a link while the files stay the same, so those results are not reused.
        let sources = self.store.sources().await?.into_iter();
        let manifests: HashSet<String> =
            sources.filter(|it| it.kind == SourceKind::Manifest).map(|it| it.address).collect();
        let at_once = if pace == Pace::Background { 1 } else { 2 * rayon::current_num_threads() };

        for (number, batch) in changed.chunks(SKILLS_PER_BATCH).enumerate() {
            progress(number * SKILLS_PER_BATCH, changed.len());
            let mut saved = self.store.inspections(&batch.iter().map(|skill| skill.key).collect::<Vec<_>>()).await?;
            let mut unread = batch.to_vec();
            unread.retain(|skill| {
                manifests.contains(&skill.source) || saved.get(&skill.key).is_none_or(|saved| !fits(skill, saved))
            });
            if !unread.is_empty() {
                let reads = stream::iter(unread).map(|skill: Arc<SkillRecord>| async move {
                    self.inspect(&skill, &skill.summary.revision, pace).await.map(|inspection| (skill.key, inspection))
                });
                let read: Vec<_> = reads.buffered(at_once).try_collect().await?;
                // They are whole in memory, so a full disk costs only the next check's time.
                if let Err(error) = self.store.save_inspections(&read).await {
                    tracing::warn!("cannot keep what a check found: {}", Error::from(error));
                }
                saved.extend(read);
            }
            known.extend(saved.into_iter().map(|(key, inspection)| (key, Arc::new(inspection))));
        }
        Ok(())
    }

    async fn compare_all(&self, skills: Arc<[Inspected]>, pace: Pace) -> Result<Vec<Overlap>> {
        let (change, mut vectors) = (self.catalog.current().await?.change, Vec::with_capacity(skills.len()));
        for turn in skills.chunks(VECTORS_PER_TURN) {
            let embeddings = self.meaning.embeddings(change).await?;
            vectors.extend(turn.iter().map(|(skill, _)| embeddings.vectors.copy_of_summary(skill.key.0 as u64)));
        }
        let compare = move || {
            let contenders =
                skills.iter().zip(vectors).map(|((skill, it), vector)| Contender::of(skill, &it.sketch, vector));
            overlaps_among(contenders.collect())
        };
        Ok(blocking(move || pace.run(compare)).await)
    }
}
