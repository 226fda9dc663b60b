//! A library of its own for each test, and folders to import into it.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use secrecy::ExposeSecret;
use skilltree_library::{Caller, Config, Host, ImportOptions, Library, ModelSource, Owner, READER_PROFILE};
use skilltree_model::{ImportReport, NewKey, Route, RouteRequest, Skill, SkillId, SkillQuery};
use sqlx::{AnyConnection, Connection};
use tempfile::TempDir;

use crate::database;

pub struct Home {
    pub config: Config,
    folder: TempDir,
}

impl Home {
    pub async fn new() -> Self {
        let mut home = Self::on_sqlite();
        home.config.database_url = database::create().await.map(Into::into);
        home
    }

    /// On SQLite, whichever database the tests are run on.
    pub fn on_sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // Characters that mean something in a database address.
        Self { config: Config::in_folder(folder.path().join("my data?#%41")), folder }
    }

    /// A handle with connections, a catalog and an index of its own, like another process's.
    pub async fn open(&self) -> Library {
        Library::open(&self.config).await.unwrap()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Writes a skill that is named after its folder. `extra` is more frontmatter.
    pub fn skill(&self, folder: &str, description: &str, extra: &str) {
        let name = Path::new(folder).file_name().unwrap().to_str().unwrap();
        let text = format!("---\nname: {name}\ndescription: {description}\n{extra}\n---\n\n{description}\n");
        self.write(&format!("{folder}/SKILL.md"), text);
    }

    /// Two skills with one description. Their instructions differ, so they are not copies.
    pub fn rivals(&self) {
        for (name, body) in [("updates-one", "Lead with revenue."), ("updates-two", "Open on hiring.")] {
            let text = format!("---\nname: {name}\ndescription: Draft a quarterly update\n---\n\n{body}\n");
            self.write(&format!("in/{name}/SKILL.md"), text);
        }
    }

    pub fn data_folder_contains(&self, text: &str) -> bool {
        let mut files = fs::read_dir(&self.config.data_dir).unwrap().flat_map(|file| fs::read(file.unwrap().path()));
        files.any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }

    /// Searches the database's own files, and not only its live rows.
    pub async fn database_files_contain(&self, text: &str) -> bool {
        if self.config.database_url.is_none() {
            return self.data_folder_contains(text);
        }
        self.execute("CHECKPOINT").await;
        let search = sqlx::query_scalar::<_, i64>(
            "SELECT COUNT(*) FROM pg_class WHERE relkind IN ('r', 't', 'i') AND oid >= 16384
             AND position(convert_to($1, 'UTF8') IN pg_read_binary_file(pg_relation_filepath(oid))) > 0",
        );
        search.bind(text).fetch_one(&mut self.connect().await).await.unwrap() > 0
    }

    pub async fn connect(&self) -> AnyConnection {
        AnyConnection::connect(&self.database_url()).await.unwrap()
    }

    /// Reaches past the library, to set up what no operation can.
    pub async fn execute(&self, sql: &str) {
        database::execute(&self.database_url(), sql).await;
    }

    pub fn database_url(&self) -> String {
        let file = self.config.data_dir.join("library.sqlite").display().to_string();
        let sqlite =
            format!("sqlite:{}", percent_encoding::utf8_percent_encode(&file, percent_encoding::NON_ALPHANUMERIC));
        self.config.database_url.as_ref().map_or(sqlite, |url| url.expose_secret().to_owned())
    }
}

/// The owner's handles, which most tests use to set the scene.
pub trait AsOwner {
    fn as_owner(&self) -> Owner;

    fn as_host(&self) -> Host {
        self.as_owner().host().unwrap()
    }

    async fn reader_key(&self) -> NewKey {
        self.as_owner().access.create_key(&READER_PROFILE.parse().unwrap(), &Default::default()).await.unwrap()
    }
}

impl AsOwner for Library {
    fn as_owner(&self) -> Owner {
        self.owner(&Caller::owner()).unwrap()
    }
}

pub struct Fixture {
    pub home: Home,
    pub library: Library,
}

impl Deref for Fixture {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Fixture {
    pub async fn new() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn with(configure: impl FnOnce(&mut Config)) -> Self {
        let mut home = Home::new().await;
        configure(&mut home.config);
        Self { library: home.open().await, home }
    }

    pub async fn import(&self, folder: &str) -> ImportReport {
        self.import_with(folder, ImportOptions::default()).await
    }

    pub async fn import_with(&self, folder: &str, options: ImportOptions) -> ImportReport {
        self.library.as_host().imports.import(&[self.path(folder)], &options, &|_| {}).await.unwrap()
    }

    pub async fn show(&self, wanted: &str) -> Skill {
        self.library.skills.show(&Caller::owner(), &wanted.parse().unwrap()).await.unwrap()
    }

    pub async fn ids(&self) -> Vec<String> {
        listed(&self.library, &Caller::owner()).await
    }

    /// An agent on stdio, in a folder below the test's own.
    pub fn agent_in(&self, folder: &str) -> Caller {
        fs::create_dir_all(self.path(folder)).unwrap();
        Caller::stdio(&self.path(folder)).unwrap()
    }
}

pub async fn listed(library: &Library, caller: &Caller) -> Vec<String> {
    let page = library.skills.list(caller, &SkillQuery::default()).await.unwrap();
    page.skills.into_iter().map(|skill| skill.id.to_string()).collect()
}

pub async fn route(library: &Library, caller: &Caller, task: &str) -> Route {
    library.routing.route(caller, &RouteRequest { query: task.to_owned(), ..RouteRequest::default() }).await.unwrap()
}

/// The real model, which the first test to need it downloads.
pub fn model_cache() -> ModelSource {
    ModelSource::Cache(std::env::var_os("SKILL_TREE_CACHE_DIR").unwrap_or(env!("CARGO_TARGET_TMPDIR").into()).into())
}

pub fn id(id: &str) -> SkillId {
    id.parse().unwrap()
}

pub fn names(ids: &[SkillId]) -> Vec<&str> {
    ids.iter().map(SkillId::as_str).collect()
}
