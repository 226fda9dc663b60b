//! The health of skills: the specification, the links between their files, and their fitness for the extension.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use skilltree_bundle::{Bundle, Reading, discover, file_links, read_all};
use skilltree_model::{
    BrokenLink, BundlePath, Error, FileInfo, Problem, Result, SkillCheck, SkillId, SkillRef, limits,
};

use super::fitness::judge;
use crate::{Caller, Library, blocking, spec_problems};

/// How many skills of a folder are in memory at once.
const BATCH: usize = 64;

impl Library {
    /// Checks every skill that is not archived.
    pub async fn check_all(&self, caller: &Caller) -> Result<Vec<SkillCheck>> {
        let view = self.browsing(caller).await?;
        let mut checks = Vec::with_capacity(view.skills.len());
        for skill in &view.skills {
            checks.push(self.check(caller, &skill.summary.id.clone().into()).await?);
        }
        Ok(checks)
    }

    pub async fn check(&self, caller: &Caller, wanted: &SkillRef) -> Result<SkillCheck> {
        let skill = self.show(caller, wanted).await?;
        let mut check = check_instructions(&wanted.id, Some(&wanted.id), &skill.instructions, &skill.files);
        let targets = Targets::of(&skill.files);
        for file in skill.files.iter().filter(|file| may_link(file)) {
            for link in targets.missed_by(&file.path, &self.store().read_file(file, 0..file.bytes).await?) {
                // A manifest can give a file another name, which agents' reads honour.
                let aliased = self.resolve_path(caller, wanted, &link.target).await;
                if !aliased.is_ok_and(|path| targets.0.contains(path.as_str())) {
                    add_link(&mut check, link);
                }
            }
        }
        Ok(check)
    }

    /// Checks the skills in a folder or an archive, without importing them.
    pub async fn check_path(&self, caller: &Caller, path: &Path) -> Result<Vec<SkillCheck>> {
        caller.require_owner("check a folder")?;
        let path = path.to_owned();
        blocking(move || {
            let found = discover(&path)?;
            let mut checks: Vec<_> = found.problems.iter().map(unreadable).collect();
            for batch in found.skills.chunks(BATCH) {
                for Reading { bundle, problems } in read_all(batch) {
                    match bundle {
                        Some(bundle) => checks.push(check_bundle(&bundle, &problems)?),
                        None => checks.extend(problems.last().map(unreadable)),
                    }
                }
            }
            if checks.is_empty() {
                return Err(Error::not_found(format!("skill in {}", path.display()), "name a folder with a SKILL.md"));
            }
            Ok(checks)
        })
        .await
    }
}

fn unreadable(problem: &Problem) -> SkillCheck {
    SkillCheck {
        path: Some(problem.path.clone()),
        problems: vec![problem.message.clone()],
        unfit: vec!["it cannot be imported".to_owned()],
        ..SkillCheck::default()
    }
}

fn check_bundle(bundle: &Bundle, noticed: &[Problem]) -> Result<SkillCheck> {
    let origin = Path::new(&bundle.origin);
    let mut check = check_instructions(&bundle.id, None, &bundle.instructions(), &bundle.files);
    if origin.is_dir() && !origin.ends_with(bundle.id.as_str()) {
        check.problems.push(format!("the folder is not named `{}`; strict tools want it to match `name`", bundle.id));
    }
    for Problem { path, message } in noticed {
        if !check.problems.contains(message) {
            check.problems.push(format!("{path}: {message}"));
        }
    }
    let targets = Targets::of(&bundle.files);
    for file in bundle.files.iter().filter(|file| may_link(file)) {
        let mut bytes = Vec::new();
        let read = bundle.open(file).and_then(|mut reader| reader.read_to_end(&mut bytes));
        read.map_err(|cause| Error::file(&origin.join(file.path.as_str()), cause))?;
        targets.missed_by(&file.path, &bytes).into_iter().for_each(|link| add_link(&mut check, link));
    }
    Ok(SkillCheck { path: Some(bundle.origin.clone()), ..check })
}

fn check_instructions(id: &SkillId, kept_as: Option<&SkillId>, instructions: &str, files: &[FileInfo]) -> SkillCheck {
    let problems = spec_problems(instructions, kept_as);
    let unfit = judge(id, instructions, files).err().unwrap_or_default();
    SkillCheck {
        id: Some(id.clone()),
        valid: !unfit.is_invalid && !problems.iter().any(|problem| problem.is_fatal),
        problems: problems.into_iter().map(|problem| problem.message).collect(),
        unfit: unfit.reasons,
        ..SkillCheck::default()
    }
}

fn may_link(file: &FileInfo) -> bool {
    file.path.is_markdown() && file.bytes <= limits::SKILL_MD_BYTES
}

/// A link that leaves the skill may work beside its neighbours, so it is only remarked on.
fn add_link(check: &mut SkillCheck, link: BrokenLink) {
    let BrokenLink { file, line, target } = &link;
    match file.resolve(target) {
        Some(_) => check.broken_links.push(link),
        None => check.problems.push(format!("{file}:{line}: `{target}` is outside the skill, so agents may lack it")),
    }
}

/// A skill's files and folders.
struct Targets<'files>(HashSet<&'files str>);

impl<'files> Targets<'files> {
    fn of(files: &'files [FileInfo]) -> Self {
        let with_folders = |path: &'files str| path.match_indices('/').map(move |(end, _)| &path[..end]).chain([path]);
        Self(files.iter().flat_map(|file| with_folders(file.path.as_str())).collect())
    }

    /// The specification starts links at the skill's root, and Markdown at their own file. Either will do.
    fn missed_by(&self, file: &BundlePath, markdown: &[u8]) -> Vec<BrokenLink> {
        let root = BundlePath::instructions();
        let leads_here = |target: &str| {
            let mut paths = [file, &root].into_iter().filter_map(|start| start.resolve(target));
            paths.any(|path| path.is_instructions() || self.0.contains(path.as_str()))
                || file.resolve(&format!("{target}/{root}")).is_some_and(|path| path == root)
        };
        let links = file_links(&String::from_utf8_lossy(markdown)).into_iter();
        let missed = links.filter(|(_, target)| !leads_here(target));
        missed.map(|(line, target)| BrokenLink { file: file.clone(), line, target }).collect()
    }
}
