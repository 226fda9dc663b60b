//! Where a Markdown text has code, which a reader sees as it is written.

use std::cell::OnceCell;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};
use skilltree_model::{BundlePath, limits};

/// Parsed on first use, since most texts have no finding.
pub struct Code<'text> {
    /// Empty if the file is not Markdown, or is too long to parse. Nothing in it then counts as code.
    text: &'text str,
    /// In order, each with whether it is a span within a line.
    places: OnceCell<Vec<(Range<usize>, bool)>>,
}

impl<'text> Code<'text> {
    pub fn in_file(file: &BundlePath, text: &'text str) -> Self {
        let is_parsed = file.is_markdown() && text.len() as u64 <= limits::SKILL_MD_BYTES;
        Self { text: if is_parsed { text } else { "" }, places: OnceCell::new() }
    }

    /// The span or block that holds this offset.
    pub fn around(&self, at: usize) -> Option<Range<usize>> {
        self.after(at).first().map(|(place, _)| place.clone()).filter(|place| place.contains(&at))
    }

    /// The spans that lie within a range, with their backticks.
    pub fn spans(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let within = self.after(range.start).iter().take_while(move |(place, _)| place.end <= range.end);
        within.filter(move |(place, is_span)| *is_span && place.start >= range.start).map(|(place, _)| place.clone())
    }

    fn after(&self, at: usize) -> &[(Range<usize>, bool)] {
        let places = self.places.get_or_init(|| {
            let places = Parser::new(self.text).into_offset_iter().filter_map(|(event, range)| match event {
                Event::Code(_) => Some((range, true)),
                Event::Start(Tag::CodeBlock(_)) => Some((range, false)),
                _ => None,
            });
            places.collect()
        });
        &places[places.partition_point(|(place, _)| place.end <= at)..]
    }
}
