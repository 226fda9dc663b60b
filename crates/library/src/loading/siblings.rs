//! Which other skills a skill's references mean.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use skilltree_bundle::package::{Outward, outward_paths, relink};
use skilltree_bundle::shared_path;
use skilltree_model::{BundlePath, FileInfo, Result, RevisionId, Skill};

use super::Loading;
use crate::core::Visibility;
use crate::core::store::SkillRecord;

/// A collection may keep a skill this many folders below where a reference starts.
const DEEPEST: usize = 4;
/// So much of a skill's text is searched for references, its instructions first.
const SEARCHED_BYTES: u64 = 4 << 20;
const SEARCHED_FILES: usize = 200;
const MOST_REFERENCES: usize = 500;
const REMEMBERED_REVISIONS: usize = 1_024;

/// A revision never changes, so this holds for every library of the process.
static REFERENCES: LazyLock<Mutex<HashMap<RevisionId, Arc<Vec<Outward>>>>> = LazyLock::new(Mutex::default);

/// The skill that one reference leads into.
pub(super) struct Sibling {
    /// As in [`Outward`].
    pub ups: Option<usize>,
    /// The part of the reference that names the sibling's folder, and the part inside it.
    pub folder: String,
    pub inside: String,
    pub record: SkillRecord,
    pub files: Vec<FileInfo>,
}

impl Loading {
    /// The skills that a revision's paths lead into, each place once. `at_hand` saves reading that revision again.
    pub(super) async fn siblings_of(
        &self,
        visibility: &Visibility,
        skill: &SkillRecord,
        revision: &RevisionId,
        at_hand: Option<&Skill>,
    ) -> Result<Vec<Sibling>> {
        let mut siblings =
            self.resolve_outward(visibility, skill, &self.references_of(revision, at_hand).await?).await?;
        let mut seen = HashSet::new();
        siblings.retain(|(_, sibling)| seen.insert((sibling.ups, sibling.folder.clone())));
        Ok(siblings.into_iter().map(|(_, sibling)| sibling).collect())
    }

    /// The other skills that a revision names by a path, or as `plugin:skill` with its own plugin's name.
    pub(crate) async fn needed_by(
        &self,
        visibility: &Visibility,
        skill: &SkillRecord,
        revision: &RevisionId,
    ) -> Result<Vec<SkillRecord>> {
        let mut needed: Vec<SkillRecord> =
            self.siblings_of(visibility, skill, revision, None).await?.into_iter().map(|it| it.record).collect();
        if let Some(plugin) = self.plugin_of(skill).await? {
            let instructions = self.store.revision(revision).await?.instructions;
            let after = instructions.split(&format!("{plugin}:")).skip(1).collect::<Vec<_>>();
            let names =
                after.iter().filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next());
            for name in names.filter(|name| !name.is_empty()).collect::<HashSet<_>>() {
                needed.extend(self.skill_of_plugin(visibility, &plugin, name).await?);
            }
        }
        needed.retain(|other| other.key != skill.key && !other.summary.is_workflow);
        Ok(needed)
    }

    /// A file's text for a place where the skill lies beside its siblings, with its shared files inside it.
    pub(crate) async fn relinked(
        &self,
        visibility: &Visibility,
        skill: &SkillRecord,
        files: &[FileInfo],
        file: &BundlePath,
        text: &str,
    ) -> Result<String> {
        let siblings = self.resolve_outward(visibility, skill, &outward_paths(file, text)).await?;
        Ok(relink(file, text, files, |outward| {
            let (_, Sibling { record, inside, .. }) =
                siblings.iter().find(|(it, _)| it.ups == outward.ups && it.path == outward.path)?;
            Some(format!("{}/{inside}", record.name).trim_end_matches('/').to_owned())
        }))
    }

    /// Those of the references that lead into a skill which the caller may have.
    ///
    /// That is the skill that lay at this place when both were imported, or else one of that name which has that file.
    pub(super) async fn resolve_outward(
        &self,
        visibility: &Visibility,
        skill: &SkillRecord,
        references: &[Outward],
    ) -> Result<Vec<(Outward, Sibling)>> {
        if references.is_empty() {
            return Ok(Vec::new());
        }
        let view = self.catalog.browsing(visibility).await?;
        let (mut found, mut manifests) = (Vec::new(), HashMap::new());
        for reference in references.iter().take(MOST_REFERENCES) {
            let parts: Vec<&str> = reference.path.split('/').collect();
            let mut candidates: Vec<(bool, usize, &SkillRecord)> = Vec::new();
            for length in 1..=parts.len().min(DEEPEST) {
                let namesakes = view.active_named(parts[length - 1]);
                candidates.extend(
                    namesakes.map(|other| (lay_there(skill, reference.ups, &parts[..length], other), length, other)),
                );
            }
            candidates.sort_by_key(|(lay_there, length, other)| (!lay_there, other.source != skill.source, *length));
            for (lay_there, length, other) in candidates {
                if let Entry::Vacant(entry) = manifests.entry(other.key) {
                    entry.insert(self.store.manifest(&other.summary.revision).await?);
                }
                let (files, inside) = (&manifests[&other.key], parts[length..].join("/"));
                if lay_there || files.iter().any(|file| file.path.as_str().eq_ignore_ascii_case(&inside)) {
                    let (folder, record, files) = (parts[..length].join("/"), other.clone(), files.clone());
                    found.push((reference.clone(), Sibling { ups: reference.ups, folder, inside, record, files }));
                    break;
                }
            }
        }
        Ok(found)
    }

    async fn references_of(&self, revision: &RevisionId, at_hand: Option<&Skill>) -> Result<Arc<Vec<Outward>>> {
        let remembered = || REFERENCES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(references) = remembered().get(revision) {
            return Ok(references.clone());
        }
        let mut files = match at_hand {
            Some(skill) => skill.files.clone(),
            None => self.store.manifest(revision).await?,
        };
        files.retain(|file| (file.path.is_markdown() || file.executable) && shared_path(&file.path).is_none());
        files.sort_by_key(|file| !file.path.is_instructions());
        let (mut references, mut seen, mut room) = (Vec::new(), HashSet::new(), SEARCHED_BYTES);
        for file in files.iter().take(SEARCHED_FILES) {
            let Some(left) = room.checked_sub(file.bytes) else { continue };
            room = left;
            let bytes = match at_hand.filter(|_| file.path.is_instructions()) {
                Some(skill) => skill.instructions.clone().into_bytes(),
                None => self.store.read_file(file, 0..file.bytes).await?,
            };
            let found = outward_paths(&file.path, &skilltree_bundle::decode(&bytes).unwrap_or_default());
            references.extend(found.into_iter().filter(|it| seen.insert((it.ups, it.path.clone()))));
        }
        references.truncate(MOST_REFERENCES);
        let (references, mut remembered) = (Arc::new(references), remembered());
        if remembered.len() >= REMEMBERED_REVISIONS {
            remembered.clear();
        }
        remembered.insert(revision.clone(), references.clone());
        Ok(references)
    }
}

/// Whether `other` was imported from the folder that these names lead to, from `ups` folders above `skill`.
fn lay_there(skill: &SkillRecord, ups: Option<usize>, names: &[&str], other: &SkillRecord) -> bool {
    let [own, theirs] = [skill, other].map(|it| it.origin.split(['/', '\\']).collect::<Vec<_>>());
    theirs
        .strip_suffix(names)
        .is_some_and(|start| own.starts_with(start) && ups.is_none_or(|ups| start.len() + ups == own.len()))
}
