//! The paths in a text that may lead out of its skill.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::links::file_links;

/// What a path starts from, as Claude Code and the scripts written for it spell that.
static START: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?:\$\{?|[{<])?[A-Z_]*(?:(PLUGIN_ROOT)|(SKILL_DIR|baseDir))(?::?-[^} \n]*)?[}>]?["']?/|\.\./"#;
    Regex::new(pattern).expect("the pattern is fixed, and tested")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    /// The plugin's folder.
    Root,
    Skill,
    /// The folder of the file that has the mention.
    File,
}

#[derive(Debug)]
pub(crate) struct Mention {
    pub(crate) start: Start,
    pub(crate) path: String,
    /// Whether it surely means a file that came with the skill. `cd ../web` is about the user's project.
    pub(crate) is_certain: bool,
}

impl Mention {
    /// One whole reference.
    pub(crate) fn parse(reference: &str) -> Self {
        let (start, path) = match next_start(reference, 0) {
            Some((start @ (Start::Root | Start::Skill), _, at)) => (start, &reference[at..]),
            _ => (Start::File, reference),
        };
        Self { start, path: path.split('#').next().unwrap_or(path).to_owned(), is_certain: true }
    }
}

/// Most texts mention nothing, and this is far cheaper than parsing them.
pub(crate) fn may_mention(text: &str) -> bool {
    text.contains("../") || text.contains("PLUGIN_ROOT")
}

/// The links of a Markdown text, and the written paths of any text.
pub(crate) fn mentions(text: &str, is_markdown: bool) -> Vec<Mention> {
    let links = if is_markdown { file_links(text) } else { Vec::new() };
    let links = links.into_iter().map(|(_, path)| Mention { start: Start::File, path, is_certain: true });
    // A link's target may go on, with an escape or after a space, and is then among the links.
    let is_cut_link = |range: &Range<usize>| {
        is_markdown
            && text[..range.start].trim_end_matches('<').ends_with("](")
            && text[range.end..].starts_with(['%', ' '])
    };
    let written = written_paths(text).into_iter().filter(|(range, _)| !is_cut_link(range));
    links.chain(written.map(|(_, mention)| mention)).collect()
}

/// The paths that start with `../` or with a variable for a folder. Each range covers the variable too.
pub(crate) fn written_paths(text: &str) -> Vec<(Range<usize>, Mention)> {
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some((start, first, at)) = next_start(text, from) {
        let is_in_path = |c: char| c.is_alphanumeric() || "-_./@+".contains(c);
        from = text[at..].find(|c| !is_in_path(c)).map_or(text.len(), |length| at + length);
        let (mut path, after) = (&text[at..from], &text[from..]);
        if goes_on_as_pattern(path, after) {
            path = &path[..path.rfind('/').unwrap_or(0)];
        } else if !path.ends_with("/..") {
            path = path.trim_end_matches('.');
        }
        let is_elided = text[..at].ends_with('.') || path.contains("...");
        if !is_elided {
            let mention = Mention { start, path: path.to_owned(), is_certain: start != Start::File };
            found.push((first..at + path.len(), mention));
        }
    }
    found
}

/// `guides/{topic}.md` and `guides/*.md` name the folder, while `**guides/a.md**` is only bold.
fn goes_on_as_pattern(path: &str, after: &str) -> bool {
    after.starts_with(['{', '$', '['])
        || (after.starts_with('<') && !after.starts_with("</"))
        || (after.starts_with('*') && (path.ends_with(['/', '-', '_']) || after.starts_with("*.")))
}

/// What the next path starts from, where in the text its variable begins, and where the path itself does.
fn next_start(text: &str, from: usize) -> Option<(Start, usize, usize)> {
    let groups = START.captures_at(text, from)?;
    let whole = groups.get(0)?;
    Some(match (groups.get(1), groups.get(2)) {
        (Some(_), _) => (Start::Root, whole.start(), whole.end()),
        (_, Some(_)) => (Start::Skill, whole.start(), whole.end()),
        _ => (Start::File, whole.start(), whole.start()),
    })
}
