//! The real model, and libraries embedded with it.

use std::path::PathBuf;
use std::sync::LazyLock;

use sha2::{Digest, Sha256};
use skilltree_router::{ContentDigest, Document, Model, Pace, Query, Ranking, Stage, Task, Vectors, WordIndex};
use tempfile::TempDir;

use crate::{documents, everyone, index_of};

/// Downloaded on first use.
pub static MODEL_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let cache = PathBuf::from(std::env::var_os("SKILL_TREE_CACHE_DIR").unwrap_or(env!("CARGO_TARGET_TMPDIR").into()));
    let download =
        move || tokio::runtime::Runtime::new().expect("a runtime").block_on(Model::download(&cache, &|_| {}));
    // The caller may be inside a runtime already.
    std::thread::spawn(download).join().expect("no panic").expect("these tests need the model")
});

pub static MODEL: LazyLock<Model> = LazyLock::new(|| Model::load(&MODEL_FOLDER).expect("the model loads"));

pub static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::embedded(&documents()));

pub struct Library {
    pub index: WordIndex,
    pub vectors: Vectors,
    pub folder: TempDir,
    pub documents: Vec<Document<'static>>,
}

impl Library {
    pub fn new(documents: &[Document<'static>]) -> Self {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).expect("a folder");
        let vectors = Vectors::open(folder.path());
        let mut library = Self { index: index_of(documents), vectors, folder, documents: documents.to_vec() };
        library.vectors = library.reopen();
        library
    }

    pub fn embedded(documents: &[Document<'static>]) -> Self {
        let mut library = Self::new(documents);
        library.embed_the_rest();
        library
    }

    /// The vectors as another process would open them.
    pub fn reopen(&self) -> Vectors {
        let mut vectors = Vectors::open(self.folder.path());
        self.documents.iter().for_each(|skill| vectors.bind(skill.key, digest(skill)));
        vectors
    }

    pub fn embed(&mut self, stage: Stage, keys: &[u64]) {
        let skills = self.documents.iter().filter(|skill| keys.contains(&skill.key));
        let skills: Vec<_> = skills.map(|skill| (digest(skill), *skill)).collect();
        let batch = MODEL.embed_skills(stage, &skills, Pace::Foreground).expect("the model runs");
        self.vectors.append(&batch).expect("the vectors are saved");
    }

    pub fn embed_the_rest(&mut self) {
        for stage in Stage::ALL {
            self.embed(stage, &self.vectors.lacking(stage));
        }
    }

    pub fn query<'a>(&'a self, task: &'a Task) -> Query<'a> {
        Query { vectors: Some(&self.vectors), ..Query::new(task, &everyone, self.documents.len()) }
    }

    pub fn rank(&self, task: &str) -> Ranking {
        self.index.rank(&self.query(&Task::new(task, Some(&MODEL))))
    }
}

pub fn digest(skill: &Document<'_>) -> ContentDigest {
    Sha256::digest([skill.name, skill.description, skill.body].join("\0")).into()
}
