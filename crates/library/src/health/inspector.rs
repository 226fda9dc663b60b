//! Reads one skill, a file at a time, for all that can be told from its files alone.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use skilltree_bundle::package::spec_problems;
use skilltree_bundle::{Bundle, SharedFiles, decode, file_links, shared_path, split_frontmatter};
use skilltree_model::{BrokenLink, BundlePath, Error, FileInfo, Result, SkillCheck, SkillId, limits};
use skilltree_router::Sketch;

use crate::extension::judge;
use crate::gate::{OPENING_BYTES, is_text};

pub struct Inspector {
    check: SkillCheck,
    sketch: Sketch,
    /// The skill's files and folders.
    targets: HashSet<String>,
    shared: Option<SharedFiles>,
    /// Links that lead to none of them.
    pub missed: Vec<BrokenLink>,
}

impl Inspector {
    /// `kept_as` is the skill's id in the library, if it is there.
    pub fn new(
        id: &SkillId,
        kept_as: Option<&SkillId>,
        description: &str,
        instructions: &str,
        files: &[FileInfo],
    ) -> Self {
        let problems = spec_problems(instructions, kept_as);
        let unfit = judge(id, instructions, files).err().unwrap_or_default();
        let check = SkillCheck {
            id: Some(id.clone()),
            valid: !unfit.is_invalid && !problems.iter().any(|problem| problem.is_fatal),
            problems: problems.into_iter().map(|problem| problem.message).collect(),
            unfit: unfit.reasons,
            ..SkillCheck::default()
        };
        let paths = files.iter().map(|file| file.path.as_str());
        let targets = paths.flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]));
        let mut inspector = Self {
            check,
            sketch: sketch(description, instructions),
            targets: targets.map(str::to_owned).collect(),
            shared: SharedFiles::of(files),
            missed: Vec::new(),
        };
        for file in files.iter().filter(|file| file.path.is_instructions()) {
            inspector.read(&file.path, instructions.as_bytes());
        }
        inspector
    }

    pub fn of_bundle(bundle: &Bundle) -> Result<Self> {
        let mut inspector =
            Self::new(&bundle.id, None, &bundle.header.description, &bundle.instructions(), &bundle.files);
        for file in bundle.files.iter().filter(|file| !file.path.is_instructions()) {
            let mut bytes = Vec::with_capacity(file.bytes.min(OPENING_BYTES) as usize);
            let read = bundle.open(file).and_then(|mut reader| {
                reader.by_ref().take(OPENING_BYTES).read_to_end(&mut bytes)?;
                if is_text(&file.path, &bytes) { reader.read_to_end(&mut bytes) } else { Ok(0) }
            });
            read.map_err(|cause| Error::file(&Path::new(&bundle.origin).join(file.path.as_str()), cause))?;
            inspector.read(&file.path, &bytes);
        }
        Ok(inspector)
    }

    pub fn read(&mut self, file: &BundlePath, bytes: &[u8]) {
        if !is_text(file, bytes) {
            return;
        }
        let text = decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes));
        self.check.findings.extend(skilltree_review::review(file, &text));
        // A shared document may well link to parts of its plugin that this skill has no use for.
        if file.is_markdown() && shared_path(file).is_none() && bytes.len() as u64 <= limits::SKILL_MD_BYTES {
            let missed = file_links(&text).into_iter().filter(|(_, target)| !self.leads_here(file, target));
            let missed: Vec<_> = missed.map(|(line, target)| BrokenLink { file: file.clone(), line, target }).collect();
            self.missed.extend(missed);
        }
    }

    pub fn has(&self, path: &BundlePath) -> bool {
        self.targets.contains(path.as_str())
    }

    pub fn finish(self) -> (SkillCheck, Sketch) {
        let Self { mut check, sketch, missed, .. } = self;
        for link in missed {
            let BrokenLink { file, line, target } = &link;
            // A link that leaves the skill may work beside its neighbours, so it is only remarked on.
            match file.resolve(target) {
                Some(_) => check.broken_links.push(link),
                None => check
                    .problems
                    .push(format!("{file}:{line}: `{target}` is outside the skill, so agents may lack it")),
            }
        }
        check.findings.sort_by_key(|finding| !finding.is_serious());
        (check, sketch)
    }

    /// The specification starts links at the skill's root, and Markdown at their own file. Either will do.
    fn leads_here(&self, file: &BundlePath, target: &str) -> bool {
        let root = BundlePath::instructions();
        let mut paths = [file, &root].into_iter().filter_map(|start| start.resolve(target));
        paths.any(|path| path.is_instructions() || self.has(&path))
            || self.shared.as_ref().is_some_and(|shared| shared.resolve(file, target).is_some())
            || file.resolve(&format!("{target}/{root}")).is_some_and(|path| path == root)
    }
}

/// The rest of the frontmatter is left out, since a copy gets another name and version.
pub fn sketch(description: &str, instructions: &str) -> Sketch {
    Sketch::of(&[description, split_frontmatter(instructions).1])
}
