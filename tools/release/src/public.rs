//! Whether the repository may be shown to anyone: its tracked files, and every file and message in its history.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use regex::Regex;
use skilltree_bundle::{hash_bytes, secret_by_name};
use skilltree_model::file_name;

/// A line for each finding that is harmless: its hash, and why.
const REVIEWED: &str = ".ci/reviewed.txt";
/// What a running Skilltree, or an agent, writes.
const RUNTIME_FILE: &str = r"(?x)
    \.(sqlite(-wal|-shm)?|backup|vectors|onnx|log)$
    | (^|/)(secret\.key|words\.index|installs\.json|\.claude\.json|settings\.local\.json|\.credentials\.json)$";
const HOME_FOLDER: &str =
    r#"(?m)(?:^|[\s"'`=(:])(?:/home/|/Users/|[A-Z]:\\+Users\\+)([\w.-]+)|(?:^|[\s"'`=(:])/root/\S"#;
const STAND_IN_USERS: &[&str] = &["me", "name", "user", "you"];

struct Scanner {
    runtime_file: Regex,
    home_folder: Regex,
    /// By hash, so that what has stood in many commits is reported once.
    findings: BTreeMap<String, String>,
}

pub fn check() -> Result<()> {
    let (runtime_file, home_folder) = (Regex::new(RUNTIME_FILE)?, Regex::new(HOME_FOLDER)?);
    let mut scanner = Scanner { runtime_file, home_folder, findings: BTreeMap::new() };
    let tracked = scan_tracked(&mut scanner)?;
    let (commits, versions) = (scan_messages(&mut scanner)?, scan_history(&mut scanner)?);
    println!("Scanned {tracked} tracked files, and {versions} versions of files in {commits} commits.");
    if git(&["rev-parse", "--is-shallow-repository"])?.trim() == "true" {
        println!("This clone is shallow, so older history was not scanned; `git fetch --unshallow` gets it.");
    }

    let reviewed = reviewed()?;
    scanner.findings.retain(|hash, _| !reviewed.contains(hash));
    let mut lines: Vec<_> = scanner.findings.iter().map(|(hash, finding)| format!("{finding}\n  {hash}\n")).collect();
    lines.sort();
    if !lines.is_empty() {
        bail!(
            "not fit to publish:\n{}Remove each, and change any secret. If one is harmless, add its hash to {REVIEWED}, \
             followed by the reason.",
            lines.concat()
        );
    }
    Ok(())
}

impl Scanner {
    /// `age` tells a file of the past from a present one.
    fn file(&mut self, path: &str, age: &str, bytes: &[u8]) {
        let is_binary = bytes.contains(&0) || str::from_utf8(bytes).is_err();
        let finding = match secret_by_name(file_name(path)) {
            Some(reason) => Some(reason),
            None if self.runtime_file.is_match(path) => Some("a private file of a running installation"),
            None => is_binary.then_some("a binary file that nobody has reviewed"),
        };
        if let Some(finding) = finding {
            self.note(bytes, format!("{path}{age}: {finding}"));
        }
        self.text(path, age, &String::from_utf8_lossy(bytes));
    }

    /// What is found is never printed, since CI's log may be public too.
    fn text(&mut self, path: &str, age: &str, text: &str) {
        let mut found: Vec<_> =
            skilltree_review::secrets(text).iter().map(|secret| (secret.line, secret.kind)).collect();
        let is_private = |home: regex::Captures<'_>| {
            home.get(1).is_none_or(|user| !STAND_IN_USERS.contains(&user.as_str().to_lowercase().as_str()))
        };
        let lines: Vec<&str> = text.lines().collect();
        let homes = (1..).zip(&lines).filter(|(_, line)| self.home_folder.captures_iter(line).any(is_private));
        found.extend(homes.map(|(number, _)| (number, "a path in someone's home folder")));
        for (number, kind) in found {
            // The first line of every private key is the same.
            let length = if kind.ends_with("private key") { 2 } else { 1 };
            let quoted: String = lines.iter().skip(number - 1).take(length).map(|line| line.trim()).collect();
            self.note(quoted.as_bytes(), format!("{path}:{number}{age}: {kind}"));
        }
    }

    fn note(&mut self, found: &[u8], finding: String) {
        self.findings.entry(hash_bytes(found).to_string()).or_insert(finding);
    }
}

/// As they are on disk, so that a check before committing sees the edits.
fn scan_tracked(scanner: &mut Scanner) -> Result<usize> {
    let paths = git(&["ls-files", "-z"])?;
    let present = paths.split_terminator('\0').filter(|path| fs::symlink_metadata(path).is_ok_and(|it| it.is_file()));
    present
        .map(|path| fs::read(path).map(|bytes| scanner.file(path, "", &bytes)).map(|()| 1).context(path.to_owned()))
        .sum()
}

fn scan_messages(scanner: &mut Scanner) -> Result<usize> {
    let log = git(&["log", "--all", "-z", "--format=%h %B"])?;
    let commits = log.split_terminator('\0').filter_map(|entry| entry.split_once(' '));
    Ok(commits.map(|(commit, message)| scanner.text(&format!("the message of {commit}"), "", message)).count())
}

fn scan_history(scanner: &mut Scanner) -> Result<usize> {
    let log = git(&["log", "--all", "--root", "-m", "--raw", "--no-renames", "--no-abbrev", "--format=", "-z"])?;
    // Each change is `:MODE MODE BLOB BLOB STATUS`, then a path.
    let (mut fields, mut versions) = (log.split('\0'), BTreeSet::new());
    while let Some(change) = fields.next() {
        if let [_, mode, _, blob, _] = change.split_whitespace().collect::<Vec<_>>()[..] {
            let path = fields.next().context("git named no path")?;
            let is_file = !matches!(mode, "000000" | "160000");
            versions.extend(is_file.then_some((path, blob)));
        }
    }

    let mut git =
        Command::new("git").args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut requests = git.stdin.take().context("git has no input")?;
    let mut replies = BufReader::new(git.stdout.take().context("git has no output")?);
    for (path, blob) in &versions {
        writeln!(requests, "{blob}")?;
        let mut heading = String::new();
        replies.read_line(&mut heading)?;
        let size = heading.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let mut bytes = vec![0; size.with_context(|| format!("git cannot read {path} at {blob}"))? + 1];
        replies.read_exact(&mut bytes)?;
        bytes.pop();
        scanner.file(path, &format!(" (in history, as blob {blob:.10})"), &bytes);
    }
    drop(requests);
    git.wait()?;
    Ok(versions.len())
}

/// A hash without a reason does not count.
fn reviewed() -> Result<HashSet<String>> {
    let list = match fs::read_to_string(REVIEWED) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
        list => list.context(REVIEWED)?,
    };
    Ok(list.lines().filter_map(|line| line.trim().split_once(' ')).map(|(hash, _)| hash.to_owned()).collect())
}

fn git(arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&crate::output_of(Command::new("git").args(arguments))?).into_owned())
}
