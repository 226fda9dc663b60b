//! Asks the library for one section, and for no more of it than a page shows.

use skilltree_library::{Machine, Survey};
use skilltree_model::health::{Explanation, LibraryUse, WhyRequest};
use skilltree_model::workflow::Problem;
use skilltree_model::{Error, Result, SkillCheck, SkillId};

use super::{Address, BrokenWorkflow, Content, Counts, HealthData, Paged, Progress, Reviewed, Side};
use crate::Visit;
use crate::components::Changes;

const SKILLS_PER_PAGE: usize = 20;
const PAIRS_PER_PAGE: usize = 10;
const LINES_PER_PAGE: usize = 60;

pub async fn page(visit: &Visit, address: Address) -> Result<HealthData> {
    let content = match (address.section.as_str(), &address.skill, &address.with) {
        ("why", ..) if address.task.is_none() => Content::Why(None),
        ("why", ..) => Content::Why(Some(explain(visit, &address).await.map(Box::new).map_err(Into::into))),
        ("use", ..) => {
            let mut usage = library_use(visit).await?;
            let unused = Paged::of(std::mem::take(&mut usage.never_used), address.from, LINES_PER_PAGE);
            Content::Use(usage, unused)
        }
        ("overlap", Some(first), Some(second)) => {
            let pair: [SkillId; 2] = [first.parse()?, second.parse()?];
            let findings = visit.owner()?.health.check(&pair[1].clone().into()).await?.findings;
            let changes = Changes::new(visit.owner()?.health.diff_skills(&pair).await?.files, findings);
            Content::Comparison(Box::new(sides(visit, &pair).await?), changes)
        }
        ("" | "review" | "problems" | "overlap" | "triggers", ..) => {
            let survey = visit.owner()?.health.survey().await?;
            let progress =
                survey.progress.map(|it| Progress { stage: it.stage.to_string(), done: it.done, total: it.total });
            let content = surveyed(visit, &address, &survey).await?;
            return Ok(HealthData {
                broken_workflows: broken_workflows(visit, &address).await?,
                content,
                progress,
                address,
            });
        }
        _ => return Err(Error::not_found("such page", "check the address")),
    };
    Ok(HealthData { address, progress: None, broken_workflows: Vec::new(), content })
}

async fn broken_workflows(visit: &Visit, address: &Address) -> Result<Vec<BrokenWorkflow>> {
    if !matches!(address.section.as_str(), "" | "problems") || address.only.is_some() || address.from > 0 {
        return Ok(Vec::new());
    }
    let describe = |(name, problems): (SkillId, Vec<Problem>)| {
        let problem = problems.first().map(|first| format!("{}: {}", first.place(), first.message))?;
        Some(BrokenWorkflow { name, problem, problem_count: problems.len() })
    };
    Ok(visit.owner()?.designer.broken_workflows().await?.into_iter().filter_map(describe).collect())
}

/// The demo neither reads nor describes its host, and a service may have no home folder.
async fn library_use(visit: &Visit) -> Result<LibraryUse> {
    let mut usage = visit.owner()?.health.library_use(skilltree_mcp::context_bytes()).await?;
    if let (Ok(host), Ok(machine)) = (visit.host(), Machine::from_environment()) {
        usage.context.add_agents(host.installs.agent_statuses(&machine).await?);
    }
    Ok(usage)
}

async fn surveyed(visit: &Visit, address: &Address, survey: &Survey) -> Result<Content> {
    let from = address.from;
    Ok(match address.section.as_str() {
        "" => {
            let mut usage = library_use(visit).await?;
            let counts = Counts {
                held: visit.owner()?.review.held().await?.len(),
                never_used: std::mem::take(&mut usage.never_used).len(),
                pairs: visit.owner()?.health.overlaps(survey).await?.len(),
                ..counts(survey)
            };
            Content::Overview(counts, usage)
        }
        "review" => {
            let held: Vec<SkillId> = visit.owner()?.review.held().await?.into_iter().map(|skill| skill.id).collect();
            let mut found: Vec<&SkillCheck> = survey.checks().filter(|check| !check.findings.is_empty()).collect();
            found.sort_by_key(|check| !check.is_serious());
            let found = found.into_iter().filter_map(|check| Some((check.id.as_ref()?, Some(check))));
            let others = found.filter(|(id, _)| held.binary_search(id).is_err());
            // A held skill is checked at its present revision, so that the owner approves exactly what is shown.
            let wanted = Paged::of(held.iter().map(|id| (id, None)).chain(others).collect(), from, SKILLS_PER_PAGE);
            if wanted.total == 0 && !survey.is_made() {
                return Ok(Content::Waiting);
            }
            let mut entries = Vec::new();
            for &(id, check) in &wanted.entries {
                entries.push(reviewed(visit, id, check).await?);
            }
            Content::Review(wanted.holding(entries))
        }
        _ if !survey.is_made() => Content::Waiting,
        "problems" => {
            let is_listed = |check: &&SkillCheck| match address.only.as_deref() {
                Some("invalid") => !check.valid,
                Some("links") => !check.broken_links.is_empty(),
                Some("unfit") => !check.unfit.is_empty(),
                Some("advice") => !check.problems.is_empty(),
                _ => {
                    !(check.valid
                        && check.broken_links.is_empty()
                        && check.unfit.is_empty()
                        && check.problems.is_empty())
                }
            };
            let mut checks: Vec<&SkillCheck> = survey.checks().filter(is_listed).collect();
            checks.sort_by_key(|check| (check.valid, check.broken_links.is_empty(), check.unfit.is_empty()));
            let page = Paged::of(checks, from, SKILLS_PER_PAGE);
            Content::Problems(page.holding(page.entries.iter().copied().cloned().collect()), counts(survey))
        }
        "overlap" => {
            let page = Paged::of(visit.owner()?.health.overlaps(survey).await?, from, PAIRS_PER_PAGE);
            let mut pairs = Vec::new();
            for overlap in &page.entries {
                pairs.push((overlap.clone(), sides(visit, &overlap.skills).await?));
            }
            Content::Overlap(page.holding(pairs), visit.owner()?.health.kept_pairs().await?)
        }
        _ => {
            let mut results = survey.triggers.to_vec();
            results.sort_by_cached_key(|result| (!result.has_failed(), result.test.skill_id.clone()));
            Content::Triggers(Paged::of(results, from, LINES_PER_PAGE), counts(survey).failed_tests)
        }
    })
}

fn counts(survey: &Survey) -> Counts {
    let count = |counts: fn(&SkillCheck) -> bool| survey.checks().filter(|check| counts(check)).count();
    Counts {
        is_known: survey.is_made(),
        serious: count(SkillCheck::is_serious),
        minor: count(|check| !check.findings.is_empty() && !check.is_serious()),
        invalid: count(|check| !check.valid),
        broken: count(|check| !check.broken_links.is_empty()),
        unfit: count(|check| !check.unfit.is_empty()),
        advised: count(|check| !check.problems.is_empty()),
        tests: survey.triggers.len(),
        failed_tests: survey.triggers.iter().filter(|result| result.has_failed()).count(),
        ..Counts::default()
    }
}

pub async fn reviewed(visit: &Visit, id: &SkillId, known: Option<&SkillCheck>) -> Result<Reviewed> {
    let skill = visit.library.skills.show(&visit.caller, &id.clone().into()).await?;
    let check = match known {
        Some(check) => check.clone(),
        None => visit.owner()?.health.check(&skill.summary.pinned()).await?,
    };
    Ok(Reviewed { id: id.clone(), revision: skill.summary.revision, origin: skill.origin, check })
}

async fn sides(visit: &Visit, [first, second]: &[SkillId; 2]) -> Result<[Side; 2]> {
    Ok([side(visit, first).await?, side(visit, second).await?])
}

async fn side(visit: &Visit, id: &SkillId) -> Result<Side> {
    let skill = visit.library.skills.show(&visit.caller, &id.clone().into()).await?;
    let workflows = visit.library.workflows.workflows_using(&visit.caller, id).await?;
    Ok(Side {
        workflows: workflows.into_iter().map(|workflow| workflow.id).collect(),
        origin: skill.origin,
        updated_at: skill.updated_at,
        files: skill.files.len(),
        lines: skill.instructions.lines().count(),
        notes: visit.routing_notes(id).await?,
        skill: skill.summary,
    })
}

async fn explain(visit: &Visit, address: &Address) -> Result<Explanation> {
    let request = WhyRequest {
        task: address.task.clone().unwrap_or_default(),
        skill: address.skill.as_deref().map(|id| id.trim().parse()).transpose()?,
        scope: address.scope.as_deref().map(str::parse).transpose()?.unwrap_or_default(),
        project: address.project.clone(),
        profile: address.profile.as_deref().map(|name| name.trim().parse()).transpose()?,
    };
    visit.owner()?.tuning.why(&request).await
}

impl<T> Paged<T> {
    /// Past the end, which resolving the last entry of a page leads to, it is the last page.
    fn of(all: Vec<T>, from: usize, size: usize) -> Self {
        let total = all.len();
        let from = from.min(total.saturating_sub(1) / size * size);
        Self { entries: all.into_iter().skip(from).take(size).collect(), from, size, total }
    }

    fn holding<U>(&self, entries: Vec<U>) -> Paged<U> {
        Paged { entries, from: self.from, size: self.size, total: self.total }
    }
}
