//! The files of a commit, byte for byte as they were committed.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::process::Stdio;

use skilltree_model::{BundlePath, Error, Result, count_of, file_name, limits};

use super::process::{Git, cannot_start};
use crate::exclusion::is_never_imported;
use crate::member::{Content, Member};
use crate::paths::is_instructions;
use crate::problem::mebibytes;

const SUBMODULE: &str = "it is a submodule, which is never fetched; import its own repository";
const LINK: &str = "in git, only a link to a file in the imported folder is followed";
const LARGE_FILE: &str = "it is kept in Git LFS, which is never run; clone the repository and import the folder";
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
/// No LFS pointer and no link that is worth following is longer.
const POINTER_BYTES: u64 = 1024;

/// One line of `git ls-tree`.
struct Listed {
    kind: Kind,
    object: String,
    bytes: u64,
    /// The name as far as it is text, if it is not UTF-8.
    name: Result<String, String>,
}

#[derive(PartialEq)]
enum Kind {
    File { executable: bool },
    Link,
    Submodule,
}

/// Writes each file to the scratch folder under its hash, so that no name from the repository reaches the disk.
pub(super) fn members(git: &Git<'_>, commit: &str, folder: &str) -> Result<Vec<Member>> {
    let listed = git.attempt(&["ls-tree", "-r", "-z", "--long", &format!("{commit}:{folder}")])?;
    let listed = listed.map_err(|_| no_folder(folder))?;
    let listed: Vec<Listed> = listed.split(|byte| *byte == 0).filter_map(Listed::parse).collect();
    let past_limit = |limit| Error::too_large("the repository, or its linked folder,", limit);
    if listed.len() > limits::ARCHIVE_ENTRIES {
        return Err(past_limit(count_of(limits::ARCHIVE_ENTRIES, "file")));
    }
    if listed.iter().map(|entry| entry.bytes).sum::<u64>() > limits::ARCHIVE_BYTES {
        return Err(past_limit(mebibytes(limits::ARCHIVE_BYTES)));
    }
    write_blobs(
        git,
        listed.iter().filter(|entry| entry.kind != Kind::Submodule).map(|entry| &*entry.object).collect(),
    )?;

    let files = listed.iter().filter(|entry| matches!(entry.kind, Kind::File { .. }));
    let files: HashMap<&str, &Listed> = files.filter_map(|entry| Some((entry.name.as_deref().ok()?, entry))).collect();
    let content = |entry: &Listed| Content::Disk(git.scratch.path().join(&entry.object));
    let pointer = |entry: &Listed| match entry.bytes <= POINTER_BYTES {
        true => content(entry).read_up_to(POINTER_BYTES).unwrap_or_default(),
        false => Vec::new(),
    };
    let member = |entry: &Listed| {
        let file = match (&entry.name, &entry.kind) {
            (Err(_), _) => Err("its name is not UTF-8"),
            (_, Kind::Submodule) => Err(SUBMODULE),
            (_, Kind::File { .. }) => Ok(entry),
            (Ok(name), Kind::Link) => {
                link_target(name, &pointer(entry)).and_then(|path| files.get(path.as_str()).copied()).ok_or(LINK)
            }
        };
        let file =
            file.and_then(|file| if pointer(file).starts_with(LFS_POINTER) { Err(LARGE_FILE) } else { Ok(file) });
        let (Ok(name) | Err(name)) = entry.name.clone();
        Member {
            name,
            bytes: file.map_or(0, |file| file.bytes),
            executable: file.is_ok_and(|file| file.kind == Kind::File { executable: true }),
            content: file.map(content),
        }
    };
    Ok(listed.iter().map(member).collect())
}

pub(super) fn no_folder(folder: &str) -> Error {
    Error::not_found(format!("folder `{folder}` in that commit"), "check the link's branch and path")
}

/// A linked `SKILL.md` stands for a linked skill, which is never followed in git.
fn link_target(link: &str, target: &[u8]) -> Option<BundlePath> {
    let target = link.parse::<BundlePath>().ok()?.resolve(str::from_utf8(target).ok()?)?;
    (!is_never_imported(target.as_str()) && !is_instructions(file_name(link))).then_some(target)
}

fn write_blobs(git: &Git<'_>, objects: BTreeSet<&str>) -> Result<()> {
    let failed = |cause| Error::file(git.scratch.path(), cause);
    let list = git.scratch.path().join("wanted");
    fs::write(&list, objects.iter().flat_map(|object| [object, "\n"]).collect::<String>()).map_err(failed)?;
    let mut command = git.command(&["cat-file", "--batch=%(objectsize)", "--buffer"]);
    command.stdin(File::open(&list).map_err(failed)?).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(cannot_start)?;
    let mut output = BufReader::new(child.stdout.take().expect("standard output is piped"));
    let written = objects.into_iter().try_for_each(|object| {
        let mut size = String::new();
        output.read_line(&mut size)?;
        let size: u64 = size.trim().parse().map_err(|_| io::Error::other("git did not give every file"))?;
        io::copy(&mut output.by_ref().take(size), &mut File::create(git.scratch.path().join(object))?)?;
        output.read_exact(&mut [0])
    });
    drop(output);
    child.wait().and(written).map_err(failed)
}

impl Listed {
    fn parse(line: &[u8]) -> Option<Self> {
        let (facts, name) = line.split_at(line.iter().position(|byte| *byte == b'\t')?);
        let [mode, _, object, bytes] = str::from_utf8(facts).ok()?.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let name = String::from_utf8(name[1..].to_vec()).map_err(|_| String::from_utf8_lossy(&name[1..]).into_owned());
        let kind = match mode {
            "160000" => Kind::Submodule,
            _ if mode.starts_with("100") => Kind::File { executable: mode == "100755" },
            _ => Kind::Link,
        };
        Some(Self { kind, object: object.to_owned(), bytes: bytes.parse().unwrap_or(0), name })
    }
}
