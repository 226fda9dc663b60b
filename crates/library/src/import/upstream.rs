//! A skill that another installer put in an agent's folder is updated from where that installer got it.

use std::collections::BTreeMap;
use std::path::Path;

use skilltree_agents::{Machine, Upstream, Upstreams};
use skilltree_bundle::{Discovery, Location, Network, Source, fetch_each};
use skilltree_model::{Problem, Result, SourceKind};

use super::reading::{SourceReader, Staged};
use crate::core::store::sources::SourceRecord;
use crate::threads::blocking;

impl SourceReader<'_> {
    /// Puts the upstream's version in the place of each such skill. It keeps the origin of the installed folder.
    pub(super) async fn follow_upstreams(
        &self,
        discovery: &mut Discovery,
        record: &SourceRecord,
        is_update: bool,
        staged: &mut Staged,
    ) -> Result<()> {
        let Some(machine) = Machine::from_environment().ok().filter(|_| record.kind == SourceKind::Path) else {
            return Ok(());
        };
        let project = record.project.as_deref().map(Path::new);
        let mut upstreams = Upstreams::read(&machine, Path::new(&record.address), project);
        discovery.problems.append(&mut upstreams.problems);
        let mut wanted: BTreeMap<String, (Source, Vec<(Location, Upstream)>)> = BTreeMap::new();
        for skill in std::mem::take(&mut discovery.skills) {
            let origin = skill.origin();
            match self.upstream_to_follow(&upstreams, &origin, is_update).await? {
                Some((address, _)) if Upstreams::is_edited(Path::new(&origin), record.added_at.into()) => {
                    let message =
                        format!("not updated from {address}, since this copy was edited after it was installed");
                    discovery.excluded.push(Problem { path: origin, message });
                    discovery.skills.push(skill);
                }
                Some((address, upstream)) => {
                    wanted.entry(address).or_insert((upstream.source.clone(), Vec::new())).1.push((skill, upstream));
                }
                None => discovery.skills.push(skill),
            }
        }
        if wanted.is_empty() {
            return Ok(());
        }
        self.say_fetching();
        // A project's lock file may be a stranger's, so git asks for no password.
        let network = Network { may_prompt: false, ..self.network.clone() };
        let sources: Vec<Source> = wanted.values().map(|(source, _)| source.clone()).collect();
        let fetched = blocking(move || fetch_each(&sources, |source| source.discover(&network))).await;
        for ((address, (_, skills)), fetched) in wanted.into_iter().zip(fetched) {
            for (installed, upstream) in skills {
                let origin = installed.origin();
                let cause = match fetched.as_ref().map(|there| (there, counterpart(there, &installed, &upstream))) {
                    Ok((there, Some(skill))) => {
                        discovery.add_from(there, skill.clone(), &origin);
                        continue;
                    }
                    Ok((_, None)) => "it is no longer there".to_owned(),
                    Err(error) => error.with_hint(),
                };
                // The installed copy may be older than what the library has, so it is not read instead.
                let message = format!("kept as it is, and not updated from {address}: {cause}");
                discovery.problems.push(Problem { path: origin.clone(), message });
                staged.left_out.insert(origin);
            }
        }
        Ok(())
    }

    /// A skill is first taken as it is installed. From its first update on, every import follows its upstream.
    async fn upstream_to_follow(
        &self,
        upstreams: &Upstreams,
        origin: &str,
        is_update: bool,
    ) -> Result<Option<(String, Upstream)>> {
        let Some(skill) = self.by_origin.get(origin) else { return Ok(None) };
        let Some(upstream) = upstreams.of(Path::new(origin)) else { return Ok(None) };
        let follows = (is_update && !self.is_watching)
            || self.imports.store.lineage(skill.key).await?.is_some_and(|it| it.provenance.upstream.is_some());
        Ok(upstream.source.address().filter(|_| follows).map(|address| (address, upstream)))
    }
}

/// The skill at the recorded path or, if it has moved, the one of the same name.
fn counterpart<'a>(there: &'a Discovery, installed: &Location, upstream: &Upstream) -> Option<&'a Location> {
    let is_at_path = |skill: &&Location| {
        skill.origin().split_once("!/").is_some_and(|(_, path)| Some(path) == upstream.path.as_deref())
    };
    there.skills.iter().find(is_at_path).or_else(|| {
        let (name, _) = installed.glance().ok()?;
        there.skills.iter().find(|skill| skill.glance().is_ok_and(|(other, _)| other == name))
    })
}
