//! Results as a person reads them in a terminal.

use skilltree_model::{
    Event, EventDetail, ImportReport, KeyInfo, Route, RouteStatus, Skill, SkillId, SkillSummary, TreeNode, count_of,
    first_sentence, grouped, percent, shorten,
};

const SUMMARY_CHARS: usize = 70;
const IDS_NAMED: usize = 8;

pub fn skills(skills: &[SkillSummary]) -> String {
    table(skills.iter().map(|skill| {
        [skill.id.to_string(), skill.placement().branch_id(), skill.scope.to_string(), summary(&skill.description)]
    }))
}

pub fn tree(root: &TreeNode) -> String {
    fn draw(node: &TreeNode, lead: &str, indent: &str, lines: &mut Vec<String>) {
        lines.push(match node.count {
            Some(count) => format!("{lead}{} ({count})", node.name),
            None => format!("{lead}{}", node.id),
        });
        for (place, child) in node.children().iter().enumerate() {
            let (fork, rail) =
                if place + 1 == node.children().len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            draw(child, &format!("{indent}{fork}"), &format!("{indent}{rail}"), lines);
        }
    }
    let mut lines = Vec::new();
    draw(root, "", "", &mut lines);
    lines.join("\n")
}

pub fn skill(skill: &Skill) -> String {
    let summary = &skill.summary;
    let facts = [
        ("id", Some(summary.id.to_string())),
        ("place", Some(summary.placement().branch_id())),
        ("scope", Some(summary.scope.to_string())),
        ("state", Some(summary.state.to_string())),
        ("project", summary.project.clone()),
        ("version", summary.version.clone()),
        ("revision", Some(summary.revision.to_string())),
        ("from", skill.origin.clone()),
    ];
    let facts = table(facts.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])));
    let files = table(skill.files.iter().map(|file| {
        let mode = if file.executable { "executable" } else { "" };
        [file.path.to_string(), count_of(file.bytes as usize, "byte"), mode.to_owned()]
    }));
    format!("{facts}\n\n{files}\n\n{}", skill.instructions)
}

pub fn route(route: &Route) -> String {
    let verdict = match (&route.selected_skill, route.status) {
        (Some(id), _) => format!("{id} ({})", percent(route.confidence)),
        (None, RouteStatus::NoMatch) => "No skill fits.".to_owned(),
        (None, _) => route.question().to_owned(),
    };
    let path: Vec<String> =
        route.trace.iter().map(|step| format!("{} {}", step.id, percent(step.confidence))).collect();
    let facts = [("path", path.join(" > ")), ("words", route.words.join(", ")), ("decided by", route.decided_by())];
    let facts =
        table(facts.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| [name.to_owned(), value]));
    let candidates = table(route.candidates.iter().map(|candidate| {
        [format!("{:>4}", percent(candidate.probability)), candidate.id.to_string(), summary(&candidate.description)]
    }));
    [verdict, candidates, facts].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub fn events(events: &[Event]) -> String {
    table(events.iter().map(|event| {
        let quote = match &event.detail {
            EventDetail::Route { query: text, .. } | EventDetail::AgentReport { summary: text, .. } => {
                format!(": \"{}\"", shorten(&text.replace(char::is_whitespace, " "), SUMMARY_CHARS))
            }
            _ => String::new(),
        };
        [format!("{:.0}", event.at), format!("{} ({})", event.actor, event.channel), format!("{}{quote}", event.title)]
    }))
}

pub fn keys(keys: &[KeyInfo]) -> String {
    table(keys.iter().map(|key| [key.id.clone(), key.profile.clone(), format!("{:.0}", key.created_at)]))
}

pub fn import(report: &ImportReport) -> String {
    let mut lines = vec![format!(
        "{} {}: {} added, {} updated, {} unchanged.",
        if report.applied { "Imported" } else { "Would import" },
        count_of(report.skill_count(), "skill"),
        grouped(report.added.len()),
        grouped(report.updated.len()),
        grouped(report.unchanged.len()),
    )];
    for (verb, ids) in [("added", &report.added), ("updated", &report.updated)] {
        if !ids.is_empty() {
            let named: Vec<&str> = ids.iter().take(IDS_NAMED).map(SkillId::as_str).collect();
            let rest = if ids.len() > IDS_NAMED {
                format!(" and {} more", grouped(ids.len() - IDS_NAMED))
            } else {
                String::new()
            };
            lines.push(format!("  {verb}: {}{rest}", named.join(", ")));
        }
    }
    if !report.archived_examples.is_empty() {
        let verb = if report.applied { "Archived" } else { "Would archive" };
        let examples = count_of(report.archived_examples.len(), "example");
        lines.push(format!("{verb} {examples}; `skilltree examples on` brings them back."));
    }
    lines.join("\n")
}

fn summary(description: &str) -> String {
    shorten(first_sentence(description), SUMMARY_CHARS)
}

fn table<const COLUMNS: usize>(rows: impl Iterator<Item = [String; COLUMNS]>) -> String {
    let rows: Vec<_> = rows.collect();
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let cells: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
