//! Checks as a person reads them.

use std::collections::HashSet;

use skilltree_model::health::Overlap;
use skilltree_model::{BrokenLink, SkillCheck, count_of, grouped};

use crate::render::finding;

const OVERLAPS_SHOWN: usize = 3;

pub fn render(checks: &[SkillCheck]) -> String {
    let count = |counts: fn(&SkillCheck) -> bool| checks.iter().filter(|check| counts(check)).count();
    let mut summary = format!(
        "Checked {}: {} invalid, {} with broken links, {} unfit for the MCP skills extension.",
        count_of(checks.len(), "skill"),
        grouped(count(|check| !check.valid)),
        grouped(count(|check| !check.broken_links.is_empty())),
        grouped(count(|check| !check.unfit.is_empty())),
    );
    let pairs: HashSet<_> = checks.iter().flat_map(|check| &check.overlaps).map(|overlap| &overlap.skills).collect();
    let tests = || checks.iter().flat_map(|check| &check.triggers);
    let (serious, held) = (count(SkillCheck::is_serious), count(|check| check.held));
    let more = [
        (serious > 0).then(|| format!("{} with serious findings", grouped(serious))),
        (held > 0).then(|| format!("{} held for review", grouped(held))),
        (!pairs.is_empty()).then(|| count_of(pairs.len(), "overlapping pair")),
        tests().next().map(|_| {
            let failed = tests().filter(|test| test.has_failed()).count();
            format!("{} of {} failing", grouped(failed), count_of(tests().count(), "trigger test"))
        }),
    ];
    if let Some(more) = more.into_iter().flatten().reduce(|all, next| format!("{all}, {next}")) {
        summary += &format!("\n{more}.");
    }
    checks.iter().filter_map(details).chain([summary]).collect::<Vec<_>>().join("\n\n")
}

fn details(check: &SkillCheck) -> Option<String> {
    let name = check.path.as_deref().or(check.id.as_ref().map(|id| id.as_str()))?;
    let broken = |BrokenLink { file, line, target }: &BrokenLink| format!("  broken link: {file}:{line}: {target}");
    let overlap = |overlap: &Overlap| {
        let other = &overlap.skills[usize::from(check.id.as_ref() == Some(&overlap.skills[0]))];
        format!("  overlap: {other}: {}", overlap.in_words())
    };
    let others = check.overlaps.len().saturating_sub(OVERLAPS_SHOWN);
    let held = format!("  held: agents do not get it until you run `skilltree approve {name}`");
    let lines: Vec<String> = (check.held.then_some(held).into_iter())
        .chain(check.findings.iter().map(|it| format!("  {}", finding(it))))
        .chain(check.problems.iter().map(|problem| format!("  problem: {problem}")))
        .chain(check.broken_links.iter().map(broken))
        .chain(check.unfit.iter().map(|reason| format!("  unfit: {reason}")))
        .chain(check.triggers.iter().filter(|test| test.has_failed()).map(|test| format!("  trigger test: {test}")))
        .chain(check.overlaps.iter().take(OVERLAPS_SHOWN).map(overlap))
        .chain((others > 0).then(|| format!("  overlap: {} more, which --json lists", grouped(others))))
        .collect();
    let verdict = if check.valid { "" } else { " (invalid)" };
    (!lines.is_empty()).then(|| format!("{name}{verdict}\n{}", lines.join("\n")))
}
