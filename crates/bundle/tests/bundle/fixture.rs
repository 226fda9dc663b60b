//! Builds folders and archives, and imports them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use skilltree_bundle::{Bundle, Discovery, compare_versions, discover, hash_bytes, read_all, revision_id};
use skilltree_model::Problem;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

pub const BODY: &str = "# Steps\n\n1. Ask what is needed.\n2. Do it, then check the result.\n";
/// Written with its executable bit set.
pub const SCRIPT: &str = "#!/bin/sh\necho done\n";

pub fn document(frontmatter: &str) -> String {
    format!("---\n{frontmatter}\n---\n\n{BODY}")
}

pub fn summary(name: &str) -> String {
    format!("Use when the task is about {}.", name.replace('-', " "))
}

pub fn plain(name: &str) -> String {
    plain_with(name, "")
}

pub fn plain_with(name: &str, fields: &str) -> String {
    document(format!("name: {name}\ndescription: {}\n{fields}", summary(name)).trim_end())
}

/// Bytes that are not text and do not compress.
pub fn noise(size: usize) -> Vec<u8> {
    let states = std::iter::successors(Some(1_u64), |state| Some(state.wrapping_mul(6_364_136_223_846_793_005) + 2));
    states.take(size).map(|state| (state >> 56) as u8).collect()
}

/// A zip in which a name that ends in a slash is a folder.
pub fn zip<N: AsRef<str>, C: AsRef<[u8]>>(members: impl IntoIterator<Item = (N, C)>) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        let mode = if content.as_ref() == SCRIPT.as_bytes() { 0o755 } else { 0o644 };
        writer.start_file(name.as_ref(), SimpleFileOptions::default().unix_permissions(mode)).expect("a new member");
        writer.write_all(content.as_ref()).expect("room in memory");
    }
    writer.finish().expect("a whole archive").into_inner()
}

/// A folder to import. `../` leads to a place outside it that is also cleaned up.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().expect("a temporary folder"))
    }

    pub fn path(&self, path: &str) -> PathBuf {
        let root = self.0.path().join("import");
        let path = root.join(path);
        for folder in [&root, path.parent().expect("a parent")] {
            fs::create_dir_all(folder).expect("a folder");
        }
        path
    }

    pub fn file(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.path(path);
        fs::write(&path, &content).expect("a file");
        #[cfg(unix)]
        if content.as_ref() == SCRIPT.as_bytes() {
            fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).expect("permissions");
        }
        self
    }

    /// Adds a well-formed skill that is named after its folder.
    pub fn skill(self, folder: &str) -> Self {
        self.file(&format!("{folder}/SKILL.md"), plain(folder.rsplit('/').next().expect("a name")))
    }

    #[cfg(unix)]
    pub fn link(self, path: &str, target: &str) -> Self {
        std::os::unix::fs::symlink(target, self.path(path)).expect("a link");
        self
    }

    pub fn import(&self) -> Import {
        import(&self.path(""))
    }
}

/// Imports one `SKILL.md` in a folder of this name.
pub fn read(folder: &str, text: impl AsRef<[u8]>) -> Import {
    Folder::new().file(&format!("{folder}/SKILL.md"), text).import()
}

pub fn import(source: &Path) -> Import {
    Import::of(discover(source).expect("a usable source"))
}

pub struct Import {
    pub bundles: Vec<Bundle>,
    pub problems: Vec<Problem>,
}

impl Import {
    /// Reads what was found, and checks that each bundle gives the bytes that its manifest promises.
    pub fn of(discovery: Discovery) -> Self {
        let mut import = Self { bundles: Vec::new(), problems: discovery.problems };
        for reading in read_all(&discovery.skills) {
            assert!(reading.bundle.is_some() || !reading.problems.is_empty(), "left out in silence");
            import.bundles.extend(reading.bundle);
            import.problems.extend(reading.problems);
        }
        for bundle in &import.bundles {
            assert!(bundle.files.is_sorted_by_key(|file| &file.path));
            assert_eq!(bundle.revision, revision_id(&bundle.files));
            for file in &bundle.files {
                let bytes = content(bundle, file.path.as_str());
                assert_eq!((bytes.len() as u64, &hash_bytes(&bytes)), (file.bytes, &file.sha256));
            }
        }
        import
    }

    /// The highest version of each id.
    fn current(&self) -> BTreeMap<&str, &Bundle> {
        let mut bundles: Vec<&Bundle> = self.bundles.iter().collect();
        bundles.sort_by(|a, b| compare_versions(a.header.version.as_deref(), b.header.version.as_deref()));
        bundles.into_iter().map(|bundle| (bundle.id.as_str(), bundle)).collect()
    }

    #[track_caller]
    pub fn skill(&self, id: &str) -> &Bundle {
        self.current().get(id).unwrap_or_else(|| panic!("no `{id}` in {:?}: {:?}", self.bundles, self.problems))
    }

    /// Checks that exactly these skills were read, each once.
    #[track_caller]
    pub fn gives(&self, ids: &[&str]) -> &Self {
        let mut found: Vec<&str> = self.bundles.iter().map(|bundle| bundle.id.as_str()).collect();
        found.sort_unstable();
        assert_eq!(found, ids, "{:?}", self.problems);
        self
    }

    #[track_caller]
    pub fn describes(&self, id: &str, description: &str, version: Option<&str>) -> &Self {
        let header = &self.skill(id).header;
        assert_eq!((&*header.description, header.version.as_deref()), (description, version));
        self
    }

    #[track_caller]
    pub fn has_files(&self, id: &str, paths: &[&str]) -> &Self {
        assert_eq!(self.skill(id).files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>(), paths);
        self
    }

    #[track_caller]
    pub fn quietly(&self) -> &Self {
        assert_eq!(self.problems, []);
        self
    }

    /// Checks that one problem has both this in its path and that in its message.
    #[track_caller]
    pub fn reports(&self, path: &str, message: &str) -> &Self {
        let is_it = |problem: &Problem| problem.path.contains(path) && problem.message.contains(message);
        assert!(self.problems.iter().any(is_it), "no `{message}` at `{path}` in {:#?}", self.problems);
        self
    }
}

pub fn content(bundle: &Bundle, path: &str) -> Vec<u8> {
    let file = bundle.files.iter().find(|file| file.path.as_str() == path).expect("a listed file");
    let mut bytes = Vec::new();
    bundle.open(file).and_then(|mut reader| reader.read_to_end(&mut bytes)).expect("a readable file");
    bytes
}
