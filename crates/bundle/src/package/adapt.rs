//! What a skill's text needs in order to work alone in an agent's folder, away from where it was written.

use serde_json::json;
use skilltree_model::{BundlePath, FileInfo};

use super::references::{Outward, outward_paths, uses_own_folder_as_root};
use crate::document::lines;
use crate::shared::SharedFiles;
use crate::{frontmatter_json, split_frontmatter};

/// The text with each outward path pointing into the skill's shared files, or to a sibling beside the skill.
///
/// `sibling` gives the path that a reference means, from the folder that holds the skills.
pub fn relink(
    file: &BundlePath,
    text: &str,
    files: &[FileInfo],
    sibling: impl Fn(&Outward) -> Option<String>,
) -> String {
    let (shared, is_own_root) = (SharedFiles::of(files), uses_own_folder_as_root(text, files));
    let (mut relinked, mut from) = (String::new(), 0);
    for outward in outward_paths(file, text) {
        let written = &text[outward.span.clone()];
        let kept = shared.as_ref().and_then(|shared| shared.resolve(file, written)).map(|path| path.to_string());
        let own = (is_own_root && outward.ups.is_none()).then(|| outward.path.clone());
        let Some(target) = kept.or(own).or_else(|| Some(format!("../{}", sibling(&outward)?))) else { continue };
        let start = match written.split_once('/') {
            Some(("..", _)) | None => "../".repeat(file.as_str().matches('/').count()),
            // A closing quote may follow the variable.
            Some((variable, _)) => {
                format!("${{CLAUDE_SKILL_DIR}}{}/", variable.matches(['"', '\'']).collect::<String>())
            }
        };
        let end = if written.ends_with('/') { "/" } else { "" };
        relinked += &[&text[from..outward.span.start], &start, &target, end].concat();
        from = outward.span.end;
    }
    relinked + &text[from..]
}

/// The instructions as Codex and Gemini CLI require them: frontmatter first, with a name and a description.
pub fn with_required_fields(instructions: &str, name: &str, description: &str) -> String {
    let (yaml, body) = split_frontmatter(instructions);
    let (yaml, fields) = (yaml.unwrap_or_default(), frontmatter_json(instructions).ok());
    let is_field =
        |line: &str, key: &str| line.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with(':'));
    let has = |key: &str| match &fields {
        Some(fields) => fields.get(key).is_some_and(|value| !value.is_null() && value != ""),
        // Both agents load frontmatter that is not quite YAML.
        None => lines(yaml).any(|line| is_field(line, key)),
    };
    let missing: Vec<_> = [("name", name), ("description", description)].into_iter().filter(|it| !has(it.0)).collect();
    if missing.is_empty() && instructions.starts_with("---") {
        return instructions.to_owned();
    }
    let added: String = missing.iter().map(|(key, value)| format!("{key}: {}\n", json!(value))).collect();
    let kept: String = lines(yaml).filter(|line| !missing.iter().any(|(key, _)| is_field(line, key))).collect();
    // A comment above the frontmatter, such as a licence, moves below it.
    let above =
        instructions[..instructions.len() - body.len()].rsplit_once("-->").filter(|_| !instructions.starts_with("---"));
    let banner = above.map(|(comment, _)| format!("{}-->\n", comment.trim_start_matches('\u{feff}').trim_start()));
    format!("---\n{added}{kept}---\n{}{}", banner.unwrap_or_default(), body.trim_start_matches('\u{feff}'))
}
