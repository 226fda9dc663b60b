//! The terms that the index files skills under. A change here needs a new file format.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};

use crate::words::for_each_word;

/// A term's first character, which keeps each kind together in the sorted dictionary.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Kind {
    /// The stem of a word anywhere in a skill.
    Stem = b's',
    /// A whole word of the name, description or notes: what beginnings and typos are matched against.
    SummaryWord = b'w',
    /// A whole word of the name, in which a search also looks for parts.
    NameWord = b'n',
    /// A stem that the description has only where it says what the skill is not for.
    RuledOut = b'x',
    /// A digest of the entire name or description.
    Verbatim = b'v',
}

impl Kind {
    pub fn term(self, text: &str) -> String {
        let mut term = String::with_capacity(text.len() + 1);
        term.push(char::from(self as u8));
        term.push_str(text);
        term
    }
}

pub fn stem(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        Stemmer::create(Algorithm::English).stem(word)
    } else {
        Cow::Borrowed(word)
    }
}

/// The term shared by texts with the same words in the same order, if there are any words.
pub fn verbatim(text: &str) -> Option<String> {
    // FNV-1a, because the digest is saved and must be the same in every build.
    let mut digest: Option<u64> = None;
    for_each_word(text, |word, _| {
        let mix = |digest: u64, byte: u8| (digest ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        digest = Some(word.bytes().chain([b' ']).fold(digest.unwrap_or(0xcbf2_9ce4_8422_2325), mix));
    });
    digest.map(|digest| Kind::Verbatim.term(&format!("{digest:x}")))
}

/// Whether a word says nothing about a task's subject.
pub fn is_stop_word(word: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    SET.contains(word)
}

const STOP_WORDS: &str = "\
    a about above after again against all also am an and any are aren as at be because been before being below \
    between both but by can cannot could couldn d did didn do does doesn doing don done during each either else etc \
    even ever every few for from further get gets getting got had hadn has hasn have haven having he her here hers \
    herself him himself his how i if im in into is isn it its itself ive just let ll m may me might more most much \
    must my myself need needs no nor not now of off on once only or other our ours ourselves out over own please re \
    really s same shall she should shouldn so some something such t than that thats the their theirs them \
    themselves then there theres these they this those through to too under until up us ve very want wants was wasn \
    we were weren what whats when where whether which while who whom whose why will with won would wouldn yet you \
    your yours yourself";
