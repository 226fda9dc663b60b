//! What a `SKILL.md` says about its skill.

use std::borrow::Cow;

use skilltree_model::{Error, Result, Scope, SkillId, limits, shorten, slug};

use crate::document::{decode, first_paragraph, split_frontmatter, split_unclosed, wrong_encoding};
use crate::hash::hash_bytes;
use crate::repair::repair;
use crate::yaml::{Fields, YamlError};

/// The specification's limit, which binds only the descriptions that we derive.
const DESCRIPTION_CHARS: usize = 1024;
/// Where authors put the fields that the specification lacks, best first.
const PLACES: &[&[&str]] = &[&[], &["metadata"], &["metadata", "skillport"]];

const TRIGGER_KEYS: &[&str] = &[
    "triggers",
    "trigger",
    "trigger_phrases",
    "trigger-phrases",
    "trigger_keywords",
    "trigger-keywords",
    "keywords",
    "aliases",
];
/// The file in which a skill has its settings for Codex.
pub const CODEX_SETTINGS: &str = "agents/openai.yaml";

/// The fields that Skilltree uses. Each is one line of text without control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The name as typed, else the folder's.
    pub title: String,
    pub description: String,
    /// As typed: `1.10` stays `1.10`.
    pub version: Option<String>,
    pub category: Option<String>,
    pub branch: Option<String>,
    /// Absent too when `scope` is used for something else.
    pub scope: Option<Scope>,
    /// `when_to_use` and tags, as text for routing.
    pub hints: String,
    pub author: Option<String>,
    pub license: Option<String>,
    /// False if only the user may start the skill.
    pub model_may_invoke: bool,
}

/// A header, the id that follows from it, and what had to be repaired to read them.
pub(crate) struct ParsedHeader {
    pub(crate) id: SkillId,
    pub(crate) header: Header,
    pub(crate) repairs: Vec<String>,
}

/// What a skill is called where its frontmatter does not decide: in a manifest, or as a command.
#[derive(Clone, Debug, Default)]
pub(crate) struct NameOverrides {
    pub(crate) id: Option<SkillId>,
    pub(crate) title: Option<String>,
    /// Used only if the frontmatter has none.
    pub(crate) description: Option<String>,
}

pub(crate) fn parse_header(instructions: &[u8], folder_name: &str) -> Result<ParsedHeader> {
    parse_header_with(instructions, folder_name, &NameOverrides::default())
}

pub(crate) fn parse_header_with(
    instructions: &[u8],
    folder_name: &str,
    overrides: &NameOverrides,
) -> Result<ParsedHeader> {
    let mut repairs = Vec::new();
    let text = read_text(instructions, &mut repairs)?;
    let (fields, body) = read_frontmatter(&text, &mut repairs)?;
    let title = overrides.title.as_deref().and_then(non_empty_line).or_else(|| field(&fields, &[], "name"));
    let title = title.unwrap_or_else(|| one_line(folder_name));
    let id = overrides.id.clone().map_or_else(|| choose_id(&title, folder_name, &mut repairs), Ok)?;
    let description = field(&fields, &[], "description").or_else(|| non_empty_line(overrides.description.as_deref()?));
    let description = description.unwrap_or_else(|| describe(body, &title, &mut repairs));
    let (category, branch) = placement(&fields);
    let hints: Vec<String> =
        ["when_to_use", "when-to-use", "tags"].iter().flat_map(|key| extras(&fields, key)).collect();
    let is_manual = field(&fields, &[], "disable-model-invocation")
        .is_some_and(|flag| matches!(flag.to_lowercase().as_str(), "true" | "yes" | "on" | "1"));
    let header = Header {
        title,
        description,
        version: extras(&fields, "version").next(),
        category,
        branch,
        scope: extras(&fields, "scope").find_map(|scope| scope.parse().ok()),
        hints: hints.join(" "),
        author: ["author", "authors"]
            .iter()
            .find_map(|key| extras(&fields, key).next())
            .or_else(|| PLACES.iter().find_map(|place| field(&fields, &[place, &["author"][..]].concat(), "name"))),
        license: extras(&fields, "license").next(),
        model_may_invoke: !is_manual,
    };
    Ok(ParsedHeader { id, header, repairs })
}

/// The phrases under `triggers` and like keys, which are text for routing too.
pub fn trigger_phrases(instructions: &str) -> String {
    // Few skills have any, and parsing is slow.
    let may_have = |yaml: &str| ["trigger", "keywords", "aliases"].iter().any(|word| yaml.contains(word));
    let parsed = split_frontmatter(instructions).0.filter(|yaml| may_have(yaml));
    let Some(Ok((fields, _))) = parsed.map(|_| read_frontmatter(instructions, &mut Vec::new())) else {
        return String::new();
    };
    let nested = ["keywords", "phrases"].into_iter().filter_map(|key| field(&fields, &["triggers"], key));
    TRIGGER_KEYS.iter().flat_map(|key| extras(&fields, key)).chain(nested).collect::<Vec<_>>().join(", ")
}

/// Whether the settings in a skill's [`CODEX_SETTINGS`] let only the user start it.
pub fn forbids_implicit_use(settings: &[u8]) -> bool {
    let text = decode(settings).unwrap_or_default();
    let text = text.trim_start_matches('\u{feff}');
    let fields = Fields::parse(text).or_else(|_| Fields::parse(&repair(text))).unwrap_or_default();
    field(&fields, &["policy"], "allow_implicit_invocation")
        .is_some_and(|flag| matches!(flag.to_lowercase().as_str(), "false" | "no" | "off" | "0"))
}

fn read_text<'a>(instructions: &'a [u8], repairs: &mut Vec<String>) -> Result<Cow<'a, str>> {
    let text = decode(instructions)?;
    if text.trim_start_matches('\u{feff}').trim().is_empty() {
        return Err(Error::invalid("SKILL.md is empty", "give it a name, a description and instructions"));
    }
    // Latin text in UTF-16 without a byte order mark is valid UTF-8, with a NUL beside each letter.
    if text.matches('\0').count() > text.len() / 4 {
        return Err(wrong_encoding());
    }
    if matches!(text, Cow::Owned(_)) {
        repairs.push("read as UTF-16, an encoding that most agents cannot read; save it as UTF-8".to_owned());
    }
    Ok(text)
}

fn read_frontmatter<'a>(text: &'a str, repairs: &mut Vec<String>) -> Result<(Fields, &'a str)> {
    let (yaml, body) = match (split_frontmatter(text), split_unclosed(text)) {
        ((Some(yaml), body), _) => (yaml, body),
        (_, Some(parts)) => {
            repairs.push("the frontmatter has no closing `---`, so it was read up to the first blank line".to_owned());
            parts
        }
        (_, None) => return Ok((Fields::default(), text)),
    };
    if yaml.len() as u64 > limits::FRONTMATTER_BYTES {
        return Err(Error::too_large("the frontmatter", format!("{} KiB", limits::FRONTMATTER_BYTES / 1024)));
    }
    // The parser takes a NUL for the end of its input, which would lose the fields after it.
    let yaml = yaml.replace('\0', " ");
    let mut parsed = Fields::parse(&yaml);
    if let Err(YamlError::Syntax(cause)) = &parsed {
        repairs.push(format!(
            "the frontmatter is not valid YAML ({cause}), so it was read field by field; put the faulty value in quotes"
        ));
        parsed = Fields::parse(&repair(&yaml));
    }
    match parsed {
        Ok(fields) => Ok((fields, body)),
        Err(YamlError::Syntax(_)) => Ok((Fields::default(), body)),
        Err(YamlError::AliasBlowUp) => Err(Error::too_large("the frontmatter with its YAML aliases expanded", "1 MiB")),
    }
}

fn choose_id(title: &str, folder_name: &str, repairs: &mut Vec<String>) -> Result<SkillId> {
    let names = [title, folder_name];
    if let Some(id) = names.into_iter().find_map(SkillId::from_name) {
        return Ok(id);
    }
    let id = match names.into_iter().find_map(|name| SkillId::from_name(&deunicode::deunicode(name))) {
        Some(transliterated) => transliterated,
        None => slug(&format!("skill {:.8}", hash_bytes(title.as_bytes()))).try_into()?,
    };
    repairs.push(format!("neither the name nor the folder has Latin letters, so the id is `{id}`"));
    Ok(id)
}

fn describe(body: &str, title: &str, repairs: &mut Vec<String>) -> String {
    let paragraph = one_line(&first_paragraph(body));
    let (text, source) = if paragraph.is_empty() { (title, "name") } else { (&*paragraph, "first paragraph") };
    repairs.push(format!("no description in the frontmatter, so the {source} is used; add a `description`"));
    shorten(text, DESCRIPTION_CHARS)
}

fn placement(fields: &Fields) -> (Option<String>, Option<String>) {
    let declared = extras(fields, "category").next().unwrap_or_default();
    let (category, branch) = declared.split_once('/').unwrap_or((&declared, ""));
    (non_empty_line(category), extras(fields, "branch").next().or_else(|| non_empty_line(branch)))
}

fn extras(fields: &Fields, key: &str) -> impl Iterator<Item = String> {
    PLACES.iter().filter_map(move |place| field(fields, place, key))
}

fn field(fields: &Fields, place: &[&str], key: &str) -> Option<String> {
    non_empty_line(&fields.text(place.iter().copied().chain([key]))?)
}

pub(crate) fn non_empty_line(text: &str) -> Option<String> {
    Some(one_line(text)).filter(|line| !line.is_empty())
}

fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}
