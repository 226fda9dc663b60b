//! Reads sources and stages their skills, a batch at a time, so that memory does not grow with their files.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use skilltree_agents::{Ledger, Machine};
use skilltree_bundle::{Bundle, Discovery, Location, Network, Reading, Source};
use skilltree_model::{
    Error, Filing, ImportProgress, OfferedSkill, Problem, ProgressStage, Result, RevisionId, SkillId, SkillSummary,
    SourceKind,
};

use super::download::downloader;
use super::found::{Found, SourceRules};
use super::{ImportOptions, Imports};
use crate::core::store::health::PurgeMark;
use crate::core::store::sources::SourceRecord;
use crate::core::store::{Reliance, SkillKey, SkillRecord, Staging, now};
use crate::core::{Catalog, Channel};
use crate::export::{Recovery, layout, own_recovery};
use crate::gate::Screened;
use crate::threads::blocking;

pub(super) const SKILLS_PER_BATCH: usize = 64;
/// A skill's provenance keeps no more of its problems than this.
const WARNINGS_KEPT: usize = 50;

/// One source of an import.
pub(super) struct SourceToRead {
    shown: String,
    source: Result<Source>,
    pub(super) reason: ImportReason,
}

pub(super) enum ImportReason {
    Named,
    Scanned {
        project: Option<String>,
        skipped: Vec<String>,
    },
    Update(Box<SourceRecord>),
    /// A project's lock file names these revisions.
    Locked(Vec<RevisionId>),
}

impl SourceToRead {
    pub(super) fn new(shown: String, source: Result<Source>) -> Self {
        Self { shown, source, reason: ImportReason::Named }
    }
}

/// All that an import has read. Nobody sees any of it yet.
#[derive(Default)]
pub(super) struct Staged {
    pub(super) found: Vec<Found>,
    pub(super) problems: Vec<Problem>,
    pub(super) excluded: Vec<Problem>,
    /// The origins of the skills that their source has, but that could not be taken.
    pub(super) left_out: HashSet<String>,
    /// The skills for the owner to choose among, and the new ones that an earlier choice leaves out.
    pub(super) offered: Vec<OfferedSkill>,
    pub(super) available: Vec<OfferedSkill>,
    /// The names that the owner gave and that a source has, and all that could have been given.
    pub(super) names_found: HashSet<String>,
    pub(super) names_offered: BTreeSet<SkillId>,
    /// The revisions that have serious findings.
    pub(super) screenings: HashMap<RevisionId, Screened>,
    /// The watched skills that keep their revision, each with what is wrong with the save.
    pub(super) broken_saves: Vec<(SkillKey, String)>,
    /// The library's own exports, which are not remembered, and the sources that they name.
    pub(super) recovered_from: Vec<String>,
    pub(super) recovered_sources: Vec<SourceRecord>,
    /// The sources that could be read, each with whether it was read as an update.
    pub(super) sources: Vec<(SourceRecord, bool)>,
}

pub(super) struct SourceReader<'a> {
    pub(super) imports: &'a Imports,
    pub(super) options: &'a ImportOptions,
    /// Whether a change in a watched source set it off, so that nobody is looking.
    pub(super) is_watching: bool,
    pub(super) marks: Vec<PurgeMark>,
    pub(super) catalog: Arc<Catalog>,
    project: Option<String>,
    pub(super) network: Network,
    progress: &'a (dyn Fn(ImportProgress) + Sync),
    pub(super) remembered: Vec<SourceRecord>,
    removed: HashSet<String>,
    pub(super) by_origin: HashMap<String, Arc<SkillRecord>>,
}

impl<'a> SourceReader<'a> {
    pub(super) async fn new(
        imports: &'a Imports,
        options: &'a ImportOptions,
        project: Option<String>,
        progress: &'a (dyn Fn(ImportProgress) + Sync),
    ) -> Result<Self> {
        let catalog = imports.catalog.current().await?;
        Ok(Self {
            imports,
            options,
            is_watching: false,
            marks: imports.store.purge_marks().await?,
            project,
            network: Network { may_prompt: imports.owner.channel == Channel::Cli, download: Some(downloader()) },
            progress,
            removed: imports.store.removed_origins().await?,
            remembered: imports.store.sources().await?,
            by_origin: catalog.all().map(|skill| (skill.origin.clone(), skill.clone())).collect(),
            catalog,
        })
    }

    pub(super) async fn stage(&self, wanted: Vec<SourceToRead>) -> Result<Staged> {
        let mut staged = Staged::default();
        for SourceToRead { shown, source, reason } in wanted {
            match self.discover(source, &reason).await {
                Ok((source, discovery)) => self.stage_source(&source, discovery, reason, &mut staged).await?,
                Err(error) => {
                    let kept = if matches!(reason, ImportReason::Update(_)) {
                        "not read, and its skills are kept: "
                    } else {
                        ""
                    };
                    staged.problems.push(Problem { path: shown, message: format!("{kept}{}", error.with_hint()) });
                }
            }
        }
        self.check_names(&staged).map(|()| staged)
    }

    /// What the write must still find, given the last change before this reader was made.
    pub(super) fn reliance(&self, staged: &Staged, since: i64) -> Reliance {
        let stored = staged.found.iter().filter(|found| self.is_worth_staging(&found.origin, &found.offer.name));
        let revisions = stored.flat_map(|found| found.pinned.iter().chain([&found.offer.revision]));
        let followed = staged.found.iter().filter_map(|found| self.by_origin.get(&found.origin));
        let skills = followed.map(|skill| skill.key).chain(staged.broken_saves.iter().map(|(skill, _)| *skill));
        Reliance { since, revisions: revisions.cloned().collect(), skills: skills.collect() }
    }

    /// A remembered folder may be one that `sync` has written to since. Those copies are not new skills.
    ///
    /// Whoever names the folder may want them back, but never the skill that only points an agent to Skilltree.
    fn take_installed_copies(&self, discovery: &mut Discovery, is_update: bool) -> Result<Vec<Problem>> {
        let Ok(machine) = Machine::from_environment() else { return Ok(Vec::new()) };
        let ledger = match Ledger::read(&machine) {
            Err(_) if !is_update => return Ok(Vec::new()),
            ledger => ledger?,
        };
        let is_installed = |origin: &str| match is_update {
            true => ledger.wrote(Path::new(origin)) && !self.by_origin.contains_key(origin),
            false => ledger.copies.get(Path::new(origin)).is_some_and(|copy| copy.skill.is_none()),
        };
        let copies = discovery.skills.extract_if(.., |skill| is_installed(&skill.origin()));
        Ok(copies
            .map(|copy| Problem { path: copy.origin(), message: "Skilltree installed this copy".to_owned() })
            .collect())
    }

    async fn discover(&self, source: Result<Source>, reason: &ImportReason) -> Result<(Source, Discovery)> {
        let (source, mut network) = (source?, self.network.clone());
        if self.options.watch {
            check_watchable(source.kind())?;
        }
        match source.kind().is_remote() {
            true => self.say_fetching(),
            false => (self.progress)(ImportProgress { stage: ProgressStage::Searching, done: 0, total: 0 }),
        }
        // A lock file may be a stranger's, and so does not get to have a password asked for.
        network.may_prompt &= !matches!(reason, ImportReason::Locked(_));
        let site = source.as_site().filter(|_| matches!(reason, ImportReason::Named));
        blocking(move || match source.discover(&network) {
            Ok(discovery) => Ok((source, discovery)),
            Err(error) => site.and_then(|site| site.discover(&network).ok().map(|found| (site, found))).ok_or(error),
        })
        .await
    }

    pub(super) fn say_fetching(&self) {
        (self.progress)(ImportProgress { stage: ProgressStage::Fetching, done: 0, total: 0 });
    }

    async fn stage_source(
        &self,
        source: &Source,
        mut discovery: Discovery,
        reason: ImportReason,
        staged: &mut Staged,
    ) -> Result<()> {
        let (is_named, is_update) = (matches!(reason, ImportReason::Named), matches!(reason, ImportReason::Update(_)));
        let is_locked = matches!(reason, ImportReason::Locked(_));
        let mut record = self.record(source, &discovery, &reason, staged);
        let is_skipped = |path: &str| record.skipped.iter().any(|skipped| Path::new(path).starts_with(skipped));
        discovery.skills.retain(|skill| !is_skipped(&skill.origin()));
        let pinned = discovery.skills.extract_if(.., |skill| layout::is_pinned(&skill.origin()));
        let message = "an export keeps this earlier revision for a workflow; import the export's own folder to get it";
        staged.excluded.extend(pinned.map(|skill| Problem { path: skill.origin(), message: message.to_owned() }));
        if !is_locked && !(is_named && (discovery.skills.len() == 1 || !self.named_skills().is_empty())) {
            let removed = discovery.skills.extract_if(.., |skill| self.removed.contains(&skill.origin()));
            let message = "you removed this skill; to have it again, import it alone or name it with `--skill`";
            // An update would otherwise say so every time.
            let removed: Vec<_> =
                removed.map(|skill| Problem { path: skill.origin(), message: message.to_owned() }).collect();
            staged.excluded.extend(removed.into_iter().filter(|_| !is_update));
        }
        staged.excluded.extend(self.take_installed_copies(&mut discovery, is_update)?);
        self.choose(&mut discovery, &mut record, &reason, staged).await?;
        self.follow_upstreams(&mut discovery, &record, is_update, staged).await?;
        let is_curated = record.kind == SourceKind::Manifest;
        let rules = SourceRules {
            source: record.address.clone(),
            contest: match is_named {
                _ if is_curated => record.address.clone(),
                true => String::new(),
                false => record.group.clone(),
            },
            is_curated,
            is_update,
            is_locked,
            scope: record.scope,
            project: record.project.clone(),
        };
        staged.problems.append(&mut discovery.problems);
        let rules = Arc::new(rules);
        let (mut found, refused) = self.stage_skills(&discovery, &rules, record.kind, staged).await?;
        if is_curated && found.len() + refused < discovery.skills.len() {
            let message = "nothing was imported from it, since a manifest imports whole or not at all".to_owned();
            staged.problems.push(Problem { path: record.address, message });
            return Ok(());
        }
        if is_curated {
            self.stage_export(&rules, &mut found, staged).await?;
        }
        if is_update || !found.is_empty() {
            match self.recovery(&record, staged).await {
                Some(Recovery { sources, mut skills, .. }) => {
                    found.iter_mut().for_each(|copy| copy.tie = skills.remove(&copy.offer.name).map(Box::new));
                    staged.recovered_sources.extend(sources);
                    staged.recovered_from.push(record.address);
                }
                None => staged.sources.push((record, is_update)),
            }
            staged.found.append(&mut found);
            staged.excluded.append(&mut discovery.excluded);
        }
        Ok(())
    }

    /// Replacing a library's skills from its own export is a recovery.
    async fn recovery(&self, source: &SourceRecord, staged: &mut Staged) -> Option<Recovery> {
        if source.kind != SourceKind::Manifest || !self.options.replace {
            return None;
        }
        own_recovery(&self.imports.store, Path::new(&source.address)).await.unwrap_or_else(|error| {
            let message = format!("changed skills follow the export and not their own sources: {}", error.with_hint());
            staged.problems.push(Problem { path: source.address.clone(), message });
            None
        })
    }

    /// What is to be remembered of a source. What the owner does not say again stays as it was.
    fn record(&self, source: &Source, discovery: &Discovery, reason: &ImportReason, staged: &Staged) -> SourceRecord {
        let (address, commit) = (discovery.root.clone(), discovery.commit.clone());
        let (project, skipped, companion) = match reason {
            ImportReason::Update(record) => return SourceRecord { commit, ..(**record).clone() },
            ImportReason::Scanned { project, skipped } => (project.clone(), skipped.clone(), None),
            ImportReason::Locked(_) => (None, Vec::new(), None),
            ImportReason::Named => (None, Vec::new(), staged.sources.first().map(|(first, _)| first)),
        };
        let old = self.remembered.iter().find(|old| old.address == address);
        SourceRecord {
            kind: source.kind(),
            group: old.or(companion).map_or(&address, |record| &record.group).clone(),
            scope: self.options.scope.or(old.and_then(|old| old.scope)),
            project: project.or_else(|| self.project.clone()).or_else(|| old?.project.clone()),
            working_folder: match source {
                Source::Manifest { working_folder, .. } => working_folder.clone(),
                _ => None,
            },
            skipped,
            choice: old.and_then(|old| old.choice.clone()),
            commit: old.filter(|_| matches!(reason, ImportReason::Locked(_))).map_or(commit, |old| old.commit.clone()),
            is_watched: self.options.watch || old.is_some_and(|old| old.is_watched),
            added_at: old.map_or_else(now, |old| old.added_at),
            address,
        }
    }

    /// Also returns how many of the skills were read, but refused by the screen.
    async fn stage_skills(
        &self,
        discovery: &Discovery,
        rules: &Arc<SourceRules>,
        kind: SourceKind,
        all: &mut Staged,
    ) -> Result<(Vec<Found>, usize)> {
        let read = |batch: Option<&[Location]>| {
            let batch = batch.unwrap_or_default().to_vec();
            blocking(move || skilltree_bundle::read_all(&batch).into_iter().zip(batch).collect::<Vec<_>>())
        };
        let mut staging = Staging::new(&self.imports.store);
        let mut batches = discovery.skills.chunks(SKILLS_PER_BATCH);
        let mut readings = read(batches.next()).await;
        let (mut found, mut done, mut refused) = (Vec::new(), 0, 0);
        while !readings.is_empty() {
            done += readings.len();
            refused += self.screen_batch(&mut readings, (discovery, kind), all).await?;
            let (next, staged) = tokio::join!(read(batches.next()), self.stage_batch(&mut staging, readings));
            for (Reading { bundle, problems: own }, location) in staged? {
                match bundle {
                    Some(bundle) => found.push(self.found(bundle, &location, &own, discovery, rules)),
                    None => _ = all.left_out.insert(location.origin()),
                }
                all.problems.extend(own);
            }
            readings = next;
            (self.progress)(ImportProgress { stage: ProgressStage::Reading, done, total: discovery.skills.len() });
        }
        staging.flush().await?;
        Ok((found, refused))
    }

    /// Gives the readings back, without the bundles that could not be staged.
    async fn stage_batch(
        &self,
        staging: &mut Staging<'_>,
        mut readings: Vec<(Reading, Location)>,
    ) -> Result<Vec<(Reading, Location)>> {
        let is_news =
            |bundle: &&Bundle| self.unchanged(bundle).is_none() && self.is_worth_staging(&bundle.origin, &bundle.id);
        let bundles = readings.iter().filter_map(|(reading, _)| reading.bundle.as_ref());
        let revisions = bundles.filter(is_news).map(|bundle| &bundle.revision).collect();
        let known = self.imports.store.live_revisions(revisions).await?;
        for (reading, _) in &mut readings {
            if let Some(bundle) = reading.bundle.as_ref().filter(is_news)
                && !known.contains(bundle.revision.as_str())
                && let Err(cause) = staging.add(bundle).await?
            {
                reading.problems.push(Problem { path: bundle.origin.clone(), message: format!("left out: {cause}") });
                reading.bundle = None;
            }
        }
        Ok(readings)
    }

    fn found(
        &self,
        bundle: Bundle,
        place: &Location,
        problems: &[Problem],
        from: &Discovery,
        rules: &Arc<SourceRules>,
    ) -> Found {
        let unchanged = self.unchanged(&bundle);
        let may_differ = unchanged.is_none()
            && (self.by_origin.contains_key(&bundle.origin) || self.catalog.by_id(&bundle.id).is_some());
        let filed = unchanged
            .filter(|skill| !rules.is_curated && matches!(skill.filing, Filing::Provisional | Filing::Automatic))
            .map(SkillSummary::placement);
        let files = may_differ.then(|| bundle.files.clone());
        let mut curation = from.curation(&bundle.origin);
        curation.provenance.warnings.extend(problems.iter().take(WARNINGS_KEPT).map(|problem| {
            match problem.path.strip_prefix(&bundle.origin).unwrap_or(&problem.path).trim_start_matches('/') {
                "" => problem.message.clone(),
                file => format!("{file}: {}", problem.message),
            }
        }));
        Found { files, is_command: place.is_command(), ..Found::new(rules.clone(), bundle, curation, filed) }
    }

    /// A dry run stages only what it has to read again, for a diff or a merge. The next sweep deletes that.
    fn is_worth_staging(&self, origin: &str, id: &SkillId) -> bool {
        let skill = || self.by_origin.get(origin).map(|skill| &**skill).or_else(|| self.catalog.by_id(id));
        !self.options.dry_run || skill().is_some_and(|skill| self.options.most_diffs > 0 || skill.revision_number > 1)
    }

    /// The skill that came from this bundle's place.
    pub(super) fn followed(&self, bundle: &Bundle) -> Option<&SkillRecord> {
        self.by_origin.get(&bundle.origin).map(|skill| &**skill)
    }

    /// That skill, if it has these files now.
    pub(super) fn unchanged(&self, bundle: &Bundle) -> Option<&SkillSummary> {
        self.followed(bundle).map(|skill| &skill.summary).filter(|skill| skill.revision == bundle.revision)
    }
}

pub(super) fn check_watchable(kind: SourceKind) -> Result<()> {
    match kind {
        SourceKind::Git | SourceKind::Web | SourceKind::Upload => Err(Error::invalid(
            "only what is on this machine can be watched",
            "import it without watching, and update it when you like",
        )),
        SourceKind::Path | SourceKind::Commands | SourceKind::Manifest => Ok(()),
    }
}
