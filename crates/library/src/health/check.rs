//! Checking a skill, a folder or the library.

use std::collections::HashMap;
use std::path::Path;

use skilltree_bundle::{Bundle, Reading, discover, read_all};
use skilltree_model::health::{Overlap, TriggerResult};
use skilltree_model::{
    BundlePath, Error, Problem, Result, RevisionId, SkillCheck, SkillId, SkillRef, SkillState, limits,
};
use skilltree_router::{Pace, Sketch};

use super::Health;
use super::inspector::Inspector;
use super::overlap::{Contender, overlaps_among};
use crate::core::store::SkillRecord;
use crate::core::store::health::Inspection;
use crate::core::{HostFiles, Visibility};
use crate::gate::{OPENING_BYTES, is_text};
use crate::threads::blocking;

/// How many skills of a folder are in memory at once.
const BATCH: usize = 64;

impl Health {
    /// Checks every skill that is not archived. Only those that changed since the last time are read.
    pub async fn check_all(&self) -> Result<Vec<SkillCheck>> {
        let survey = self.whole_survey(&|_| {}).await?;
        let catalog = self.catalog.current().await?;
        let with_state = |check: &SkillCheck| {
            let skill = catalog.by_id(check.id.as_ref()?)?;
            Some(SkillCheck { held: skill.summary.state == SkillState::Held, ..check.clone() })
        };
        let mut checks: Vec<SkillCheck> = survey.checks().filter_map(with_state).collect();
        attach(&mut checks, self.overlaps(&survey).await?, survey.triggers.to_vec());
        Ok(checks)
    }

    /// Checks one skill without reading the others, and so without its overlaps.
    pub async fn check(&self, wanted: &SkillRef) -> Result<SkillCheck> {
        let skill = self.store.find(&Visibility::All, &wanted.id).await?;
        let (revision, _) = self.store.resolve_revision(&Visibility::All, &skill, wanted.revision.as_deref()).await?;
        if revision != skill.summary.revision {
            return Ok(self.inspect(&skill, &revision, Pace::Foreground).await?.check);
        }
        let mut check = SkillCheck { held: skill.summary.state == SkillState::Held, ..self.kept_check(skill).await? };
        check.triggers = self.triggers.trigger_results(Some(&wanted.id)).await?;
        Ok(check)
    }

    pub(crate) async fn inspect(&self, skill: &SkillRecord, revision: &RevisionId, pace: Pace) -> Result<Inspection> {
        let (store, id) = (&self.store, skill.summary.id.clone());
        let stored = store.revision(revision).await?;
        let files = stored.files.clone();
        let start = move || Inspector::new(&id, Some(&id), &stored.description, &stored.instructions, &stored.files);
        let mut inspector = blocking(move || pace.run(start)).await;
        for file in files.into_iter().filter(|file| !file.path.is_instructions()) {
            let mut bytes = store.read_file(&file, 0..OPENING_BYTES).await?;
            if file.bytes > OPENING_BYTES && is_text(&file.path, &bytes) {
                bytes = store.read_file(&file, 0..file.bytes).await?;
            }
            let read = move || {
                inspector.read(&file.path, &bytes);
                inspector
            };
            inspector = blocking(move || pace.run(read)).await;
        }
        // A manifest can give a file another name, which agents' reads honour.
        let has_aliases = !inspector.missed.is_empty()
            && store.lineage(skill.key).await?.is_some_and(|lineage| !lineage.provenance.path_aliases.is_empty());
        if has_aliases {
            for link in std::mem::take(&mut inspector.missed) {
                let aliased =
                    self.skills.resolve_path(&self.owner, &skill.summary.id.clone().into(), &link.target).await;
                if !aliased.is_ok_and(|path| inspector.has(&path)) {
                    inspector.missed.push(link);
                }
            }
        }
        let (check, sketch) = inspector.finish();
        Ok(Inspection { revision: revision.clone(), check, sketch })
    }
}

pub(crate) fn check_folder(_: HostFiles, path: &Path) -> Result<Vec<SkillCheck>> {
    let found = discover(path)?;
    let mut checks: Vec<_> = found.problems.iter().map(unreadable).collect();
    let mut skills = Vec::new();
    for batch in found.skills.chunks(BATCH) {
        for Reading { bundle, problems } in read_all(batch) {
            let Some(bundle) = bundle else {
                checks.extend(problems.last().map(unreadable));
                continue;
            };
            let (check, sketch) = check_bundle(&bundle, &problems)?;
            checks.push(check);
            skills.push((bundle.id, bundle.header.description, sketch));
        }
    }
    if checks.is_empty() {
        return Err(Error::not_found(format!("skill in {}", path.display()), "name a folder with a SKILL.md"));
    }
    let contenders = skills.iter().map(|(id, description, sketch)| Contender {
        id,
        description,
        notes: "",
        project: None,
        sketch,
        vector: None,
    });
    attach(&mut checks, overlaps_among(contenders.collect()), Vec::new());
    Ok(checks)
}

fn attach(checks: &mut [SkillCheck], overlaps: Vec<Overlap>, triggers: Vec<TriggerResult>) {
    let places: HashMap<SkillId, usize> =
        checks.iter().enumerate().filter_map(|(place, check)| Some((check.id.clone()?, place))).collect();
    for overlap in overlaps {
        let mut places: Vec<usize> = overlap.skills.iter().filter_map(|id| places.get(id).copied()).collect();
        places.dedup();
        places.into_iter().for_each(|place| checks[place].overlaps.push(overlap.clone()));
    }
    for result in triggers {
        if let Some(&place) = places.get(&result.test.skill_id) {
            checks[place].triggers.push(result);
        }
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

fn check_bundle(bundle: &Bundle, noticed: &[Problem]) -> Result<(SkillCheck, Sketch)> {
    let origin = Path::new(&bundle.origin);
    let mut inspector = Inspector::of_bundle(bundle)?;
    // An import leaves out keys and `.env` files, but whoever gets this folder gets them too.
    for (file, bytes) in noticed.iter().filter_map(|problem| left_out_file(origin, Path::new(&problem.path))) {
        if !inspector.has(&file) {
            inspector.read(&file, &bytes);
        }
    }
    let (mut check, sketch) = inspector.finish();
    if origin.is_dir() && !origin.ends_with(bundle.id.as_str()) {
        check.problems.push(format!("the folder is not named `{}`; strict tools want it to match `name`", bundle.id));
    }
    for Problem { path, message } in noticed {
        if !check.problems.contains(message) {
            check.problems.push(format!("{path}: {message}"));
        }
    }
    Ok((SkillCheck { path: Some(bundle.origin.clone()), ..check }, sketch))
}

/// A small file in the skill's own folder. A link may lead anywhere, and is not followed.
fn left_out_file(origin: &Path, path: &Path) -> Option<(BundlePath, Vec<u8>)> {
    let name = path.strip_prefix(origin).ok()?.to_str()?.replace('\\', "/").parse().ok()?;
    path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= limits::SKILL_MD_BYTES)?;
    Some((name, std::fs::read(path).ok()?))
}
