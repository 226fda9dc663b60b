//! Which skills a shell command reads or runs.

use std::path::{Path, PathBuf};

use skilltree_model::file_name;

use super::entry::UsedSkill;

const READERS: &[&str] =
    &["awk", "bat", "cat", "get-content", "head", "less", "more", "nl", "rg", "sed", "tail", "type"];
const INTERPRETERS: &[&str] =
    &["bash", "bun", "deno", "node", "perl", "pwsh", "python", "python3", "ruby", "sh", "uv", "zsh"];

/// Reading a skill's `SKILL.md` and running one of its scripts count. Writing to either does not.
pub fn skills_used_by(line: &str, working_folder: &Path) -> Vec<UsedSkill> {
    let (mut folder, mut skills) = (working_folder.to_owned(), Vec::new());
    for part in parts(line) {
        let Ok(words) = shell_words::split(part) else { continue };
        let Some((first, arguments)) = words.split_first() else { continue };
        let path = |word: &String| folder.join(word).components().collect::<PathBuf>();
        let program = file_name(first).to_lowercase();
        let edits = program == "sed" && arguments.iter().any(|it| it.starts_with("-i") || it.starts_with("--in-place"));
        if program == "cd" {
            folder = arguments.first().map(path).unwrap_or_default();
        } else if READERS.contains(&program.as_str()) && !edits {
            skills.extend(arguments.iter().filter_map(|word| UsedSkill::of_file(&path(word))));
        } else if INTERPRETERS.contains(&program.as_str()) {
            let script = arguments.iter().find(|word| !word.starts_with('-') && *word != "run");
            skills.extend(script.and_then(|script| skill_of_script(&path(script))));
        } else if first.contains('/') {
            skills.extend(skill_of_script(&path(first)));
        }
    }
    skills
}

/// Any project may have a folder `scripts`, so only `skills/NAME/scripts` counts.
fn skill_of_script(path: &Path) -> Option<UsedSkill> {
    let mut folders = path.ancestors().skip(1).filter(|it| it.ends_with("scripts")).filter_map(Path::parent);
    UsedSkill::in_folder(folders.find(|skill| skill.parent().is_some_and(|it| it.ends_with("skills")))?)
}

/// The commands of a line, each up to its first redirection. What follows `<<` may be a file's text, and is left out.
fn parts(line: &str) -> Vec<&str> {
    let (mut parts, mut start, mut quote, mut is_escaped) = (Vec::new(), Some(0), None, false);
    for (at, character) in line.char_indices() {
        match (character, quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', None | Some('"')) => is_escaped = true,
            ('"' | '\'', None) => quote = Some(character),
            (_, Some(opening)) if character == opening => quote = None,
            (';' | '|' | '&' | '\n', None) => parts.extend(start.replace(at + 1).map(|start| &line[start..at])),
            ('>', None) => parts.extend(start.take().map(|start| &line[start..at])),
            ('<', None) if line[at..].starts_with("<<") => return parts,
            _ => {}
        }
    }
    parts.extend(start.map(|start| &line[start..]));
    parts
}

/// The commands that a JavaScript program gives as plain strings, as in `tools.exec_command({cmd: "ls"})`.
pub fn commands_in_script(script: &str) -> impl Iterator<Item = String> {
    script.match_indices("cmd").filter_map(|(at, key)| {
        let value = script[at + key.len()..].trim_start_matches(['"', '\'']).strip_prefix(':')?.trim_start();
        match value.chars().next()? {
            '"' => serde_json::Deserializer::from_str(value).into_iter().next()?.ok(),
            quote @ ('\'' | '`') => Some(value[1..].split_once(quote)?.0.to_owned()),
            _ => None,
        }
    })
}
