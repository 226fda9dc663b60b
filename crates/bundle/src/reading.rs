//! Turns the places where skills were found into bundles.

use std::sync::Arc;

use rayon::prelude::*;
use skilltree_model::{Problem, Result, SkillId};

use crate::archive::ArchivedSkill;
use crate::bundle::{Bundle, read_instructions};
use crate::command::Command;
use crate::folder::SkillFolder;
use crate::header::Header;
use crate::listing::Listing;
use crate::manifest_skill::ManifestSkill;
use crate::problem::refusal;
use crate::shared::Collection;

/// Where a skill is, in a folder or in an archive.
#[derive(Clone, Debug)]
pub struct Location(pub(crate) LocationKind);

#[derive(Clone, Debug)]
pub(crate) enum LocationKind {
    Folder(Arc<SkillFolder>),
    Archive(Arc<ArchivedSkill>),
    Command(Arc<Command>),
    Manifest(Arc<ManifestSkill>),
    /// One of the others, with the plugin or collection from which it may take shared files.
    InCollection(Arc<(Location, Collection)>),
    /// A skill of another source, and the origin that it is given in this one.
    StandIn(Arc<(Location, String)>),
}

impl Location {
    /// The origin that its bundle will have.
    pub fn origin(&self) -> String {
        match &self.0 {
            LocationKind::Folder(folder) => folder.path.display().to_string(),
            LocationKind::Archive(skill) => skill.origin.clone(),
            LocationKind::Command(command) => command.origin.clone(),
            LocationKind::Manifest(skill) => skill.origin.clone(),
            LocationKind::InCollection(both) => both.0.origin(),
            LocationKind::StandIn(both) => both.1.clone(),
        }
    }

    pub fn is_command(&self) -> bool {
        match &self.0 {
            LocationKind::InCollection(both) => both.0.is_command(),
            LocationKind::StandIn(both) => both.0.is_command(),
            kind => matches!(kind, LocationKind::Command(_)),
        }
    }

    /// What the skill says about itself. Only its `SKILL.md` is read.
    pub fn glance(&self) -> Result<(SkillId, Header), Problem> {
        let (listing, listed) = self.list();
        let read = listed.and_then(|()| read_instructions(&listing));
        read.map(|(_, _, parsed)| (parsed.id, parsed.header)).map_err(|error| refusal(&listing.origin, &error))
    }

    pub(crate) fn collection(&self) -> Option<&Collection> {
        match &self.0 {
            LocationKind::InCollection(both) => Some(&both.1),
            _ => None,
        }
    }

    pub(crate) fn set_collection(&mut self, collection: Collection) {
        self.0 = LocationKind::InCollection(Arc::new((self.clone(), collection)));
    }

    /// Its own files as far as they were listed, and whether that was all of them.
    pub(crate) fn list(&self) -> (Listing, Result<()>) {
        match &self.0 {
            LocationKind::Folder(folder) => folder.list(),
            LocationKind::Archive(skill) => skill.list(),
            LocationKind::Command(command) => command.list(),
            LocationKind::Manifest(skill) => skill.list(),
            LocationKind::InCollection(both) => both.0.list(),
            LocationKind::StandIn(both) => both.0.list(),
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

/// The name and header of each skill, in their order.
pub fn glance_at_all(locations: &[Location]) -> Vec<Option<(SkillId, Header)>> {
    locations.par_iter().map(|location| location.glance().ok()).collect()
}

/// Reads skills on all cores, and answers in their order.
pub fn read_all(locations: &[Location]) -> Vec<Reading> {
    locations.par_iter().map(read).collect()
}

fn read(location: &Location) -> Reading {
    if let LocationKind::StandIn(both) = &location.0 {
        let mut reading = read(&both.0);
        reading.bundle.iter_mut().for_each(|bundle| bundle.origin.clone_from(&both.1));
        return reading;
    }
    let (mut listing, listed) = location.list();
    let listed =
        listed.and_then(|()| location.collection().map_or(Ok(()), |collection| collection.share(&mut listing)));
    let bundle = listed.and_then(|()| Bundle::read(&mut listing));
    let mut problems = listing.problems;
    let bundle = bundle.inspect_err(|error| problems.push(refusal(&listing.origin, error))).ok();
    Reading { bundle, problems }
}
