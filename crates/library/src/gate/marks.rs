//! What a purge remembers of a secret: hashes of the words, lines and files that seem to be it.
//!
//! The owner names a revision, and not the secret. So the secret is taken to be whatever the review knows as one, and
//! the likeliest part of what the skill's current revision no longer has.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use skilltree_bundle::hash_bytes;
use skilltree_model::{ContentHash, FileInfo, RevisionId, SkillId};

use crate::core::store::health::PurgeMark;

const SECRET_NAMES: &[&str] = &["auth", "bearer", "credential", "key", "login", "pass", "pwd", "secret", "token"];
/// Anything shorter turns up by chance.
const SHORTEST_WORD: usize = 8;
const SHORTEST_LINE: usize = 12;
/// A run of letters this long is hardly a word of prose.
const LONG_RUN: usize = 16;
/// If more than this many went, the edit was a rewrite, and they say nothing about the secret.
const MOST_WORDS: usize = 32;
const MOST_LINES: usize = 5;

/// Marks, ready to be looked for.
#[derive(Clone, Default)]
pub(crate) struct Marks {
    /// By digest, with the revision whose purge left it.
    purges: Arc<HashMap<String, RevisionId>>,
}

impl<'a> FromIterator<&'a PurgeMark> for Marks {
    fn from_iter<T: IntoIterator<Item = &'a PurgeMark>>(marks: T) -> Self {
        Self { purges: Arc::new(marks.into_iter().map(|mark| (mark.digest.clone(), mark.revision.clone())).collect()) }
    }
}

impl Marks {
    pub fn has_revision(&self, revision: &RevisionId) -> bool {
        self.purges.contains_key(revision.as_str())
    }

    /// The purge that erased this very file.
    pub fn of_file(&self, file: &FileInfo) -> Option<&RevisionId> {
        self.purges.get(file.sha256.as_str())
    }

    /// The number of the first line that has a mark, and the purge that left it.
    pub fn in_text(&self, text: &str) -> Option<(usize, &RevisionId)> {
        let mut lines = (1..).zip(if self.purges.is_empty() { "" } else { text }.lines());
        lines.find_map(|(number, line)| {
            Some((number, pieces(line).find_map(|it| self.purges.get(digest(it).as_str()))?))
        })
    }
}

/// Why a piece of text may be the secret, from the weakest reason to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Evidence {
    Line,
    /// It is no word of prose.
    OddWord,
    /// An odd word on a line that speaks of a password, key or token.
    NamedWord,
    /// The review knows it as a secret.
    Recognised,
}

/// The pieces of a purged revision that may be its secret.
#[derive(Default)]
pub(crate) struct PossibleSecrets {
    /// By digest, each with the first file that has it.
    pieces: HashMap<ContentHash, (Evidence, ContentHash)>,
    /// The files that the current revision lacks, each with whether all of it may be the secret.
    files: HashMap<ContentHash, bool>,
}

impl PossibleSecrets {
    /// Notes a file that the current revision lacks. One that was deleted outright, or is binary, is `suspect` as a whole.
    pub fn add_file(&mut self, file: &FileInfo, is_suspect: bool) {
        if file.bytes >= SHORTEST_WORD as u64 {
            self.files.insert(file.sha256.clone(), is_suspect);
        }
    }

    /// Reads text of the purged revision. `is_gone` says that the current revision lacks its file.
    pub fn add_text(&mut self, file: &FileInfo, text: &str, is_gone: bool) {
        let mut note = |piece: &str, evidence| {
            let known = self.pieces.entry(digest(piece)).or_insert_with(|| (evidence, file.sha256.clone()));
            known.0 = known.0.max(evidence);
        };
        let mut recognised = HashSet::new();
        for word in skilltree_review::secret_values(text).filter_map(telling_word) {
            recognised.insert(word);
            note(word, Evidence::Recognised);
        }
        let is_unexplained = |line: &&str| is_gone && !odd_words(line).any(|word| recognised.contains(word));
        for line in text.lines().filter(is_unexplained) {
            let lower = line.to_ascii_lowercase();
            let is_named = SECRET_NAMES.iter().any(|name| lower.contains(name));
            odd_words(line).for_each(|word| note(word, if is_named { Evidence::NamedWord } else { Evidence::OddWord }));
            whole_line(line).into_iter().for_each(|line| note(line, Evidence::Line));
        }
    }

    /// Reads text of the current revision. What the owner kept there is no secret, unless the review says so.
    pub fn rule_out(&mut self, text: &str) {
        for digest in text.lines().flat_map(pieces).map(digest) {
            if self.pieces.get(&digest).is_some_and(|(evidence, _)| *evidence != Evidence::Recognised) {
                self.pieces.remove(&digest);
            }
        }
    }

    /// A guess must not keep other people's skills out, so it holds only for skills of this `name`.
    pub fn into_marks(mut self, revision: &RevisionId, name: &SkillId) -> Vec<PurgeMark> {
        let count = |wanted| self.pieces.values().filter(|(evidence, _)| *evidence == wanted).count();
        let is_few = |evidence, most| (1..=most).contains(&count(evidence));
        let is_named = is_few(Evidence::NamedWord, MOST_WORDS);
        let is_sure = is_named || count(Evidence::Recognised) > 0;
        let guess = match is_sure {
            true => is_named.then_some(Evidence::NamedWord),
            false if is_few(Evidence::OddWord, MOST_WORDS) => Some(Evidence::OddWord),
            false => is_few(Evidence::Line, MOST_LINES).then_some(Evidence::Line),
        };
        self.pieces.retain(|_, (evidence, _)| *evidence == Evidence::Recognised || Some(*evidence) == guess);

        let mark = |digest: &str, is_for_all: bool| PurgeMark {
            revision: revision.clone(),
            digest: digest.to_owned(),
            skill_name: (!is_for_all).then(|| name.clone()),
        };
        let holders: HashSet<_> = self.pieces.values().map(|(_, file)| file).collect();
        let files = self.files.iter().filter_map(|(file, is_suspect)| {
            let may_be_it = holders.is_empty() || (*is_suspect && !is_sure);
            (holders.contains(file) || may_be_it).then(|| mark(file.as_str(), holders.contains(file)))
        });
        let pieces = self.pieces.iter().map(|(piece, (it, _))| mark(piece.as_str(), *it == Evidence::Recognised));
        [mark(revision.as_str(), true)].into_iter().chain(files).chain(pieces).collect()
    }
}

fn digest(piece: &str) -> ContentHash {
    hash_bytes(piece.as_bytes())
}

fn pieces(line: &str) -> impl Iterator<Item = &str> {
    odd_words(line).chain(whole_line(line))
}

fn whole_line(line: &str) -> Option<&str> {
    Some(line.trim()).filter(|line| line.len() >= SHORTEST_LINE)
}

/// The word that stands for a secret. It is from the middle, since all private keys of one kind begin alike.
fn telling_word(secret: &str) -> Option<&str> {
    let lines: Vec<&str> = secret.trim().lines().collect();
    odd_words(lines.get(lines.len() / 2)?).max_by_key(|word| word.len())
}

fn odd_words(line: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let mut start = 0;
    line.split_inclusive(move |c| !is_in_word(c)).filter_map(move |part| {
        let before = &line[..start];
        start += part.len();
        let word = part.trim_matches(|c: char| !c.is_ascii_alphanumeric());
        let has = |is_wanted: fn(&u8) -> bool| word.as_bytes().iter().any(is_wanted);
        let is_shouted = !has(u8::is_ascii_lowercase);
        // The name of a variable, such as `$API_KEY`, is what usually takes a secret's place.
        let is_variable =
            is_shouted && word.contains('_') && (before.ends_with(['$', '{']) || part.ends_with(['=', ':']));
        let is_odd = is_shouted
            || (has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic))
            || word.split(['-', '_']).any(|run| run.len() >= LONG_RUN);
        (word.len() >= SHORTEST_WORD && is_odd && !is_variable).then_some(word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(text: &str) -> FileInfo {
        FileInfo {
            path: "notes.md".parse().unwrap(),
            bytes: text.len() as u64,
            sha256: digest(text),
            executable: false,
        }
    }

    #[test]
    fn the_secret_is_told_from_what_went_with_it() {
        let token = format!("ghp_{}", "q7Zk2Vw9Rb4T".repeat(3));
        let (assigned, quoted) = (format!("GITHUB_TOKEN={token} # python312"), format!("Send \"{token}\"."));
        for (leaked, mended, again, harmless) in [
            (&*assigned, "Ask for it.", &*quoted, "GITHUB_TOKEN=$(pass) # python312"),
            ("Needs python312.\npassword hunter22", "Ask.", "Type hunter22.", "Needs python312.\npassword $MY_PASS"),
            ("Needs python312 and OPEN-SESAME", "Needs python312", "Say OPEN-SESAME!", "Needs python312 and a word"),
            (
                "Knock on the door.\nSay blue heron.",
                "Knock on the door.",
                "Wait.\n  Say blue heron.",
                "Knock on the door.",
            ),
        ] {
            let mut suspects = PossibleSecrets::default();
            suspects.add_text(&file(leaked), leaked, true);
            suspects.rule_out(mended);
            let revision = skilltree_bundle::revision_id(&[file(leaked)]);
            let marks: Marks = suspects.into_marks(&revision, &"notes".parse().unwrap()).iter().collect();
            let is_marked = |text| marks.in_text(text).is_some();
            assert_eq!([leaked, again, mended, harmless].map(is_marked), [true, true, false, false], "{leaked}");
        }
    }
}
