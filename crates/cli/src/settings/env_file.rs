//! The data folder's `.env`. A value is taken as it is written, or the file is refused.
//!
//! The usual parsers expand `$NAME` and backslashes, which silently shortens tokens, passwords and Windows paths.

use std::collections::HashMap;
use std::path::Path;

use skilltree_model::{Error, Result};

/// What is wrong with a line, and what to do. Neither quotes the line, which may hold a secret.
type Complaint = (&'static str, &'static str);

const NO_SETTING: Complaint = ("is not NAME=VALUE", "fix it, or begin it with `#` to make it a comment");
const BAD_QUOTES: Complaint =
    ("has a quote that does not end with its value", "put the whole value, on one line, in the other kind of quotes");
const LOOKS_EXPANDED: Complaint = (
    "seems to use a variable or an escape, and neither is expanded",
    "write the value out, or put it in single quotes if it is meant as it stands",
);

pub fn read(path: &Path) -> Result<HashMap<String, String>> {
    if !path.is_file() {
        return Ok(HashMap::new());
    }
    let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
    let text = skilltree_bundle::decode(&bytes)
        .map_err(|_| Error::invalid(format!("{} is not UTF-8 text", path.display()), "save it as UTF-8"))?;
    let refusal =
        |(number, (cause, hint))| Error::invalid(format!("line {number} of {} {cause}", path.display()), hint);
    parse(&text).map_err(refusal)
}

fn parse(text: &str) -> Result<HashMap<String, String>, (usize, Complaint)> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).map(str::trim);
    let settings = (1..).zip(lines).filter(|(_, line)| !is_comment_or_blank(line));
    settings.map(|(number, line)| setting(line).map_err(|complaint| (number, complaint))).collect()
}

fn setting(line: &str) -> Result<(String, String), Complaint> {
    let (name, written) = line.strip_prefix("export ").unwrap_or(line).split_once('=').ok_or(NO_SETTING)?;
    let name = name.trim();
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.')) {
        return Err(NO_SETTING);
    }
    Ok((name.to_owned(), value(written)?.to_owned()))
}

fn value(written: &str) -> Result<&str, Complaint> {
    let quote = written.trim_start().chars().next().filter(|first| matches!(first, '\'' | '"'));
    let value = match quote {
        Some(quote) => {
            let parts = written.trim_start()[1..].split_once(quote);
            parts.filter(|(_, rest)| is_comment_or_blank(rest.trim())).ok_or(BAD_QUOTES)?.0
        }
        None => {
            let comment = [" #", "\t#"].iter().filter_map(|start| written.find(start)).min();
            written[..comment.unwrap_or(written.len())].trim()
        }
    };
    // Taken as it stands, `$OTHER_TOKEN` would be a token that anyone can guess.
    let looks_expanded = value.starts_with('$') || ["${", "$(", r"\$"].iter().any(|sign| value.contains(sign));
    if looks_expanded && quote != Some('\'') { Err(LOOKS_EXPANDED) } else { Ok(value) }
}

fn is_comment_or_blank(text: &str) -> bool {
    text.is_empty() || text.starts_with('#')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_taken_as_it_is_written() {
        for (text, value) in [
            ("A=ab$cd$", "ab$cd$"),
            ("A=\"ab$cd\"", "ab$cd"),
            ("A='${B} \"#\"' # why", "${B} \"#\""),
            ("A=#a#b=c'd\"e # why", "#a#b=c'd\"e"),
            (r"A=C:\new\My Models", r"C:\new\My Models"),
            (r#"A="\\server\new""#, r"\\server\new"),
            ("\u{feff}# Settings\r\n\r\nexport A = b\r\n", "b"),
            ("B=1\rA=2\r", "2"),
            ("A=1\nA=2", "2"),
            ("A= # none yet", ""),
        ] {
            assert_eq!(parse(text).map(|settings| settings["A"].clone()), Ok(value.to_owned()), "{text}");
        }
    }

    #[test]
    fn a_line_that_could_mean_two_things_is_refused() {
        for (line, complaint) in [
            ("A=$HOME/model", LOOKS_EXPANDED),
            ("A=\"x${B}\"", LOOKS_EXPANDED),
            (r"A=ab\$cd", LOOKS_EXPANDED),
            ("A='it's'", BAD_QUOTES),
            (r#"A="a\"b""#, BAD_QUOTES),
            ("A=\"open", BAD_QUOTES),
            ("A: b", NO_SETTING),
            ("set A=b", NO_SETTING),
        ] {
            assert_eq!(parse(&format!("B=1\r\n{line}\r\n")), Err((2, complaint)), "{line}");
        }
    }
}
