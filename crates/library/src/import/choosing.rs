//! Takes only the skills of a source that the owner chose, and remembers the choice.

use std::collections::BTreeSet;

use skilltree_bundle::{Discovery, Location, glance_at_all, read_all};
use skilltree_model::{Error, OfferedSkill, Problem, Result, RevisionId, SkillId, SourceKind, file_name, shorten};

use super::reading::{ImportReason, SKILLS_PER_BATCH, SourceReader, Staged};
use crate::core::store::sources::{SkillChoice, SourceRecord};
use crate::threads::blocking;

/// Stands for all of a source's skills, and for those that it gets later.
pub const EVERY_SKILL: &str = "*";

/// How the owner gets to choose among a source's skills, without having named any.
#[derive(Clone, Copy, Debug, Default)]
pub enum Choosing {
    #[default]
    No,
    /// The report lists them all, and the choice comes with its confirmation.
    InPreview,
    /// This is asked when a remote source with several skills is first imported. It sets `is_chosen`.
    ByAsking(fn(&mut [OfferedSkill]) -> Result<()>),
}

impl SourceReader<'_> {
    /// The names that the owner gave.
    pub(super) fn named_skills(&self) -> &[String] {
        if self.wants_every_skill() { &[] } else { &self.options.skills }
    }

    fn wants_every_skill(&self) -> bool {
        self.options.skills.iter().any(|name| name == EVERY_SKILL)
    }

    /// Leaves the chosen skills in the discovery, and the choice in the record.
    pub(super) async fn choose(
        &self,
        discovery: &mut Discovery,
        record: &mut SourceRecord,
        reason: &ImportReason,
        staged: &mut Staged,
    ) -> Result<()> {
        let is_named = matches!(reason, ImportReason::Named);
        let is_new = self.remembered.iter().all(|old| old.address != record.address);
        let choosing = match self.options.choosing {
            _ if !is_named || record.kind == SourceKind::Manifest || discovery.skills.len() < 2 => Choosing::No,
            Choosing::ByAsking(_) if !(is_new && record.kind.is_remote() && self.options.skills.is_empty()) => {
                Choosing::No
            }
            choosing => choosing,
        };
        record.choice.take_if(|_| is_named && self.wants_every_skill());
        let names = if is_named { self.named_skills() } else { &[] };
        let is_locked = matches!(reason, ImportReason::Locked(_));
        if record.choice.is_none() && names.is_empty() && !is_locked && matches!(choosing, Choosing::No) {
            return Ok(());
        }
        if record.kind == SourceKind::Manifest {
            return Err(Error::invalid("a manifest imports whole or not at all", "import it without `--skill`"));
        }

        let mut offers = offers(&discovery.skills, &record.address).await;
        let earlier = record.choice.clone();
        for (offer, skill) in offers.iter_mut().zip(&discovery.skills) {
            let origin = skill.origin();
            let is_called = |name: &&String| {
                SkillId::from_name(name).as_ref() == Some(&offer.name) || file_name(&origin) == name.as_str()
            };
            let called: Vec<_> = names.iter().filter(is_called).cloned().collect();
            // A chosen skill stays chosen when its name changes.
            let was_chosen = |it: &SkillChoice| it.chosen.contains(&offer.name) || self.by_origin.contains_key(&origin);
            offer.is_chosen =
                if names.is_empty() { earlier.as_ref().is_none_or(was_chosen) } else { !called.is_empty() };
            staged.names_found.extend(called);
        }
        staged.names_offered.extend(offers.iter().map(|offer| offer.name.clone()));
        match (reason, choosing) {
            (ImportReason::Locked(revisions), _) => choose_locked(discovery, &mut offers, revisions).await,
            (_, Choosing::InPreview) => {
                staged.offered.append(&mut offers);
                return Ok(());
            }
            (_, Choosing::ByAsking(ask)) => {
                offers = blocking(move || ask(&mut offers).map(|()| offers)).await?;
                if offers.iter().all(|offer| offer.is_chosen) {
                    return Ok(());
                }
            }
            (_, Choosing::No) => {}
        }

        let mut choice = earlier.clone().unwrap_or_default();
        let from_here = self.catalog.all().filter(|skill| skill.source == record.address);
        choice.chosen.extend(from_here.filter(|_| earlier.is_none()).map(|skill| skill.name.clone()));
        choice.chosen.extend(offers.iter().filter(|offer| offer.is_chosen).map(|offer| offer.name.clone()));
        let others = offers.iter().filter(|offer| !choice.chosen.contains(&offer.name));
        // An update mentions a skill once. Whoever imports the source again is told of all that are left.
        let is_news = |offer: &&OfferedSkill| is_named || !choice.declined.contains(&offer.name);
        if earlier.is_some() && names.is_empty() && !is_locked {
            staged.available.extend(others.clone().filter(is_news).cloned());
        }
        // Nobody is told what a watcher finds.
        if !self.is_watching {
            choice.declined = others.map(|offer| offer.name.clone()).collect();
        }
        // A lock file does not narrow a source that the owner took whole.
        record.choice = (!is_locked || is_new || earlier.is_some()).then_some(choice);

        let mut is_chosen = offers.iter().map(|offer| offer.is_chosen);
        let left: Vec<_> = discovery.skills.extract_if(.., |_| is_chosen.next() == Some(false)).collect();
        staged.left_out.extend(left.iter().map(Location::origin));
        // The rest is about skills that nobody asked for.
        let is_about_chosen = |problem: &Problem| {
            problem.path == discovery.root || discovery.skills.iter().any(|it| problem.path.starts_with(&it.origin()))
        };
        let is_all_found = choice_is_met(record, &offers);
        discovery.problems.retain(|problem| !is_all_found || is_about_chosen(problem));
        discovery.excluded.retain(is_about_chosen);
        Ok(())
    }

    /// Fails if a name was given that none of the sources has.
    pub(super) fn check_names(&self, staged: &Staged) -> Result<()> {
        let Some(name) = self.named_skills().iter().find(|name| !staged.names_found.contains(*name)) else {
            return Ok(());
        };
        let known: Vec<&str> = staged.names_offered.iter().map(SkillId::as_str).collect();
        match known.is_empty() {
            // The report says why.
            true => Ok(()),
            false => Err(Error::not_found(
                format!("skill `{}` in that source", shorten(name, 80)),
                format!("nothing was imported; choose among {}", shorten(&known.join(", "), 1000)),
            )),
        }
    }
}

fn choice_is_met(record: &SourceRecord, offers: &[OfferedSkill]) -> bool {
    let names: BTreeSet<&SkillId> = offers.iter().map(|offer| &offer.name).collect();
    record.choice.iter().flat_map(|choice| &choice.chosen).all(|name| names.contains(name))
}

/// A skill that cannot be read goes by its folder's name, so that choosing it tells what is wrong with it.
async fn offers(skills: &[Location], source: &str) -> Vec<OfferedSkill> {
    let (skills, source) = (skills.to_vec(), source.to_owned());
    let offer = move |(glance, skill): (Option<(SkillId, skilltree_bundle::Header)>, &Location)| {
        let by_folder = || (SkillId::from_name(file_name(&skill.origin())).unwrap_or_else(unnamed), String::new());
        let (name, description) = glance.map_or_else(by_folder, |(name, header)| (name, header.description));
        OfferedSkill {
            name,
            description: shorten(&description, 200).to_string(),
            source: source.clone(),
            is_chosen: false,
        }
    };
    blocking(move || glance_at_all(&skills).into_iter().zip(&skills).map(offer).collect()).await
}

fn unnamed() -> SkillId {
    "unnamed".parse().expect("it is a valid id")
}

/// The lock file's id for a skill may not be its name, so it is known by its files.
async fn choose_locked(discovery: &Discovery, offers: &mut [OfferedSkill], revisions: &[RevisionId]) {
    for (skills, offers) in discovery.skills.chunks(SKILLS_PER_BATCH).zip(offers.chunks_mut(SKILLS_PER_BATCH)) {
        let skills = skills.to_vec();
        for (reading, offer) in blocking(move || read_all(&skills)).await.into_iter().zip(offers) {
            offer.is_chosen = reading.bundle.is_some_and(|bundle| revisions.contains(&bundle.revision));
        }
    }
}
