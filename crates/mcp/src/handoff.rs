//! Tells an agent where a skill's files are, by whichever way it is connected.

use serde::Serialize;
use serde_json::{Value, json};
use skilltree_bundle::SharedFiles;
use skilltree_bundle::package::uses_own_folder_as_root;
use skilltree_model::{Arguments, Error, Layout, Result, Skill};

use crate::tools::Tools;

/// In a request's `_meta`, a bridge asks for the layout with this. In a result's, this holds it.
pub const LAYOUT_FIELD: &str = "skilltree/layout";
/// Stands for the top folder until a bridge has written it. It is as long as a long path, so that a page still fits.
pub const TOP_FOLDER: &str =
    "/skilltree-top-folder-which-the-bridge-replaces-with-a-path-on-the-machine-of-its-agent-once-written";

/// A bridge asks with this which of the revisions that it has written it must erase.
pub const UNSERVED_METHOD: &str = "skilltree/unserved";
pub const MOST_ASKED: usize = 500;

const SKILL_VARIABLES: [&str; 3] = ["${CLAUDE_SKILL_DIR}", "$CLAUDE_SKILL_DIR", "{baseDir}"];
const ROOT_VARIABLES: [&str; 2] = ["${CLAUDE_PLUGIN_ROOT}", "$CLAUDE_PLUGIN_ROOT"];

/// Where the agent reached this server. The HTTP layer puts it in each request.
#[derive(Clone)]
pub struct SiteOrigin(pub String);

/// How a skill's files can get to the agent.
pub enum Reach {
    /// It runs on this machine.
    Disk,
    /// A bridge on its machine will write them.
    Bridge,
    /// It can download them.
    Archive(Option<SiteOrigin>),
}

/// The fields that a reply adds to a skill.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// What the skill's scripts may expect in `CLAUDE_PLUGIN_ROOT`.
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin_root: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archive: Option<String>,
}

pub struct Handoff {
    pub skill: Skill,
    /// The skill's own, with references that suit an unpacked archive if that is what the agent gets.
    pub instructions: String,
    pub place: Place,
    /// Only for a bridge.
    pub layout: Option<Layout>,
    /// What stands for the root of the skill's plugin.
    root: Option<String>,
}

impl Tools<'_> {
    /// The agent gets its instructions even if the folder cannot be written, as on a full disk.
    pub async fn handoff(&self, skill: Skill) -> Handoff {
        let instructions = skill.instructions.clone();
        let mut handoff = Handoff { skill, instructions, place: Place::default(), layout: None, root: None };
        if let Err(error) = self.deliver(&mut handoff).await {
            tracing::warn!("`{}` gets no folder: {}", handoff.skill.summary.id, error.with_hint());
        }
        handoff
    }

    pub async fn unserved(&self, params: Option<Value>) -> Result<Value> {
        let asked: Vec<String> =
            Arguments::new(params.and_then(|it| it.as_object().cloned()).unwrap_or_default()).structured("skills")?;
        if asked.len() > MOST_ASKED {
            return Err(Error::too_large("the list of skills", MOST_ASKED.to_string()));
        }
        let skills = asked.iter().map(|skill| skill.parse()).collect::<Result<_>>()?;
        Ok(json!({ "unserved": self.library.unserved(&self.caller, skills).await? }))
    }

    async fn deliver(&self, handoff: &mut Handoff) -> Result<()> {
        let (library, caller, skill) = (self.library, &self.caller, &handoff.skill);
        let (layout, top) = match &self.reach {
            Reach::Disk => {
                let (layout, top) = library.write_folder(caller, skill).await?;
                (layout, path_for_agent(&top))
            }
            Reach::Bridge => (library.layout(caller, skill).await?, TOP_FOLDER.to_owned()),
            Reach::Archive(origin) => {
                let link = origin.as_ref().zip(library.archive_link(caller, skill));
                handoff.place.archive = link.map(|(SiteOrigin(origin), path)| format!("{origin}{path}"));
                handoff.instructions = library.instructions_for_archive(caller, skill).await?;
                return Ok(());
            }
        };
        let folder = format!("{top}/{}", layout.skill.folder);
        handoff.place.plugin_root = SharedFiles::of(&skill.files).map(|_| top.clone());
        handoff.root =
            Some(if uses_own_folder_as_root(&skill.instructions, &skill.files) { folder.clone() } else { top });
        handoff.place.folder = Some(folder);
        handoff.layout = matches!(self.reach, Reach::Bridge).then_some(layout);
        Ok(())
    }
}

impl Handoff {
    /// A stretch of the instructions with the variables for its folders filled in, as Claude Code would.
    pub fn resolved(&self, text: &str) -> String {
        let values = [(&SKILL_VARIABLES[..], &self.place.folder), (&ROOT_VARIABLES, &self.root)];
        let pairs = values.into_iter().flat_map(|(names, value)| names.iter().zip(value.iter().cycle()));
        pairs.fold(
            text.to_owned(),
            |text, (name, value)| if text.contains(name) { text.replace(name, value) } else { text },
        )
    }
}

/// Every shell on Windows takes forward slashes, and none takes them for escapes.
pub fn path_for_agent(path: &std::path::Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
