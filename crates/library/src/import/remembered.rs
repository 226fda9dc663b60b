//! The sources that were imported, which an update reads again.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use skilltree_bundle::Source;
use skilltree_model::{Error, Result, SourceInfo};

use super::reading::{ImportReason, SourceToRead, check_watchable};
use super::{Imports, is_gone};
use crate::core::store::change;
use crate::core::store::sources::SourceRecord;

impl Imports {
    /// In order of address.
    pub async fn sources(&self) -> Result<Vec<SourceInfo>> {
        let catalog = self.catalog.current().await?;
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for skill in catalog.all() {
            *counts.entry(&skill.source).or_default() += 1;
        }
        let describe = |source: SourceRecord| SourceInfo {
            skills: counts.get(source.address.as_str()).copied().unwrap_or(0),
            gone: is_gone(&source.address),
            address: source.address,
            kind: source.kind,
            scope: source.scope,
            project: source.project,
            commit: source.commit,
            chosen: source.choice.map(|choice| choice.chosen.into_iter().collect()),
            watched: source.is_watched,
            added_at: source.added_at,
        };
        Ok(self.store.sources().await?.into_iter().map(describe).collect())
    }

    /// Stops updating from a source, and returns its address. Its skills stay.
    pub async fn forget_source(&self, named: &str) -> Result<String> {
        let write = self.store.write(&self.owner).await?;
        let address = find(&write.sources().await?, named)?.address.clone();
        write.remove_source(&address).await?;
        write.record(None, change("Forgot", format!("the source {address}"))).await?;
        write.commit().await?;
        Ok(address)
    }

    /// Starts or stops watching a source, and returns its address.
    pub async fn watch_source(&self, named: &str, is_watched: bool) -> Result<String> {
        let write = self.store.write(&self.owner).await?;
        let source = SourceRecord { is_watched, ..find(&write.sources().await?, named)?.clone() };
        check_watchable(source.kind)?;
        let verb = if is_watched { "Started watching" } else { "Stopped watching" };
        write.record(None, change(verb, &source.address)).await?;
        write.put_sources(std::slice::from_ref(&source)).await?;
        write.commit().await?;
        Ok(source.address)
    }

    /// The named sources with those that were imported together with them; all if none is named.
    pub(super) async fn wanted_again(&self, named: &[String]) -> Result<Vec<SourceToRead>> {
        let sources = self.store.sources().await?;
        let groups: HashSet<&str> =
            named.iter().map(|named| Ok(&*find(&sources, named)?.group)).collect::<Result<_>>()?;
        let chosen = sources.iter().filter(|source| named.is_empty() || groups.contains(&*source.group));
        let wanted = |record: &SourceRecord| {
            let mut wanted = SourceToRead::new(record.address.clone(), record.source());
            wanted.reason = ImportReason::Update(Box::new(record.clone()));
            wanted
        };
        Ok(chosen.map(wanted).collect())
    }
}

impl SourceRecord {
    pub(super) fn source(&self) -> Result<Source> {
        Source::recall(self.kind, &self.address, self.working_folder.clone())
    }
}

/// A source by its address, or by anything that would import it.
fn find<'a>(sources: &'a [SourceRecord], named: &str) -> Result<&'a SourceRecord> {
    let at = |address: &str| sources.iter().find(|source| source.address == address);
    at(named).or_else(|| at(Source::parse(Path::new(named)).ok()?.address()?.trim_end_matches('/'))).ok_or_else(|| {
        Error::not_found(
            format!("remembered source `{}`", Source::shown(Path::new(named))),
            "`skilltree sources` lists them",
        )
    })
}
