//! Tells an agent where a skill's files are, by whichever way it is connected.

use serde::Serialize;
use skilltree_bundle::SharedFiles;
use skilltree_bundle::package::uses_own_folder_as_root;
use skilltree_model::operations::Cursor;
use skilltree_model::{Layout, Result, Skill, SkillRef};

use crate::paging::{fitting_text, page_of, to_json};
use crate::session::{FileDelivery, Session, SiteOrigin};

/// In a request's `_meta`, a bridge asks for the layout with this. In a result's, this holds it.
pub const LAYOUT_FIELD: &str = "skilltree/layout";
/// Stands for the top folder until a bridge has written it. It is as long as a long path, so that a page still fits.
pub const TOP_FOLDER: &str =
    "/skilltree-top-folder-which-the-bridge-replaces-with-a-path-on-the-machine-of-its-agent-once-written";

/// What the list of files keeps for itself beside long instructions.
const LEAST_FILE_BYTES: usize = 3_000;
const SKILL_VARIABLES: [&str; 3] = ["${CLAUDE_SKILL_DIR}", "$CLAUDE_SKILL_DIR", "{baseDir}"];
const ROOT_VARIABLES: [&str; 2] = ["${CLAUDE_PLUGIN_ROOT}", "$CLAUDE_PLUGIN_ROOT"];

/// The fields that a reply adds to a skill.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileLocation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// What the skill's scripts may expect in `CLAUDE_PLUGIN_ROOT`.
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin_root: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archive: Option<String>,
}

pub struct LoadedSkill {
    pub skill: Skill,
    /// The skill's own, with references that suit an unpacked archive if that is what the agent gets.
    pub instructions: String,
    pub location: FileLocation,
    /// Only for a bridge.
    pub layout: Option<Layout>,
    /// What stands for the root of the skill's plugin.
    root: Option<String>,
}

impl LoadedSkill {
    /// Delivers a skill, and records that.
    pub async fn hand_off(wanted: &SkillRef, session: &Session) -> Result<Self> {
        session.library.skills.hand_off_to(&session.caller, wanted, |skill| Self::deliver(skill, session)).await
    }

    /// The agent gets its instructions even if the folder cannot be written, as on a full disk.
    pub async fn deliver(skill: Skill, session: &Session) -> Self {
        let instructions = skill.instructions.clone();
        let mut loaded = Self { skill, instructions, location: FileLocation::default(), layout: None, root: None };
        if let Err(error) = loaded.deliver_files(session).await {
            tracing::warn!("`{}` gets no folder: {}", loaded.skill.summary.id, error.with_hint());
        }
        loaded
    }

    async fn deliver_files(&mut self, Session { library, caller, delivery, .. }: &Session) -> Result<()> {
        let skill = &self.skill;
        let (layout, top) = match delivery {
            FileDelivery::Disk => {
                let (layout, top) = library.loading.write_folder(caller, skill).await?;
                (layout, path_for_agent(&top))
            }
            FileDelivery::Bridge => (library.loading.layout(caller, skill).await?, TOP_FOLDER.to_owned()),
            FileDelivery::Archive(origin) => {
                let link = origin.as_ref().zip(library.loading.archive_link(caller, skill));
                self.location.archive = link.map(|(SiteOrigin(origin), path)| format!("{origin}{path}"));
                self.instructions = library.loading.instructions_for_archive(caller, skill).await?;
                return Ok(());
            }
        };
        let folder = format!("{top}/{}", layout.skill.folder);
        self.location.plugin_root = SharedFiles::of(&skill.files).map(|_| top.clone());
        self.root = Some(if uses_own_folder_as_root(&skill.instructions, &skill.files) { folder.clone() } else { top });
        self.location.folder = Some(folder);
        self.layout = matches!(delivery, FileDelivery::Bridge).then_some(layout);
        Ok(())
    }

    /// A stretch of the instructions with the variables for its folders filled in, as Claude Code would.
    pub fn fill_in_folders(&self, text: &str) -> String {
        // A long skill comes here line by line, and few lines have a variable.
        if !text.contains('$') && !text.contains('{') {
            return text.to_owned();
        }
        let values = [(&SKILL_VARIABLES[..], &self.location.folder), (&ROOT_VARIABLES, &self.root)];
        let pairs = values.into_iter().flat_map(|(names, value)| names.iter().zip(value.iter().cycle()));
        pairs.fold(
            text.to_owned(),
            |text, (name, value)| if text.contains(name) { text.replace(name, value) } else { text },
        )
    }
}

/// A skill, with directions to whatever did not fit.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FullSkill {
    #[serde(flatten)]
    skill: Skill,
    #[serde(flatten)]
    location: FileLocation,
    /// The byte of `SKILL.md` at which `instructions` stops.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<u64>,
    /// Where the list of files goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    more: String,
}

impl FullSkill {
    /// The page that lists files from the cursor on. Only the first page has the instructions.
    pub fn new(mut skill: Skill, location: FileLocation, cursor: Cursor, budget: usize) -> Self {
        let stored_bytes = skill.files.iter().find(|file| file.path.is_instructions()).map(|file| file.bytes);
        let whole = std::mem::take(&mut skill.instructions);
        let mut more = Vec::new();
        let mut next_offset = None;
        let budget =
            budget.saturating_sub(skill.summary.description.len() + to_json(&location).len()).max(2 * LEAST_FILE_BYTES);
        if cursor.0 == 0 {
            let reserved = (skill.files.len() * 200).min(LEAST_FILE_BYTES);
            fitting_text(&whole, budget - reserved).clone_into(&mut skill.instructions);
            if skill.instructions.len() < whole.len() {
                // In a file that is not UTF-8, the text's offsets are not the file's.
                let offset = if stored_bytes == Some(whole.len() as u64) { skill.instructions.len() } else { 0 };
                more.push(format!(
                    "The instructions go on: call get_skill_file with path SKILL.md and offset {offset}."
                ));
                next_offset = Some(offset as u64);
            }
        }
        let next_cursor = page_of(&mut skill.files, cursor, budget - skill.instructions.len());
        more.extend(next_cursor.iter().map(|cursor| format!("For more files, call get_skill with cursor {cursor}.")));
        Self { skill, location, next_offset, next_cursor, more: more.join(" ") }
    }
}

/// Every shell on Windows takes forward slashes, and none takes them for escapes.
pub fn path_for_agent(path: &std::path::Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
