//! Gaps and use, from the activity that is kept and from what agents loaded by themselves.

use std::cmp::Reverse;
use std::collections::HashMap;

use skilltree_model::health::{ContextCost, Failing, Gap, LibraryUse, SkillUse};
use skilltree_model::{EventDetail, Outcome, Result, Route, RouteStatus, ScopeFilter, SkillState, shorten};

use super::Health;
use crate::core::Visibility;
use crate::core::store::SkillKey;
use crate::threads::blocking;
use crate::usage::NativeUse;

/// An unsure route with this chance that nothing fits is guessing. Between real rivals, the chance is near zero.
const DOUBT: f64 = 0.15;
const MOST_USED: usize = 10;
const MOST_GAPS: usize = 10;
/// Each costs a route, to see whether a skill has filled the gap since.
const GAPS_TRIED: usize = 30;
const VARIANTS_SHOWN: usize = 3;
const TASK_CHARS: usize = 400;
const SUMMARY_CHARS: usize = 200;

#[derive(Default)]
struct Reports {
    failed: usize,
    completed: usize,
    last_failure: Option<String>,
}

impl Health {
    /// `skilltree_bytes` is what the MCP adapter tells every agent, which the library does not know.
    pub async fn library_use(&self, skilltree_bytes: usize, native: &NativeUse) -> Result<LibraryUse> {
        let (view, handoffs, mut reports, gaps) = tokio::try_join!(
            self.catalog.browsing(&Visibility::All),
            async { Ok(self.store.handoffs_by_skill().await?) },
            self.reports_by_skill(),
            self.gaps()
        )?;
        let mut usage = LibraryUse {
            gaps,
            most_used: Vec::new(),
            never_used: Vec::new(),
            failing: Vec::new(),
            active_skills: 0,
            reads_transcripts: native.reads_transcripts(),
            context: ContextCost { listing_bytes: 0, skilltree_bytes, agents: Vec::new() },
        };
        for skill in view.skills().iter().filter(|it| it.summary.state == SkillState::Active && !it.summary.is_workflow)
        {
            let id = || skill.summary.id.clone();
            usage.active_skills += 1;
            if skill.model_may_invoke {
                usage.context.listing_bytes += skill.summary.id.as_str().len() + skill.summary.description.len();
            }
            let reports = reports.remove(&skill.key);
            let handoffs = handoffs.get(&skill.key).copied().unwrap_or(0);
            match handoffs + native.count(skill.key) {
                0 if reports.is_none() => usage.never_used.push(id()),
                0 => {}
                uses => usage.most_used.push(SkillUse { id: id(), uses, handoffs }),
            }
            if let Some(Reports { failed, completed, last_failure: Some(last_failure) }) = reports {
                usage.failing.push(Failing { id: id(), failed, completed, last_failure });
            }
        }
        usage.most_used.sort_by_key(|skill| Reverse(skill.uses));
        usage.most_used.truncate(MOST_USED);
        usage.failing.sort_by_key(|skill| (Reverse(skill.failed), skill.completed));
        Ok(usage)
    }

    async fn reports_by_skill(&self) -> Result<HashMap<SkillKey, Reports>> {
        let mut by_skill: HashMap<SkillKey, Reports> = HashMap::new();
        let count = |skill: Option<SkillKey>, detail| {
            let (Some(skill), EventDetail::AgentReport { outcome, summary, .. }) = (skill, detail) else { return };
            let reports = by_skill.entry(skill).or_default();
            reports.completed += usize::from(outcome == Outcome::Completed);
            if outcome == Outcome::Failed {
                reports.failed += 1;
                reports.last_failure.get_or_insert_with(|| shorten(&summary, SUMMARY_CHARS));
            }
        };
        self.store.visit_reports(LibraryUse::REPORTS_READ, count).await?;
        Ok(by_skill)
    }

    async fn gaps(&self) -> Result<Vec<Gap>> {
        let (mut tasks, mut scopes): (Vec<String>, Vec<ScopeFilter>) = Default::default();
        let note = |detail| match detail {
            EventDetail::Route { query, scope, route } if is_gap(&route) && !query.is_empty() => {
                tasks.push(shorten(&query, TASK_CHARS));
                scopes.push(scope);
            }
            _ => {}
        };
        self.store.visit_unmatched_routes(LibraryUse::ROUTES_READ, note).await?;
        let (mut groups, tasks) = blocking(move || (skilltree_router::group_tasks(&tasks), tasks)).await;
        groups.retain(|group| group.len() > 1);
        groups.sort_by_key(|group| Reverse(group.len()));

        let mut gaps = Vec::new();
        for group in groups.into_iter().take(GAPS_TRIED) {
            let task = &tasks[group[0]];
            let route = self.route_again(task, scopes[group[0]]).await?;
            if !is_gap(&route) {
                continue;
            }
            let mut variants: Vec<String> = Vec::new();
            for other in group.iter().map(|&position| &tasks[position]) {
                if variants.len() < VARIANTS_SHOWN && other != task && !variants.contains(other) {
                    variants.push(other.clone());
                }
            }
            gaps.push(Gap { task: task.clone(), count: group.len(), variants });
            if gaps.len() == MOST_GAPS {
                break;
            }
        }
        Ok(gaps)
    }
}

pub(super) fn is_gap(route: &Route) -> bool {
    let is_doubtful = route.status != RouteStatus::Matched && route.none_fits >= DOUBT;
    route.ask_in.is_none() && (route.status == RouteStatus::NoMatch || is_doubtful)
}
