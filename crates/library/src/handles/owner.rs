//! The owner's handles.

use skilltree_model::Result;

use super::{Library, Services, Shared};
use crate::access::Access;
use crate::activity::ActivityLog;
use crate::backup::Backups;
use crate::core::{HostFiles, Permit};
use crate::export::Exports;
use crate::folders::Folders;
use crate::health::Health;
use crate::import::{Examples, Imports};
use crate::installs::Installs;
use crate::inventory::Inventory;
use crate::meaning::Embedding;
use crate::organizer::Organizer;
use crate::purge::Purging;
use crate::revisions::Review;
use crate::routing::{Providers, Tuning};
use crate::triggers::Triggers;
use crate::usage::{Transcripts, UseFigures};
use crate::workflows::Designer;

/// The services that only the owner may use. [`Library::owner`] gives it to nobody else.
///
/// ```
/// # use skilltree_library::{Caller, Library};
/// async fn count_keys(library: &Library, caller: &Caller) -> skilltree_model::Result<usize> {
///     Ok(library.owner(caller)?.access.keys().await?.len())
/// }
/// ```
///
/// Without the check, the same call does not compile:
///
/// ```compile_fail,E0609
/// # use skilltree_library::Library;
/// async fn count_keys(library: &Library) -> skilltree_model::Result<usize> {
///     Ok(library.access.keys().await?.len())
/// }
/// ```
pub struct Owner {
    pub access: Access,
    pub activity_log: ActivityLog,
    pub designer: Designer,
    pub embedding: Embedding,
    pub examples: Examples,
    pub health: Health,
    pub inventory: Inventory,
    pub organizer: Organizer,
    pub providers: Providers,
    pub purging: Purging,
    pub review: Review,
    pub triggers: Triggers,
    pub tuning: Tuning,
    pub usage: UseFigures,
    pub(crate) permit: Permit,
    pub(super) library: Library,
}

/// The owner's services that read or write this machine's files. [`Owner::host`] gives none in the demo.
///
/// Without that check, a call does not compile:
///
/// ```compile_fail,E0609
/// async fn count_sources(owner: &skilltree_library::Owner) -> skilltree_model::Result<usize> {
///     Ok(owner.imports.sources().await?.len())
/// }
/// ```
pub struct Host {
    pub backups: Backups,
    pub exports: Exports,
    pub folders: Folders,
    pub imports: Imports,
    pub installs: Installs,
    pub transcripts: Transcripts,
}

impl Owner {
    pub(crate) fn new(library: &Library, permit: Permit) -> Self {
        let Shared { core, meaning, router, jev, sizes, .. } = &library.shared;
        let Services { skills, loading, revisions, workflows, activity, .. } = &**library;
        let (embedding, triggers) = (library.shared.embedding(&permit), library.shared.triggers(&permit));
        let health = library.shared.health(&permit, skills.clone());
        let activity_log = ActivityLog::new(core, &permit, activity.clone());
        Self {
            access: Access::new(core, &permit),
            designer: Designer::new(core, &permit, skills.clone(), workflows.clone()),
            examples: Examples::new(core, &permit),
            inventory: Inventory::new(core, &permit, sizes.clone(), health.clone()),
            organizer: Organizer::new(core, &permit),
            providers: Providers::new(core, &permit, jev.clone()),
            purging: Purging::new(core, &permit, loading.clone(), embedding.clone()),
            review: Review::new(core, &permit, revisions.clone()),
            tuning: Tuning::new(core, &permit, meaning.clone(), router.clone(), jev.clone(), activity.clone()),
            usage: UseFigures::new(core, &permit, activity_log.clone()),
            library: library.clone(),
            activity_log,
            embedding,
            health,
            triggers,
            permit,
        }
    }

    /// Fails in the demo, where anyone may be the owner.
    pub fn host(&self) -> Result<Host> {
        let Self { library, permit, designer, review, triggers, tuning, .. } = self;
        let (core, files) = (library.core(), HostFiles::of(&library.core().config)?);
        let imports = Imports::new(core, permit, files, triggers.clone(), library.revisions.clone());
        let services =
            (library.loading.clone(), library.workflows.clone(), library.revisions.clone(), library.proposals.clone());
        let agent_skills = library.shared.agent_skills.clone();
        let (cache, router) = (library.shared.transcripts.clone(), library.shared.router.clone());
        Ok(Host {
            backups: Backups::new(core),
            exports: Exports::new(core),
            folders: Folders::new(core, permit, files, library.revisions.clone(), designer.clone()),
            installs: Installs::new(core, permit, services, review.clone(), imports.clone(), agent_skills),
            transcripts: Transcripts::new(core, permit, files, cache, router, tuning.clone(), triggers.clone()),
            imports,
        })
    }
}
