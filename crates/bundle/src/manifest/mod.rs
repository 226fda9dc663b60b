//! A curated `sources.json`, which names each skill, its copies and its place in the tree.

mod copies;
mod exported;
mod format;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use skilltree_model::{Error, Provenance, Result, SkillId, shorten};

pub(crate) use self::exported::is_export;
pub use self::exported::{EXPORT_MANIFEST, EXPORT_SKILLS, ExportedWorkflow, exported_workflows};
use self::format::{Entry, Folders, bundle_path, items, read};
use crate::curation::Curation;
use crate::discovery::Discovery;
use crate::header::{NameOverrides, non_empty_line};
use crate::manifest_skill::ManifestSkill;
use crate::problem::problem;
use crate::reading::{Location, LocationKind};

/// How many faulty entries one refusal names.
const FAULTS_NAMED: usize = 10;

/// Fails if any entry cannot be used, since a manifest imports whole or not at all.
pub(crate) fn discover(file: &Path, working_folder: Option<&Path>) -> Result<Discovery> {
    let file = dunce::canonicalize(file).map_err(|cause| Error::file(file, cause))?;
    let manifest = read(&file)?;
    // An export's paths mean its own folders, even where the working folder has some of the same names.
    let is_export = !manifest.exported_by.is_null();
    let folders = Folders { working_folder: working_folder.filter(|_| !is_export), manifest: &file };
    let mut found = Discovery::of(file.display().to_string());
    let (mut ids, mut faults) = (HashSet::new(), Vec::new());
    for entry in &manifest.skills {
        let added = match ids.insert(&entry.id) {
            true => add(entry, &folders, &mut found),
            false => Err(Error::invalid("two entries have this id", "rename one")),
        };
        faults.extend(added.err().map(|error| format!("`{}`: {}", shorten(&entry.id, 80), error.with_hint())));
    }
    if !faults.is_empty() {
        faults.truncate(FAULTS_NAMED);
        return Err(Error::invalid(faults.join(". "), "a manifest imports whole or not at all"));
    }
    for excluded in items(&manifest.excluded) {
        found.excluded.push(problem(&found.root, &format!("it excludes {}", Provenance::in_words(excluded))));
    }
    if is_export {
        exported::report_unlisted(&manifest, &file, &mut found);
    }
    let has_only_workflows = is_export && found.skills.is_empty() && !items(&manifest.workflows).is_empty();
    Ok(if has_only_workflows { found } else { found.finished() })
}

fn add(entry: &Entry, folders: &Folders<'_>, found: &mut Discovery) -> Result<()> {
    let id: SkillId = entry.id.parse()?;
    let origin = format!("{}!/{id}", found.root);
    let mut provenance = recorded(entry)?;
    let chosen = copies::choose(entry, folders, &mut provenance)?;
    let mut support_files = Vec::new();
    for file in entry.support_files.iter().flatten() {
        let (real, path) = (folders.resolve(Path::new(&file.absolute_path)), bundle_path(&file.bundle_path)?);
        provenance.dependencies.push(format!("{path}, from {}", real.display()));
        support_files.push((real, path));
    }
    let include_files = entry.include_files.as_ref().map(|paths| paths.iter().map(|path| bundle_path(path)).collect());
    let curation = Curation {
        category: entry.category.as_deref().and_then(non_empty_line),
        branch: entry.branch.as_deref().and_then(non_empty_line),
        scope: entry.scope.as_deref().and_then(non_empty_line).map(|scope| scope.parse()).transpose()?,
        routing_notes: non_empty_line(&lines(&entry.routing_notes).join(" ")).unwrap_or_default(),
        provenance,
        standing: entry.skilltree.clone().map(Box::new),
    };
    let skill = ManifestSkill {
        origin: origin.clone(),
        overrides: NameOverrides { id: Some(id), title: entry.title.clone(), description: entry.description.clone() },
        chosen,
        include_files: include_files.transpose()?,
        support_files,
    };
    for field in entry.unknown.keys() {
        found.problems.push(problem(&origin, &format!("the field `{field}` means nothing here, and was ignored")));
    }
    found.curations.insert(origin, curation);
    found.skills.push(Location(LocationKind::Manifest(Arc::new(skill))));
    Ok(())
}

/// What the entry's author noted, which is kept as given.
fn recorded(entry: &Entry) -> Result<Provenance> {
    let aliases = entry.path_aliases.iter().flatten();
    let duplicate = |copy: &Value| problem(&Provenance::in_words(copy), "a duplicate, as the manifest says");
    let is_blank = entry.provenance.as_object().is_some_and(|fields| fields.is_empty());
    Ok(Provenance {
        author: entry.provenance["author"].as_str().and_then(non_empty_line),
        reasons: lines(&entry.selection_rationale),
        duplicates: items(&entry.duplicates).iter().map(duplicate).collect(),
        warnings: lines(&entry.warnings),
        dependencies: lines(&entry.dependencies),
        path_aliases: aliases
            .map(|(reference, path)| Ok((reference.clone(), bundle_path(path)?)))
            .collect::<Result<_>>()?,
        recorded: if is_blank { Value::Null } else { entry.provenance.clone() },
        ..Provenance::default()
    })
}

fn lines(value: &Value) -> Vec<String> {
    items(value).iter().map(Provenance::in_words).collect()
}
