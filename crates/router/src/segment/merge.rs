//! Merges segments into one, leaving out the skills that were deleted.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Write};

use super::Segment;
use super::records::RecordWriter;

pub fn merge_in_memory(segments: &[&Segment]) -> io::Result<Segment> {
    Ok(merge(segments, Vec::new())?.into_segment())
}

/// Streams the merged records to `output`, holding only one of them at a time.
pub(super) fn merge<W: Write>(segments: &[&Segment], output: W) -> io::Result<RecordWriter<W>> {
    let mut writer = RecordWriter::new(output);
    let new_ordinals = merge_skills(segments, &mut writer)?;

    let cursor = |source: usize, position| Some(Reverse((segments[source].terms().get(position)?, source, position)));
    let mut cursors: BinaryHeap<_> = (0..segments.len()).filter_map(|source| cursor(source, 0)).collect();
    let mut postings = Vec::new();
    while let Some(Reverse((term, source, position))) = cursors.pop() {
        segments[source].for_each_posting(position, |posting| {
            if let Some(ordinal) = new_ordinals[source][posting.ordinal()] {
                postings.push(posting.moved_to(ordinal).to_bytes());
            }
        })?;
        cursors.extend(cursor(source, position + 1));
        let is_complete = cursors.peek().is_none_or(|Reverse((next, ..))| *next != term);
        if is_complete && !postings.is_empty() {
            writer.add_term(term, &postings)?;
            postings.clear();
        }
    }
    Ok(writer)
}

/// Writes the live skills, and returns where each segment's went.
fn merge_skills(segments: &[&Segment], writer: &mut RecordWriter<impl Write>) -> io::Result<Vec<Vec<Option<usize>>>> {
    let mut skills = Vec::new();
    for (source, segment) in segments.iter().enumerate() {
        let live = segment.keys().iter().enumerate().filter(|(ordinal, _)| segment.is_live(*ordinal));
        skills.extend(live.map(|(ordinal, key)| (*key, source, ordinal)));
    }
    skills.sort_unstable();

    let mut new_ordinals: Vec<_> = segments.iter().map(|segment| vec![None; segment.keys().len()]).collect();
    for (new_ordinal, (key, source, ordinal)) in skills.into_iter().enumerate() {
        writer.add_skill(key, &segments[source].leading_stems(ordinal)?)?;
        new_ordinals[source][ordinal] = Some(new_ordinal);
    }
    Ok(new_ordinals)
}
