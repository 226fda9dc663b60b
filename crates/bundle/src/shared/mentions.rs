//! The paths in a text that may lead out of its skill.

use std::sync::LazyLock;

use regex::Regex;

use crate::links::file_links;

/// What a path starts from, as Claude Code and the scripts written for it spell that.
static START: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?:(PLUGIN_ROOT)|(SKILL_DIR|baseDir))(?::?-[^} \n]*)?[}>]?["']?/|\.\./"#;
    Regex::new(pattern).expect("the pattern is fixed, and tested")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    /// The plugin's folder.
    Root,
    Skill,
    /// The folder of the file that has the mention.
    File,
}

#[derive(Debug)]
pub(super) struct Mention {
    pub(super) start: Start,
    pub(super) path: String,
    /// Whether it surely means a file that came with the skill. `cd ../web` is about the user's project.
    pub(super) is_certain: bool,
}

impl Mention {
    /// One whole reference.
    pub(super) fn parse(reference: &str) -> Self {
        let (start, path) = match next_start(reference, 0) {
            Some((start @ (Start::Root | Start::Skill), at)) => (start, &reference[at..]),
            _ => (Start::File, reference),
        };
        Self { start, path: path.split('#').next().unwrap_or(path).to_owned(), is_certain: true }
    }
}

/// Most texts mention nothing, and this is far cheaper than parsing them.
pub(super) fn may_mention(text: &str) -> bool {
    text.contains("../") || text.contains("PLUGIN_ROOT")
}

/// The links of a Markdown text, and in any text the paths that start with `../` or with a variable for a folder.
pub(super) fn mentions(text: &str, is_markdown: bool) -> Vec<Mention> {
    let links = if is_markdown { file_links(text) } else { Vec::new() };
    let mut found: Vec<Mention> =
        links.into_iter().map(|(_, path)| Mention { start: Start::File, path, is_certain: true }).collect();
    let mut from = 0;
    while let Some((start, at)) = next_start(text, from) {
        let is_in_path = |c: char| c.is_alphanumeric() || "-_./@+".contains(c);
        from = text[at..].find(|c| !is_in_path(c)).map_or(text.len(), |length| at + length);
        let mut path = &text[at..from];
        // `guides/{topic}.md` and `guides/*.md` name the folder, while `**guides/a.md**` is only bold.
        let is_pattern =
            text[from..].starts_with('*') && (path.ends_with(['/', '-', '_']) || text[from..].starts_with("*."));
        if is_pattern
            || text[from..].starts_with(['{', '$', '['])
            || (text[from..].starts_with('<') && !text[from..].starts_with("</"))
        {
            path = &path[..path.rfind('/').unwrap_or(0)];
        } else if !path.ends_with("/..") {
            path = path.trim_end_matches('.');
        }
        let is_elided = text[..at].ends_with('.') || path.contains("...");
        // A link's target may go on, with an escape or after a space, and is then among the links.
        let is_cut_link = is_markdown && (text[..at].ends_with("](") || text[..at].ends_with("](<"));
        if !is_elided && !(is_cut_link && text[from..].starts_with(['%', ' '])) {
            found.push(Mention { start, path: path.to_owned(), is_certain: start != Start::File });
        }
    }
    found
}

/// What the next path starts from, and where in the text it begins.
fn next_start(text: &str, from: usize) -> Option<(Start, usize)> {
    let groups = START.captures_at(text, from)?;
    let whole = groups.get(0)?;
    Some(match (groups.get(1), groups.get(2)) {
        (Some(_), _) => (Start::Root, whole.end()),
        (_, Some(_)) => (Start::Skill, whole.end()),
        _ => (Start::File, whole.start()),
    })
}
