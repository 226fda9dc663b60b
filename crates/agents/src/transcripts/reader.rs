//! Reads one transcript from where the last reading stopped, a line at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use memchr::memmem::Finder;
use ruzstd::decoding::StreamingDecoder;
use serde::{Deserialize, Serialize};
use skilltree_model::Agent;

use super::entry::{Entry, Session};
use super::files::{Form, Transcript};
use super::{claude, codex, gemini};

/// A longer line holds a picture or a tool's output, and is skipped without being kept in memory.
pub(super) const LINE_BYTES: u64 = 8 << 20;
const BUFFER_BYTES: usize = 128 << 10;

type Parser = fn(&[u8], &mut Session, &mut dyn FnMut(Entry));

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Uses,
    UsesAndPrompts,
}

/// The end of the last whole line that was read, and what was known there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Position {
    pub offset: u64,
    pub session: Session,
}

/// Is given each entry, with the session as it was after that line.
pub(super) type Visit<'a> = &'a mut dyn FnMut(Entry, &Session);

/// Starts anew if the file cannot go on from `from`. `advance` is told how many of its bytes are behind.
pub(super) fn read(
    transcript: &Transcript,
    from: Option<Position>,
    wanted: Wanted,
    visit: Visit<'_>,
    advance: &dyn Fn(u64),
) -> io::Result<Position> {
    let mut file = File::open(&transcript.path)?;
    let from = from.filter(|it| transcript.form == Form::Lines && ends_line(&mut file, it.offset));
    let mut position = from.unwrap_or_else(|| Position { offset: 0, session: transcript.session_at_start() });
    file.seek(SeekFrom::Start(position.offset))?;
    let mut file = BufReader::with_capacity(BUFFER_BYTES, file);
    match transcript.form {
        Form::Lines => read_lines(&mut file, transcript.agent, wanted, &mut position, visit, advance)?,
        Form::Compressed => {
            let mut lines = BufReader::new(StreamingDecoder::new(file).map_err(io::Error::other)?);
            read_lines(&mut lines, transcript.agent, wanted, &mut position, visit, &|_| {})?;
        }
        Form::Document => {
            let start = position.session.clone();
            gemini::parse_document(file, &mut position.session, &mut |entry| visit(entry, &start))?;
        }
    }
    Ok(position)
}

fn ends_line(file: &mut File, offset: u64) -> bool {
    let mut last = [0];
    offset > 0
        && file.seek(SeekFrom::Start(offset - 1)).and_then(|_| file.read_exact(&mut last)).is_ok()
        && last == *b"\n"
}

fn read_lines(
    source: &mut dyn BufRead,
    agent: Agent,
    wanted: Wanted,
    position: &mut Position,
    visit: Visit<'_>,
    advance: &dyn Fn(u64),
) -> io::Result<()> {
    let (parse, signs) = format_of(agent, wanted);
    let (mut line, mut entries) = (Vec::new(), Vec::new());
    loop {
        line.clear();
        let mut length = source.take(LINE_BYTES).read_until(b'\n', &mut line)? as u64;
        let is_whole = line.ends_with(b"\n");
        if !is_whole && length == LINE_BYTES {
            length += source.skip_until(b'\n')? as u64;
        } else if signs.iter().any(|sign| sign.find(&line).is_some()) {
            // The agent may still be writing the last line, so it is read again next time. Its ids make that harmless.
            let mut scratch = (!is_whole).then(|| position.session.clone());
            let session = scratch.as_mut().unwrap_or(&mut position.session);
            parse(&line, session, &mut |entry| entries.push(entry));
            entries.drain(..).for_each(|entry| visit(entry, session));
        }
        if !is_whole && length < LINE_BYTES {
            return Ok(());
        }
        position.offset += length;
        advance(position.offset);
    }
}

/// Searching a line is many times faster than parsing it, and few lines matter.
fn format_of(agent: Agent, wanted: Wanted) -> (Parser, Vec<Finder<'static>>) {
    let (parse, of_use, of_prompts): (Parser, _, _) = match agent {
        Agent::Codex => (codex::parse, codex::SIGNS_OF_USE, codex::SIGNS_OF_PROMPTS),
        Agent::Gemini => (gemini::parse, gemini::SIGNS_OF_USE, gemini::SIGNS_OF_PROMPTS),
        _ => (claude::parse, claude::SIGNS_OF_USE, claude::SIGNS_OF_PROMPTS),
    };
    let signs = of_use.iter().chain(of_prompts.iter().filter(|_| wanted == Wanted::UsesAndPrompts));
    (parse, signs.map(|sign| Finder::new(*sign)).collect())
}
