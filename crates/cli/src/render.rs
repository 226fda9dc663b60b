//! Results as a person reads them in a terminal.

use std::fmt::Display;

use skilltree_model::health::Finding;
use skilltree_model::{
    Event, FileConflict, LineConflict, NodeType, Provenance, Skill, SkillId, SkillState, SkillSummary, TreeNode,
    count_of, first_sentence, grouped, shorten,
};

pub const NAMES_SHOWN: usize = 8;
const SUMMARY_CHARS: usize = 70;

pub fn skills(skills: &[SkillSummary]) -> String {
    table(skills.iter().map(|skill| {
        let mark = if skill.state == SkillState::Held { "(held for review) " } else { "" };
        let summary = format!("{mark}{}", summary(&skill.description));
        [skill.id.to_string(), skill.placement().branch_id(), skill.scope.to_string(), summary]
    }))
}

pub fn tree(root: &TreeNode) -> String {
    fn draw(node: &TreeNode, lead: &str, indent: &str, lines: &mut Vec<String>) {
        lines.push(match node.count {
            Some(_) => format!("{lead}{} ({})", node.name, node.leaves()),
            None if node.kind == NodeType::Workflow => format!("{lead}{} (workflow)", node.id),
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
    let facts = facts.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?]));
    let facts = table(facts.chain(skill.provenance.iter().flat_map(provenance_facts)));
    let files = table(skill.files.iter().map(|file| {
        let mode = if file.executable { "executable" } else { "" };
        [file.path.to_string(), count_of(file.bytes as usize, "byte"), mode.to_owned()]
    }));
    format!("{facts}\n\n{files}\n\n{}", skill.instructions)
}

/// The lines that `show` adds.
fn provenance_facts(provenance: &Provenance) -> Vec<[String; 2]> {
    let conflict = provenance.conflict.iter().map(|conflict| {
        let (id, revision) = (&conflict.id, conflict.source_revision.short());
        (
            "Conflict",
            format!("its source now has {id}@{revision}; run `skilltree settle {id} --keep edit` or `--keep source`"),
        )
    });
    conflict.chain(provenance.facts()).map(|(label, text)| [label.to_lowercase(), text]).collect()
}

pub fn events(events: &[Event]) -> String {
    table(events.iter().map(|event| {
        let quote = match event.detail.task_text() {
            None | Some("") => String::new(),
            Some(text) => format!(": \"{}\"", shorten(&text.replace(char::is_whitespace, " "), SUMMARY_CHARS)),
        };
        [format!("{:.0}", event.at), format!("{} ({})", event.actor, event.channel), format!("{}{quote}", event.title)]
    }))
}

/// Two lines: what was found and where, and the text at fault.
pub fn finding(finding: &Finding) -> String {
    format!("{}: {finding}\n      {}", finding.severity, finding.excerpt)
}

pub fn some_of(ids: &[SkillId]) -> String {
    first_of(ids, NAMES_SHOWN)
}

pub fn first_of(items: &[impl Display], most: usize) -> String {
    let named = items.iter().take(most).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if items.len() > most { format!("{named} and {} more", grouped(items.len() - most)) } else { named }
}

pub fn indented(text: &str) -> String {
    format!("  {}", text.replace('\n', "\n  "))
}

pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub fn summary(description: &str) -> String {
    shorten(first_sentence(description), SUMMARY_CHARS)
}

pub fn table<const COLUMNS: usize>(rows: impl Iterator<Item = [String; COLUMNS]>) -> String {
    let rows: Vec<_> = rows.collect();
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let cells: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Both sides of each overlap, as a diff from the library's lines to the other side's.
pub fn conflicts(files: &[FileConflict]) -> String {
    let overlap = |file: &FileConflict, LineConflict { line, current, incoming }: &LineConflict| {
        let side = |sign: char, text: &str| text.lines().map(|line| format!("\n  {sign} {line}")).collect::<String>();
        format!(
            "{}:{line}, in the library (<) and on the other side (>):{}{}",
            file.path,
            side('<', current),
            side('>', incoming)
        )
    };
    let of_file = |file: &FileConflict| match file.overlaps.is_empty() {
        true => format!("{}: {}", file.path, FileConflict::WHOLE_FILE),
        false => file.overlaps.iter().map(|lines| overlap(file, lines)).collect::<Vec<_>>().join("\n"),
    };
    files.iter().map(of_file).collect::<Vec<_>>().join("\n")
}
