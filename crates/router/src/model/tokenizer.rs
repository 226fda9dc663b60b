//! BERT's uncased WordPiece tokenizer, which reads no more of a text than the model will see.

use std::collections::BTreeMap;

use bytemuck::cast_slice;
use safetensors::Dtype;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::prepared::Prepared;
use crate::segment::Dictionary;
use crate::terms;

const UNKNOWN: i32 = 100;
const START: i32 = 101;
const END: i32 = 102;
/// In characters. A longer word is unknown.
const LONGEST_WORD: usize = 100;

pub struct Tokenizer {
    pieces: Dictionary,
    /// By position in `pieces`.
    ids: Vec<u16>,
    /// In ascending order.
    fillers: Vec<u16>,
}

#[derive(Deserialize)]
struct TokenizerFile {
    model: Vocabulary,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: BTreeMap<String, u16>,
}

impl Tokenizer {
    /// From a `tokenizer.json`.
    pub fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        let mut tokenizer = Self { pieces: Dictionary::default(), ids: Vec::new(), fillers: Vec::new() };
        for (piece, id) in serde_json::from_slice::<TokenizerFile>(json)?.model.vocab {
            if terms::is_stop_word(&piece) || !piece.ends_with(char::is_alphanumeric) {
                tokenizer.fillers.push(id);
            }
            tokenizer.pieces.push(&piece);
            tokenizer.ids.push(id);
        }
        tokenizer.fillers.sort_unstable();
        Ok(tokenizer)
    }

    /// What [`Self::from_prepared`] reads, which is many times quicker than the JSON.
    pub fn tensors(&self) -> [(&'static str, Dtype, &[u8]); 4] {
        [
            ("pieces.text", Dtype::U8, self.pieces.text.as_bytes()),
            ("pieces.ends", Dtype::U32, cast_slice(&self.pieces.ends)),
            ("pieces.ids", Dtype::U16, cast_slice(&self.ids)),
            ("pieces.fillers", Dtype::U16, cast_slice(&self.fillers)),
        ]
    }

    pub fn from_prepared(prepared: &Prepared) -> Option<Self> {
        let text = str::from_utf8(prepared.tensor("pieces.text")?).ok()?.to_owned();
        Some(Self {
            pieces: Dictionary { text, ends: prepared.tensor("pieces.ends")?.to_vec() },
            ids: prepared.tensor("pieces.ids")?.to_vec(),
            fillers: prepared.tensor("pieces.fillers")?.to_vec(),
        })
    }

    /// At most `limit` tokens, counting the two that mark the start and the end.
    pub fn encode(&self, text: &str, limit: usize) -> Vec<i32> {
        let mut tokens = vec![START];
        let mut word = String::new();
        let visible = text.chars().filter(|&c| !is_invisible(c));
        let unaccented = visible.nfd().filter(|c| c.general_category() != GeneralCategory::NonspacingMark);
        for c in unaccented.flat_map(char::to_lowercase).chain([' ']) {
            if tokens.len() >= limit {
                break;
            } else if c.is_whitespace() {
                self.end_word(&mut word, &mut tokens);
            } else if stands_alone(c) {
                self.end_word(&mut word, &mut tokens);
                word.push(c);
                self.end_word(&mut word, &mut tokens);
            } else {
                word.push(c);
            }
        }
        tokens.truncate(limit - 1);
        tokens.push(END);
        tokens
    }

    /// Whether a token is a stop word, a punctuation mark or a marker.
    pub fn is_filler(&self, token: i32) -> bool {
        self.fillers.binary_search(&(token as u16)).is_ok()
    }

    fn end_word(&self, word: &mut String, tokens: &mut Vec<i32>) {
        tokens.extend(self.split(word).unwrap_or_else(|| vec![UNKNOWN]));
        word.clear();
    }

    /// Takes the longest known piece again and again.
    fn split(&self, word: &str) -> Option<Vec<i32>> {
        if word.chars().nth(LONGEST_WORD).is_some() {
            return None;
        }
        let (mut tokens, mut start) = (Vec::new(), 0);
        while start < word.len() {
            let mark = if start == 0 { "" } else { "##" };
            let rest = [mark, &word[start..]].concat();
            let mut ends = (mark.len() + 1..=rest.len()).rev();
            let (end, position) = ends.find_map(|end| Some((end, self.pieces.position(rest.get(..end)?)?)))?;
            tokens.push(i32::from(self.ids[position]));
            start += end - mark.len();
        }
        Some(tokens)
    }
}

fn is_invisible(c: char) -> bool {
    use GeneralCategory::{Control, Format, PrivateUse};
    !matches!(c, '\t' | '\n' | '\r')
        && (c == '\u{FFFD}' || matches!(c.general_category(), Control | Format | PrivateUse))
}

/// Punctuation and Han characters are words of their own.
fn stands_alone(c: char) -> bool {
    c.is_ascii_punctuation()
        || c.general_category_group() == GeneralCategoryGroup::Punctuation
        || matches!(c, '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}')
        || matches!(c, '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{2FA1F}')
}
