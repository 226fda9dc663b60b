//! Results as a person reads them in a terminal.

use skilltree_model::{Event, NodeType, Skill, SkillState, SkillSummary, TreeNode, count_of, first_sentence, shorten};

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
    let facts = table(facts.chain(skill.provenance.iter().flat_map(crate::sources::provenance_facts)));
    let files = table(skill.files.iter().map(|file| {
        let mode = if file.executable { "executable" } else { "" };
        [file.path.to_string(), count_of(file.bytes as usize, "byte"), mode.to_owned()]
    }));
    format!("{facts}\n\n{files}\n\n{}", skill.instructions)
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
