//! Which skills the MCP skills extension may serve. Its hosts are strict where an import is lenient.

use serde_json::{Map, Value};
use skilltree_bundle::{frontmatter_json, hash_bytes, split_frontmatter, unportable_yaml};
use skilltree_model::{BundlePath, FileInfo, NativeSkill, Result, SkillId, grouped, shorten};

const MOST_FILES: usize = 512;
const MOST_BYTES: u64 = 16 << 20;
const DESCRIPTION_CHARS: usize = 1024;
const COMPATIBILITY_CHARS: usize = 500;
const RESERVED_METADATA: &str = "io.modelcontextprotocol/";

#[derive(Default)]
pub struct Unfit {
    pub reasons: Vec<String>,
    /// Whether it breaks the Agent Skills specification, and not only the extension's own rules.
    pub is_invalid: bool,
}

pub fn judge(id: &SkillId, instructions: &str, files: &[FileInfo]) -> Result<NativeSkill, Unfit> {
    let mut reasons = Vec::new();
    let header = read_header(instructions, files, &mut reasons);
    let is_invalid = !reasons.is_empty();
    if let Some((_, _, fields)) = &header {
        reasons.extend(fields.get("metadata").and_then(metadata_fault));
        reasons.extend(unportable_yaml(instructions).map(|what| {
            format!("the frontmatter has {what}, which some hosts cannot read; put the value on one line or after `>-`")
        }));
    }
    if files.len() > MOST_FILES {
        reasons.push(format!("it has {} files, and hosts take {MOST_FILES}", grouped(files.len())));
    }
    let bytes: u64 = files.iter().map(|file| file.bytes).sum();
    if bytes > MOST_BYTES {
        reasons.push(format!("it has {} bytes, and hosts take 16 MiB", grouped(bytes as usize)));
    }
    let Some((name, description, other_fields)) = header.filter(|_| reasons.is_empty()) else {
        return Err(Unfit { reasons, is_invalid });
    };
    let listed = |file: &FileInfo| match file.path.is_instructions() {
        true => FileInfo { path: BundlePath::instructions(), ..file.clone() },
        false => file.clone(),
    };
    Ok(NativeSkill { id: id.clone(), name, description, other_fields, files: files.iter().map(listed).collect() })
}

/// The name, the description and the other fields. Whatever breaks the specification goes in `faults`.
fn read_header(
    instructions: &str,
    files: &[FileInfo],
    faults: &mut Vec<String>,
) -> Option<(SkillId, String, Map<String, Value>)> {
    let as_utf8 = hash_bytes(instructions.as_bytes());
    if !files.iter().any(|file| file.path.is_instructions() && file.sha256 == as_utf8) {
        faults.push("SKILL.md is not UTF-8; save it as UTF-8".to_owned());
    }
    let mut fields = frontmatter_json(instructions).map_err(|error| faults.push(error.with_hint())).ok()?;
    if !is_plainly_fenced(instructions) {
        faults.push("the frontmatter must start on the first line, between two lines of `---`".to_owned());
    }
    let name = fields.shift_remove("name").and_then(|name| name.as_str()?.parse::<SkillId>().ok());
    if name.is_none() {
        faults.push("`name` must be up to 64 lowercase letters, digits and single hyphens".to_owned());
    }
    let mut text = |field: &str, value: Option<&Value>, longest: usize| {
        let text = value.and_then(Value::as_str);
        let text = text.filter(|text| !text.trim().is_empty() && text.chars().count() <= longest);
        if text.is_none() {
            faults.push(format!("`{field}` must be text of 1 to {} characters", grouped(longest)));
        }
        text.map(str::to_owned)
    };
    let description = text("description", fields.shift_remove("description").as_ref(), DESCRIPTION_CHARS);
    if let Some(compatibility) = fields.get("compatibility") {
        text("compatibility", Some(compatibility), COMPATIBILITY_CHARS);
    }
    Some((name?, description?, fields))
}

fn metadata_fault(metadata: &Value) -> Option<String> {
    let Some(metadata) = metadata.as_object() else { return Some("`metadata` must map keys to text".to_owned()) };
    metadata.iter().find_map(|(key, value)| {
        let fault = match value {
            _ if key.starts_with(RESERVED_METADATA) => "is reserved; rename it",
            Value::String(_) => return None,
            _ => "must be text; put its value in quotes",
        };
        Some(format!("`metadata.{}` {fault}", shorten(key, 80)))
    })
}

/// An import also passes over a banner, closes at `...` and takes a lone CR for a line's end. Hosts do not.
fn is_plainly_fenced(instructions: &str) -> bool {
    let (frontmatter, body) = split_frontmatter(instructions);
    let head = instructions[..instructions.len() - body.len()].trim_start_matches('\u{feff}');
    let is_fence = |line: Option<&str>| line.is_some_and(|line| line.trim_end_matches([' ', '\t']) == "---");
    is_fence(head.lines().next())
        && is_fence(head.lines().next_back())
        && frontmatter.is_some_and(|yaml| yaml.lines().all(|line| !line.contains('\r')))
}
