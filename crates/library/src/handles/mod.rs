//! The handles through which the services are reached, and the one place where those are wired together.
//!
//! A [`Library`] has what any caller may ask for. An [`Owner`] has what only the owner may do, and a [`Host`] what
//! also touches this machine's files. A service that is not on a handle cannot be called with that handle.

mod background;
mod owner;

use std::ops::Deref;
use std::sync::Arc;

use skilltree_model::{Error, Result};
use tokio::sync::{Mutex, watch};

pub use self::background::Background;
pub use self::owner::{Host, Owner};
use crate::access::Authentication;
use crate::activity::Activity;
use crate::backup::open_store;
use crate::config::Config;
use crate::core::store::{ExampleState, refuse_network_disk};
use crate::core::{Caller, ChangeFeed, Core, Permit, Presence, Version};
use crate::extension::Extension;
use crate::file_lock::create_private_folder;
use crate::health::{Checks, Health, HealthCache};
use crate::import::Examples;
use crate::installs::AgentSkillsCache;
use crate::inventory::Sizes;
use crate::loading::Loading;
use crate::meaning::{Embedding, Meaning, ModelSlot};
use crate::proposals::Proposals;
use crate::revisions::Revisions;
use crate::routing::{JevSlot, LocalRouter, Routing};
use crate::scripts::ScriptRunner;
use crate::skills::Skills;
use crate::triggers::{LastRun, Triggers};
use crate::usage::TranscriptsCache;
use crate::workflows::Workflows;

/// One open library. Clones are cheap, and any number of processes may hold the same library open.
#[derive(Clone)]
pub struct Library(Arc<Services>);

/// The services that any caller may use. Each of their operations takes the [`Caller`], and shows it only its skills.
pub struct Services {
    pub authentication: Authentication,
    pub skills: Skills,
    pub loading: Loading,
    pub extension: Extension,
    pub routing: Routing,
    pub revisions: Revisions,
    pub proposals: Proposals,
    pub checks: Checks,
    pub workflows: Workflows,
    pub activity: Activity,
    pub scripts: ScriptRunner,
    shared: Shared,
    presence: Presence,
    is_closing: watch::Sender<bool>,
}

/// The state that a process keeps once, however many handles it makes.
struct Shared {
    core: Core,
    meaning: Arc<Meaning>,
    router: LocalRouter,
    jev: Arc<JevSlot>,
    health: Arc<HealthCache>,
    trigger_results: Arc<Mutex<LastRun>>,
    sizes: Arc<Mutex<Sizes>>,
    agent_skills: AgentSkillsCache,
    transcripts: Arc<TranscriptsCache>,
}

impl Library {
    /// Opens a library. A new one is created, readable by its owner only, and unless a mirror shows the examples.
    pub async fn open(config: &Config) -> Result<Self> {
        refuse_network_disk(config)?;
        Self::open_on_any_disk(config).await
    }

    /// SQLite is safe on a network disk only if no other process uses the library.
    pub(crate) async fn open_on_any_disk(config: &Config) -> Result<Self> {
        let model = ModelSlot::new(config);
        create_private_folder(&config.data_dir).map_err(|cause| Error::file(&config.data_dir, cause))?;
        let presence = Presence::among_others(&config.data_dir).await?;
        let store = open_store(config).await?;
        let (id, examples) = store.identity().await?;
        let shared = Shared::new(Core::new(id, config, store), model);
        let (core, background) = (&shared.core, &Permit::for_background());
        if examples == ExampleState::NotAdded && config.mirrored.is_none() {
            Examples::new(core, background).seed_examples().await?;
        }
        let (skills, revisions) = (Skills::new(core), Revisions::new(core, shared.triggers(background)));
        Ok(Self(Arc::new(Services {
            authentication: Authentication::new(core),
            loading: Loading::new(core, skills.clone()),
            extension: Extension::new(core),
            routing: Routing::new(core, shared.router.clone(), shared.jev.clone()),
            proposals: Proposals::new(core, revisions.clone(), shared.triggers(background)),
            checks: Checks::new(shared.health(background, skills.clone())),
            workflows: Workflows::new(core, skills.clone()),
            activity: Activity::new(core, shared.meaning.clone()),
            scripts: ScriptRunner::new(core),
            is_closing: watch::Sender::default(),
            revisions,
            skills,
            shared,
            presence,
        })))
    }

    /// The owner's operations. Any other caller is refused.
    pub fn owner(&self, caller: &Caller) -> Result<Owner> {
        Ok(Owner::new(self, caller.owner_permit("do this")?))
    }

    /// The work that a process does by itself, between requests.
    pub fn background(&self) -> Background {
        Background::new(self)
    }

    /// Tells this library from every other.
    pub fn id(&self) -> &str {
        &self.core().id
    }

    /// Wakes when any process changes the library.
    pub fn changes(&self) -> ChangeFeed {
        self.core().watcher.changes()
    }

    /// For an open page, which also shows the activity.
    pub fn subscribe(&self) -> watch::Receiver<Version> {
        self.core().watcher.versions()
    }

    /// The present version, read from the database.
    pub async fn version(&self) -> Result<Version> {
        Version::read(&self.core().store).await
    }

    /// Succeeds while the database answers, and holds the library that was opened.
    pub async fn check_health(&self) -> Result<()> {
        Ok(self.core().store.last_change().await.map(drop)?)
    }

    /// Fails with the reason that activity cannot be recorded, such as a full disk. Agents still get their skills.
    pub async fn check_recording(&self) -> Result<()> {
        Ok(self.core().store.check_recording().await?)
    }

    /// Resolves once the database is known to be out of reach, which a transaction under way would never notice.
    pub async fn outage(&self) -> Error {
        self.core().store.outage().await
    }

    /// Closes the database's connections, which folds SQLite's log into its file.
    pub async fn close(&self) {
        self.is_closing.send_replace(true);
        self.core().store.close().await;
        self.presence.leave();
    }

    /// Resolves once `close` is called. Work that goes on after that would only report the closed connections.
    pub async fn closing(&self) {
        self.is_closing.subscribe().wait_for(|is_closing| *is_closing).await.ok();
    }

    pub(crate) fn core(&self) -> &Core {
        &self.shared.core
    }
}

impl Deref for Library {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.0
    }
}

impl Shared {
    fn new(core: Core, model: Arc<ModelSlot>) -> Self {
        let meaning = Arc::new(Meaning::new(&core, model));
        let (router, jev) = (LocalRouter::new(&core, meaning.clone()), Arc::new(JevSlot::new(&core)));
        let (health, trigger_results, sizes, agent_skills, transcripts) = Default::default();
        Self { core, meaning, router, jev, health, trigger_results, sizes, agent_skills, transcripts }
    }

    fn embedding(&self, owner: &Permit) -> Embedding {
        Embedding::new(&self.core, owner, self.meaning.clone())
    }

    fn health(&self, owner: &Permit, skills: Skills) -> Health {
        let Self { core, meaning, router, health, .. } = self;
        Health::new(core, owner, meaning.clone(), router.clone(), health.clone(), skills, self.triggers(owner))
    }

    fn triggers(&self, owner: &Permit) -> Triggers {
        let Self { core, meaning, router, trigger_results, .. } = self;
        Triggers::new(core, owner, meaning.clone(), router.clone(), trigger_results.clone(), self.embedding(owner))
    }
}
