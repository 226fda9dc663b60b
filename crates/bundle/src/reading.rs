//! Turns the places where skills were found into bundles.

use std::sync::Arc;

use rayon::prelude::*;
use skilltree_model::{Problem, Result, SkillId};

use crate::archive::ArchivedSkill;
use crate::bundle::{Bundle, read_instructions};
use crate::command::Command;
use crate::curated::CuratedSkill;
use crate::folder::SkillFolder;
use crate::header::Header;
use crate::listing::Listing;
use crate::problem::refusal;
use crate::shared::Surroundings;

/// Where a skill is, in a folder or in an archive.
#[derive(Clone, Debug)]
pub struct Location(pub(crate) Place);

#[derive(Clone, Debug)]
pub(crate) enum Place {
    Folder(Arc<SkillFolder>),
    Archive(Arc<ArchivedSkill>),
    Command(Arc<Command>),
    Curated(Arc<CuratedSkill>),
    /// One of the others, with the plugin or collection from which it may take shared files.
    Surrounded(Arc<(Location, Surroundings)>),
}

impl Location {
    /// The origin that its bundle will have.
    pub fn origin(&self) -> String {
        match &self.0 {
            Place::Folder(folder) => folder.path.display().to_string(),
            Place::Archive(skill) => skill.origin.clone(),
            Place::Command(command) => command.origin.clone(),
            Place::Curated(skill) => skill.origin.clone(),
            Place::Surrounded(both) => both.0.origin(),
        }
    }

    pub fn is_command(&self) -> bool {
        match &self.0 {
            Place::Surrounded(both) => both.0.is_command(),
            place => matches!(place, Place::Command(_)),
        }
    }

    /// What the skill says about itself. Only its `SKILL.md` is read.
    pub fn glance(&self) -> Result<(SkillId, Header), Problem> {
        let (listing, listed) = self.list();
        let read = listed.and_then(|()| read_instructions(&listing));
        read.map(|(_, _, identity)| (identity.id, identity.header)).map_err(|error| refusal(&listing.origin, &error))
    }

    pub(crate) fn surroundings(&self) -> Option<&Surroundings> {
        match &self.0 {
            Place::Surrounded(both) => Some(&both.1),
            _ => None,
        }
    }

    pub(crate) fn surround(&mut self, surroundings: Surroundings) {
        self.0 = Place::Surrounded(Arc::new((self.clone(), surroundings)));
    }

    /// Its own files as far as they were listed, and whether that was all of them.
    pub(crate) fn list(&self) -> (Listing, Result<()>) {
        match &self.0 {
            Place::Folder(folder) => folder.list(),
            Place::Archive(skill) => skill.list(),
            Place::Command(command) => command.list(),
            Place::Curated(skill) => skill.list(),
            Place::Surrounded(both) => both.0.list(),
        }
    }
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
    let (mut listing, listed) = location.list();
    let listed = listed.and_then(|()| location.surroundings().map_or(Ok(()), |around| around.share(&mut listing)));
    let bundle = listed.and_then(|()| Bundle::read(&mut listing));
    let mut problems = listing.problems;
    let bundle = bundle.inspect_err(|error| problems.push(refusal(&listing.origin, error))).ok();
    Reading { bundle, problems }
}
