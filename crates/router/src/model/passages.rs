//! The parts of a skill that are embedded. A change here needs a new format for the vectors' files.

use crate::Document;
use crate::disclaimers::{body_without_disclaimers, without_disclaimers};
use crate::vectors::MOST_SECTIONS;

/// In bytes. A section with less prose says too little.
const LEAST_PROSE: usize = 40;
/// In bytes: more than the model reads of a section.
const ENOUGH_PROSE: usize = 600;

pub fn summary(skill: &Document<'_>) -> String {
    format!("{}. {}", spoken_name(skill), without_disclaimers(skill.description))
}

/// The openings of the body's first sections, without code. Each names the skill, since it is read alone.
pub fn sections(skill: &Document<'_>) -> Vec<String> {
    let (name, body) = (spoken_name(skill), body_without_disclaimers(skill.body));
    let mut is_in_code = false;
    let mut lines = body.lines().map(str::trim).filter(|line| {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        is_in_code ^= is_fence;
        !is_fence && !is_in_code
    });

    let mut sections = Vec::new();
    let mut next_heading = Some("");
    while sections.len() < MOST_SECTIONS
        && let Some(current) = next_heading
    {
        let mut prose = String::new();
        next_heading = lines.find_map(|line| {
            heading(line).or_else(|| {
                push_plain(&mut prose, line);
                None
            })
        });
        if prose.len() > LEAST_PROSE {
            let mut title = String::new();
            push_plain(&mut title, current);
            sections.push(format!("{name}:{title}.{prose}"));
        }
    }
    sections
}

fn spoken_name(skill: &Document<'_>) -> String {
    skill.name.replace(['-', '_'], " ")
}

fn heading(line: &str) -> Option<&str> {
    let text = line.trim_start_matches('#');
    ((1..=6).contains(&(line.len() - text.len())) && text.starts_with([' ', '\t'])).then_some(text)
}

/// Adds a line's words, each after a space, without Markdown's marks and addresses.
fn push_plain(prose: &mut String, line: &str) {
    let outside_links = line.split("](").enumerate().map(|(number, part)| match part.split_once(')') {
        Some((_address, after)) if number > 0 => after,
        _ => part,
    });
    let words = outside_links
        .flat_map(str::split_whitespace)
        .filter(|word| !word.contains("://"))
        .flat_map(|word| word.split(['*', '_', '`', '|', '#', '>', '[', ']']))
        .flat_map(|word| word.split("--"))
        .filter(|word| !matches!(*word, "" | "-"));
    for word in words {
        if prose.len() >= ENOUGH_PROSE {
            break;
        }
        prose.extend([" ", word]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sections_are_plain_prose_under_the_name() {
        let body = "Before any heading there is a **long** enough lead.\n# Brief\nToo short.\n## The `steps`\n\
                    ```sh\n# a comment\n```\n- Read [the guide](guide.md) at https://example.com\n\
                    |---|\n| and then tidy every shelf |";
        let skill = Document { key: 0, name: "tidy-up", description: "", notes: "", body };
        assert_eq!(
            sections(&skill),
            [
                "tidy up:. Before any heading there is a long enough lead.",
                "tidy up: The steps. Read the guide at and then tidy every shelf"
            ]
        );
    }
}
