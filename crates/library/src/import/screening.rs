//! An import's part of the gate: screens each skill that was read, before any of it is stored.

use std::path::Path;

use rayon::prelude::*;
use skilltree_bundle::{Bundle, Discovery, Location, Reading};
use skilltree_model::health::Finding;
use skilltree_model::{Error, Problem, Result, RevisionId, SkillId, SourceKind};

use super::broken_save::breakage;
use super::reading::{SourceReader, Staged};
use crate::core::store::SkillRecord;
use crate::gate::{Screen, Sender};
use crate::threads::blocking;

impl SourceReader<'_> {
    /// Takes the bundles that are refused out of their readings, and returns how many those are.
    pub(super) async fn screen_batch(
        &self,
        readings: &mut [(Reading, Location)],
        (discovery, kind): (&Discovery, SourceKind),
        all: &mut Staged,
    ) -> Result<usize> {
        let bundles = readings.iter().enumerate().filter_map(|(place, (it, _))| Some((place, it.bundle.as_ref()?)));
        let news = bundles.filter(|(_, bundle)| self.unchanged(bundle).is_none());
        let with_screen =
            |(place, bundle): (usize, &Bundle)| (place, bundle.clone(), self.screen(&bundle.id, self.followed(bundle)));
        let news: Vec<_> = news.map(with_screen).collect();
        let screen =
            |(place, bundle, screen): (usize, Bundle, Screen)| (place, screen.bundle(&bundle, &bundle.files), bundle);
        let screened: Vec<_> = blocking(move || news.into_par_iter().map(screen).collect()).await;

        let mut refused = 0;
        for (place, findings, bundle) in screened {
            let findings = match findings {
                Ok(findings) => self.broken_save(&bundle, all).await?.map_or(Ok(findings), Err),
                refusal => refusal,
            };
            match findings {
                Ok(findings) => all.note_arrival(&bundle.revision, sender(&bundle, discovery, kind), findings),
                Err(error) => {
                    // The rest of what was noticed may quote the files.
                    let problem =
                        Problem { path: bundle.origin, message: format!("not imported: {}", error.with_hint()) };
                    readings[place].0 = Reading { bundle: None, problems: vec![problem] };
                    refused += 1;
                }
            }
        }
        Ok(refused)
    }

    /// `followed` is the skill that came from the same place, which may have had another name.
    pub(super) fn screen(&self, name: &SkillId, followed: Option<&SkillRecord>) -> Screen {
        let known = followed.or_else(|| self.catalog.by_id(name));
        Screen::new(&self.marks, &[name, known.map_or(name, |skill| &skill.name)])
    }

    async fn broken_save(&self, bundle: &Bundle, all: &mut Staged) -> Result<Option<Error>> {
        let Some(skill) = self.followed(bundle).filter(|_| self.is_watching) else { return Ok(None) };
        // What the source gave before is no new save, however it compares with an edit made in Skilltree.
        let lineage = self.imports.store.lineage(skill.key).await?;
        if lineage.is_some_and(|it| it.pending.unwrap_or(it.imported).revision == bundle.revision) {
            return Ok(None);
        }
        let Some(fault) = breakage(&self.imports.store, &skill.summary.revision, bundle).await? else {
            return Ok(None);
        };
        let cause = format!("the save looks broken, since {fault}");
        all.broken_saves.push((skill.key, fault));
        Ok(Some(Error::invalid(cause, "save it again; if you meant it, `skilltree update` takes it")))
    }
}

impl Staged {
    /// Where several sources have the very same files, the least trusted one counts.
    pub(super) fn note_arrival(&mut self, revision: &RevisionId, sender: Sender, findings: Vec<Finding>) {
        if !findings.is_empty() {
            let screened = self.screenings.entry(revision.clone()).or_default();
            (screened.sender, screened.findings) = (screened.sender.max(sender), findings);
        }
    }
}

/// Only a plain folder or file on this machine is the owner's own. What is inside an archive has no such path.
fn sender(bundle: &Bundle, discovery: &Discovery, kind: SourceKind) -> Sender {
    let provenance = discovery.curation(&bundle.origin).provenance;
    let path = Path::new(provenance.copy.as_ref().unwrap_or(&bundle.origin));
    let is_fetched =
        kind.is_remote() || kind == SourceKind::Upload || provenance.commit.is_some() || provenance.upstream.is_some();
    if !is_fetched && path.is_absolute() && path.exists() { Sender::Owner } else { Sender::Stranger }
}
