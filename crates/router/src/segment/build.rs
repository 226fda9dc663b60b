//! Indexes a batch of skills as a new segment.

use std::io;

use foldhash::HashMap;

use super::records::RecordWriter;
use super::{Posting, Segment};
use crate::bm25::{self, PerField};
use crate::disclaimers::{body_without_disclaimers, without_disclaimers};
use crate::terms::{self, Kind};
use crate::words::for_each_word;
use crate::{Document, pairs};

/// The documents must be in ascending order of key.
pub fn build(documents: &[&Document<'_>]) -> io::Result<Segment> {
    let mut writer = RecordWriter::new(Vec::new());
    let mut builder = Builder::default();
    for (ordinal, document) in documents.iter().enumerate() {
        writer.add_skill(document.key, &builder.add(ordinal, document))?;
    }
    let mut terms: Vec<(String, TermId)> = builder.term_ids.into_iter().collect();
    terms.sort_unstable();
    for (term, id) in terms {
        writer.add_term(&term, &builder.postings[id as usize])?;
    }
    Ok(writer.into_segment())
}

type TermId = u32;

#[derive(Clone, Copy)]
struct Stem {
    id: TermId,
    code: pairs::Code,
}

#[derive(Default)]
struct Builder {
    /// Each word's stem, or none for a stop word. Stemming costs far more than looking up.
    stems: HashMap<Box<str>, Option<Stem>>,
    term_ids: HashMap<String, TermId>,
    postings: Vec<Vec<[u8; 4]>>,
    /// The weighted count of each term in the skill being added, and the terms where it is not zero.
    counts: Vec<f32>,
    counted: Vec<TermId>,
}

impl Builder {
    /// Posts a skill under its terms, and returns its leading stems.
    fn add(&mut self, ordinal: usize, document: &Document<'_>) -> Vec<u8> {
        let Document { name, description, notes, body, .. } = *document;
        let (description, notes) = (&*without_disclaimers(description), &*without_disclaimers(notes));
        let body = &*body_without_disclaimers(body);
        let fields: PerField<Vec<Stem>> = [name, description, notes, body].map(|text| self.stems_of(text));
        let weights = bm25::occurrence_weights(fields.each_ref().map(|stems| stems.len() as u32));
        for (stems, weight) in fields.iter().zip(weights) {
            stems.iter().for_each(|stem| self.count(stem.id, weight));
        }

        for (text, weight) in [name, description, notes].into_iter().zip(weights) {
            for_each_word(text, |word, _| {
                if !terms::is_stop_word(word) {
                    self.count_term(Kind::SummaryWord.term(word), weight);
                }
            });
        }
        // Only a description with a disclaimer has become shorter.
        if description.len() < document.description.len() {
            for_each_word(document.description, |word, _| {
                let stem = self.stems_of(word).pop().map(|stem| stem.id);
                if stem.is_some_and(|stem| fields[..3].iter().flatten().all(|kept| kept.id != stem)) {
                    self.count_term(Kind::RuledOut.term(&terms::stem(word)), 1.0);
                }
            });
        }
        let [name_weight, description_weight, ..] = weights;
        for_each_word(name, |word, _| self.count_term(Kind::NameWord.term(word), name_weight));
        for (text, weight) in [(name, name_weight), (document.description, description_weight)] {
            if let Some(term) = terms::verbatim(text) {
                self.count_term(term, weight);
            }
        }

        for id in self.counted.drain(..) {
            let impact = bm25::impact(std::mem::take(&mut self.counts[id as usize]), bm25::WORD_SATURATION);
            self.postings[id as usize].push(Posting::new(ordinal, impact).to_bytes());
        }
        pairs::leading_stems(fields.each_ref().map(|stems| stems.iter().map(|stem| stem.code)))
    }

    fn stems_of(&mut self, text: &str) -> Vec<Stem> {
        let mut stems = Vec::with_capacity(text.len() / 8);
        for_each_word(text, |word, _| {
            let known = self.stems.get(word).copied();
            if let Some(stem) = known.unwrap_or_else(|| self.learn(word)) {
                stems.push(stem);
            }
        });
        stems
    }

    fn learn(&mut self, word: &str) -> Option<Stem> {
        let stem = (!terms::is_stop_word(word)).then(|| {
            let stem = terms::stem(word);
            Stem { id: self.id_of(Kind::Stem.term(&stem)), code: pairs::code(&stem) }
        });
        self.stems.insert(word.into(), stem);
        stem
    }

    fn id_of(&mut self, term: String) -> TermId {
        *self.term_ids.entry(term).or_insert_with(|| {
            self.postings.push(Vec::new());
            self.counts.push(0.0);
            (self.counts.len() - 1) as TermId
        })
    }

    fn count_term(&mut self, term: String, weight: f32) {
        let id = self.id_of(term);
        self.count(id, weight);
    }

    fn count(&mut self, id: TermId, weight: f32) {
        let count = &mut self.counts[id as usize];
        if *count == 0.0 {
            self.counted.push(id);
        }
        *count += weight;
    }
}
