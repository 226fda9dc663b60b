//! Searching text in one pass.

use regex::bytes::{Regex, RegexBuilder};

/// Patterns work on bytes, where a word's boundary needs no Unicode tables and never leaves the fast engine.
pub fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the pattern is fixed, and tested")
}

/// Numbers the lines at offsets that only grow.
pub struct Lines<'text> {
    text: &'text [u8],
    offset: usize,
    number: usize,
}

impl<'text> Lines<'text> {
    pub fn of(text: &'text str) -> Self {
        Self { text: text.as_bytes(), offset: 0, number: 1 }
    }

    pub fn number_at(&mut self, offset: usize) -> usize {
        let ends_line = |at: &usize| match self.text[*at] {
            b'\r' => self.text.get(at + 1) != Some(&b'\n'),
            byte => byte == b'\n',
        };
        self.number += (self.offset..offset).filter(ends_line).count();
        self.offset = offset;
        self.number
    }
}
