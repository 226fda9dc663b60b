//! Skills that copy one another or take each other's tasks.

use std::collections::BTreeMap;
use std::path::Path;

use skilltree_bundle::split_frontmatter;
use skilltree_model::health::{LibraryUse, Overlap, OverlapKind, SimilarSkill, TriggerResult};
use skilltree_model::{
    Diff, Error, EventDetail, Result, Route, RouteStatus, ScopeFilter, SkillId, SkillState, SkillSummary, limits,
    shorten,
};
use skilltree_router::{Likeness, Pair, Sketch, Vector};

use super::Health;
use super::inspector::sketch;
use super::survey::Survey;
use super::usage::is_gap;
use crate::core::Visibility;
use crate::core::store::SkillRecord;
use crate::revisions::diff_stored;
use crate::routing::{RIVAL_SHARE, RoutingTask};
use crate::threads::blocking;

/// Each of these pairs costs a route, to see whether it is still contested.
const MOST_CONTESTS: usize = 20;
const TASKS_SHOWN: usize = 3;
const OPENING_CHARS: usize = 400;
const MOST_SIMILAR: usize = 5;
/// A close skill is similar from this cosine or, without the model, from this share of the route.
const SIMILAR_MEANING: f32 = 0.42;
const SIMILAR_SHARE: f64 = 0.02;

struct Neighbour {
    skill: SkillRecord,
    sketch: Sketch,
    vector: Option<Vector>,
    share: f64,
}

pub(crate) struct Contender<'a> {
    pub id: &'a SkillId,
    pub description: &'a str,
    pub notes: &'a str,
    pub project: Option<&'a str>,
    pub sketch: &'a Sketch,
    pub vector: Option<Vector>,
}

impl<'a> Contender<'a> {
    pub(super) fn of(skill: &'a SkillRecord, sketch: &'a Sketch, vector: Option<Vector>) -> Self {
        let SkillRecord { summary, routing_notes: notes, .. } = skill;
        Self {
            id: &summary.id,
            description: &summary.description,
            notes,
            project: summary.project.as_deref(),
            sketch,
            vector,
        }
    }
}

/// Skills of projects that lie apart never meet in one agent, and so do not overlap.
pub(crate) fn overlaps_among(contenders: Vec<Contender<'_>>) -> Vec<Overlap> {
    let (skills, likenesses): (Vec<_>, Vec<_>) = (contenders.into_iter())
        .map(|Contender { id, description, notes, project, sketch, vector }| {
            ((id, project.map(Path::new)), Likeness { claim: [id.as_str(), description, notes], sketch, vector })
        })
        .unzip();
    let may_meet =
        |a: usize, b: usize| skills[a].1.zip(skills[b].1).is_none_or(|(a, b)| a.starts_with(b) || b.starts_with(a));
    let overlap = |Pair { skills: pair, is_duplicate, likeness }| Overlap {
        kind: if is_duplicate { OverlapKind::Duplicate } else { OverlapKind::Alike },
        skills: sorted(pair.map(|skill| skills[skill].0.clone())),
        likeness: Some((f64::from(likeness) * 100.0).round() / 100.0),
        tasks: Vec::new(),
    };
    skilltree_router::overlaps(&likenesses, &may_meet).into_iter().map(overlap).collect()
}

impl Health {
    /// The pairs that the owner has not resolved: contested ones, then duplicates, then those that are described alike.
    pub async fn overlaps(&self, survey: &Survey) -> Result<Vec<Overlap>> {
        self.unresolved(&survey.overlaps, &survey.triggers).await
    }

    /// One skill's overlaps with those that are closest to it, which takes no survey.
    pub async fn overlaps_of(&self, id: &SkillId) -> Result<Vec<Overlap>> {
        let neighbourhood = self.neighbourhood(id).await?;
        let found = overlaps_among(
            neighbourhood.iter().map(|it| Contender::of(&it.skill, &it.sketch, it.vector.clone())).collect(),
        );
        let mut overlaps = self.unresolved(&found, &self.triggers.all_trigger_results().await?).await?;
        overlaps.retain(|overlap| overlap.skills.contains(id));
        Ok(overlaps)
    }

    async fn unresolved(&self, found: &[Overlap], tests: &[TriggerResult]) -> Result<Vec<Overlap>> {
        let mut contests = self.contests_in_routes().await?;
        for result in tests {
            if let Some(thief) = &result.taken_by {
                let tasks = contests.entry(sorted([result.test.skill_id.clone(), thief.clone()])).or_default();
                tasks.retain(|task| *task != result.test.task);
                tasks.insert(0, result.test.task.clone());
            }
        }
        // A pair is listed once. That two are duplicates says more than that they contest a task.
        let mut alike = Vec::with_capacity(found.len());
        for overlap in found {
            match overlap.kind {
                OverlapKind::Alike if contests.contains_key(&overlap.skills) => {}
                _ => alike
                    .push(Overlap { tasks: contests.remove(&overlap.skills).unwrap_or_default(), ..overlap.clone() }),
            }
        }
        let contested = |(skills, tasks)| Overlap { kind: OverlapKind::Contested, skills, likeness: None, tasks };
        let mut overlaps: Vec<Overlap> = contests.into_iter().map(contested).chain(alike).collect();
        overlaps.sort_by_key(|overlap| overlap.tasks.is_empty());

        let (catalog, kept) = (self.catalog.current().await?, self.store.kept_pairs().await?);
        let is_open = |[a, b]: &[SkillId; 2]| {
            let keys = [a, b].map(|id| catalog.by_id(id).filter(|it| it.summary.state != SkillState::Archived));
            keys[0].zip(keys[1]).is_some_and(|(a, b)| !kept.contains(&sorted([a.key, b.key])))
        };
        overlaps.retain(|overlap| is_open(&overlap.skills));
        Ok(overlaps)
    }

    /// Stops listing a pair as overlapping, or lists it again.
    pub async fn keep_both(&self, [first, second]: &[SkillId; 2], is_kept: bool) -> Result<()> {
        if first == second {
            return Err(Error::invalid(format!("`{first}` is named twice"), "name the two skills that overlap"));
        }
        let write = self.store.write(&self.owner).await?;
        let keys = [write.find(&Visibility::All, first).await?.key, write.find(&Visibility::All, second).await?.key];
        write.set_pair_kept(sorted(keys), is_kept).await?;
        Ok(write.commit().await?)
    }

    /// The pairs that were dismissed, in order of id.
    pub async fn kept_pairs(&self) -> Result<Vec<[SkillId; 2]>> {
        let catalog = self.catalog.current().await?;
        let id = |key| Some(catalog.by_key(key)?.summary.id.clone());
        let pairs = self.store.kept_pairs().await?.into_iter();
        let mut pairs: Vec<_> = pairs.filter_map(|[a, b]| Some(sorted([id(a)?, id(b)?]))).collect();
        pairs.sort();
        Ok(pairs)
    }

    /// What differs between the files of two skills.
    pub async fn diff_skills(&self, [first, second]: &[SkillId; 2]) -> Result<Diff> {
        let (from, to) = (
            self.store.find(&Visibility::All, first).await?.summary,
            self.store.find(&Visibility::All, second).await?.summary,
        );
        diff_stored(&self.store, second, Some(from.revision), to.revision).await
    }

    /// The skills to which this one's own words would be routed if it were gone, closest first.
    pub async fn similar_skills(&self, id: &SkillId) -> Result<Vec<SimilarSkill>> {
        let neighbourhood = self.neighbourhood(id).await?;
        let own = &neighbourhood[0];
        let similar = |other: &Neighbour| {
            let is_duplicate = own.sketch.duplicates(&other.sketch).is_some();
            let is_close = match own.vector.as_ref().zip(other.vector.as_ref()) {
                Some((own, other)) => own.similarity(other) >= SIMILAR_MEANING,
                None => other.share >= SIMILAR_SHARE,
            };
            let SkillSummary { id, description, .. } = other.skill.summary.clone();
            (is_duplicate || is_close).then_some(SimilarSkill { id, description, is_duplicate })
        };
        Ok(neighbourhood[1..].iter().filter_map(similar).collect())
    }

    /// A skill, and then those that are closest to it.
    async fn neighbourhood(&self, id: &SkillId) -> Result<Vec<Neighbour>> {
        let skill = self.store.find(&Visibility::All, id).await?;
        let stored = self.store.revision(&skill.summary.revision).await?;
        // With the start of its instructions, a copy under another description is found too.
        let opening = shorten(split_frontmatter(&stored.instructions).1, OPENING_CHARS);
        let claim = shorten(&format!("{} {} {opening}", skill.summary.title, stored.description), limits::TASK_CHARS);
        let routing_task = RoutingTask::new(&self.router, &Visibility::All, &claim, ScopeFilter::All).await?;
        let ranking = routing_task.rank_without(skill.key, MOST_SIMILAR).await?;
        let others = ranking.skills.iter().filter_map(|&(key, share)| Some((routing_task.skill(key)?.clone(), share)));
        let members: Vec<(SkillRecord, f64)> = [(skill, 1.0)].into_iter().chain(others).collect();
        let mut neighbourhood = Vec::new();
        for (skill, share) in members {
            let stored = self.store.revision(&skill.summary.revision).await?;
            let sketch = blocking(move || sketch(&stored.description, &stored.instructions)).await;
            let vector =
                self.meaning.embeddings(routing_task.catalog.change).await?.vectors.copy_of_summary(skill.key.0 as u64);
            neighbourhood.push(Neighbour { skill, sketch, vector, share });
        }
        Ok(neighbourhood)
    }

    /// The pairs between which routes stopped more than once, and still would, with their latest tasks.
    async fn contests_in_routes(&self) -> Result<BTreeMap<[SkillId; 2], Vec<String>>> {
        let mut seen: BTreeMap<[SkillId; 2], (usize, ScopeFilter, Vec<String>)> = BTreeMap::new();
        let note = |detail| {
            let EventDetail::Route { query, scope, route } = detail else { return };
            let Some(pair) = rivals(&route).filter(|_| !query.is_empty()) else { return };
            let (count, _, tasks) = seen.entry(pair).or_insert((0, scope, Vec::new()));
            *count += 1;
            if tasks.len() < TASKS_SHOWN && !tasks.contains(&query) {
                tasks.push(query);
            }
        };
        self.store.visit_unmatched_routes(LibraryUse::ROUTES_READ, note).await?;
        let mut recurring: Vec<_> = seen.into_iter().filter(|(_, (count, ..))| *count > 1).collect();
        recurring.sort_by_key(|(_, (count, ..))| std::cmp::Reverse(*count));
        let mut contests = BTreeMap::new();
        for (pair, (_, scope, tasks)) in recurring.into_iter().take(MOST_CONTESTS) {
            let route = self.route_again(&tasks[0], scope).await?;
            if rivals(&route).as_ref() == Some(&pair) {
                contests.insert(pair, tasks);
            }
        }
        Ok(contests)
    }
}

fn rivals(route: &Route) -> Option<[SkillId; 2]> {
    let [first, second, ..] = &route.candidates[..] else { return None };
    let is_split = route.status != RouteStatus::Matched && !is_gap(route) && second.probability >= RIVAL_SHARE;
    is_split.then(|| sorted([first.id.clone(), second.id.clone()]))
}

fn sorted<T: Ord>(mut pair: [T; 2]) -> [T; 2] {
    pair.sort();
    pair
}
