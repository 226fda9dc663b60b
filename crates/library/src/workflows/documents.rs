//! A workflow's document, and the files that it is kept as.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use skilltree_bundle::Bundle;
use skilltree_bundle::package::{Package, PackageFile};
use skilltree_model::workflow::{FILE_NAME, Node, PackageText, Workflow};
use skilltree_model::{BundlePath, Error, Result, RevisionId, SkillId, limits};

use crate::core::HostFiles;
use crate::core::store::{Reader, SkillKey, Write};

/// The files that a workflow is kept as.
pub(crate) fn workflow_bundle(workflow: &Workflow) -> Result<Bundle> {
    let PackageText { instructions, json } = workflow.package()?;
    let file = |path, text: String| PackageFile { path, bytes: text.into_bytes(), executable: false };
    let files = vec![file(BundlePath::instructions(), instructions), file(FILE_NAME.parse()?, json)];
    Ok(Package::from_files(&workflow.name, files)?.bundle)
}

pub(crate) fn read_workflow(_: HostFiles, path: &Path) -> Result<Workflow> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limits::WORKFLOW_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::file(path, cause))? as u64 > limits::WORKFLOW_BYTES {
        return Err(Error::too_large(path.display().to_string(), "4 MiB"));
    }
    let not_text = |_| Error::invalid(format!("{} is not UTF-8 text", path.display()), "save it as UTF-8");
    Workflow::parse(&skilltree_bundle::decode(&bytes).map_err(not_text)?)
}

/// Notes which skills these workflows name, each at the revision that an import has given it.
pub(crate) async fn link_workflows(write: &Write, workflows: Vec<(SkillKey, RevisionId)>) -> Result<()> {
    for (key, revision) in workflows {
        let skills = named_skills(&workflow_document(write, &revision).await?);
        write.put_workflow_skills(key, skills.into_iter().collect()).await?;
    }
    Ok(())
}

pub(super) fn named_skills(workflow: &Workflow) -> Vec<SkillId> {
    workflow.nodes.iter().filter_map(Node::resource).filter_map(|id| id.parse().ok()).collect()
}

pub(crate) async fn workflow_document(reader: &Reader, revision: &RevisionId) -> Result<Workflow> {
    Workflow::parse(&document_text(reader, revision).await?)
}

/// The files of a revision, as they were generated when it was saved.
pub(crate) async fn package_text(reader: &Reader, revision: &RevisionId) -> Result<PackageText> {
    let instructions = reader.revision(revision).await?.instructions;
    Ok(PackageText { instructions, json: document_text(reader, revision).await? })
}

async fn document_text(reader: &Reader, revision: &RevisionId) -> Result<String> {
    let file = reader.manifest(revision).await?.into_iter().find(|file| file.path.as_str() == FILE_NAME);
    let file = file.ok_or_else(|| Error::database("a workflow has no workflow.json"))?;
    String::from_utf8(reader.read_file(&file, 0..file.bytes).await?).map_err(Error::database)
}
