//! The links in a Markdown file that lead to other files.

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Parser, Tag};

/// The relative paths that links and images name, each with its line. Code is not searched.
pub fn file_links(markdown: &str) -> Vec<(usize, String)> {
    let line_ends: Vec<usize> = markdown.match_indices('\n').map(|(offset, _)| offset).collect();
    let links = Parser::new(markdown).into_offset_iter().filter_map(|(event, range)| match event {
        Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => None,
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some((line_ends.partition_point(|end| *end < range.start) + 1, relative_path(&dest_url)?))
        }
        _ => None,
    });
    links.collect()
}

fn relative_path(target: &str) -> Option<String> {
    let path = target.trim_start_matches("${CLAUDE_SKILL_DIR}/").split(['#', '?']).next()?;
    let is_elsewhere = path.starts_with(['/', '~']) || path.contains(':');
    // Templates are full of stand-ins such as `[title](url)` and `[report]({name}.md)`.
    let is_stand_in = !path.contains(['.', '/']) || path.contains(['{', '<', '[', '$', '*']) || path.contains("...");
    (!is_elsewhere && !is_stand_in).then(|| percent_decode_str(path).decode_utf8_lossy().into_owned())
}
