//! Turns the places where skills were found into bundles.

use std::sync::Arc;

use rayon::prelude::*;
use skilltree_model::Problem;

use crate::archive::ArchivedSkill;
use crate::bundle::Bundle;
use crate::folder::SkillFolder;
use crate::listing::refusal;

/// Where a skill is, in a folder or in an archive.
#[derive(Clone, Debug)]
pub struct Location(pub(crate) Place);

#[derive(Clone, Debug)]
pub(crate) enum Place {
    Folder(Arc<SkillFolder>),
    Archive(Arc<ArchivedSkill>),
}

/// What came of reading one skill.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Absent if the skill was left out.
    pub bundle: Option<Bundle>,
    /// What was repaired or left out, and why.
    pub problems: Vec<Problem>,
}

/// Reads skills on all cores, and answers in their order.
pub fn read_all(locations: &[Location]) -> Vec<Reading> {
    locations.par_iter().map(read).collect()
}

fn read(location: &Location) -> Reading {
    let (mut listing, listed) = match &location.0 {
        Place::Folder(folder) => folder.list(),
        Place::Archive(skill) => skill.list(),
    };
    let bundle = listed.and_then(|()| Bundle::read(&mut listing));
    let mut problems = listing.problems;
    let bundle = bundle.inspect_err(|error| problems.push(refusal(&listing.origin, error))).ok();
    Reading { bundle, problems }
}
