//! Fetches the one commit that an address means.

use skilltree_model::{Error, Result, file_name};

use super::process::{Git, failure};
use super::wanted::Wanted;
use crate::paths::{PLUGIN_FOLDER, is_within, parents};

const IMPORTED: &str = "refs/imported";

/// What an address turned out to mean.
pub(super) struct Fetched {
    pub(super) commit: String,
    pub(super) reference: Option<String>,
    pub(super) folder: String,
}

impl Git<'_> {
    pub(super) fn fetch(&self, wanted: &Wanted) -> Result<Fetched> {
        self.start_repository("sha1")?;
        let (reference, folder) = match wanted {
            Wanted::DefaultBranch | Wanted::Skill(_) => (None, ""),
            Wanted::Reference(name) => (Some(name.as_str()), ""),
            Wanted::Folder { reference, folder } => (reference.as_deref(), folder.as_str()),
            Wanted::Linked { rest, .. } => {
                let (name, folder) = rest.split_at(self.reference_length(rest)?);
                (Some(name), folder.trim_matches('/'))
            }
        };
        let commit = self.fetch_commit(self.address.commit.as_deref().or(reference).unwrap_or("HEAD"))?;
        Ok(Fetched { folder: self.folder_of(&commit, folder)?, commit, reference: reference.map(str::to_owned) })
    }

    /// The format is always named, since the user's default may not be the repository's.
    fn start_repository(&self, format: &str) -> Result<()> {
        std::fs::remove_dir_all(self.scratch.path().join("repository")).ok();
        self.run(&["init", "--quiet", "--bare", "--template=", &format!("--object-format={format}")]).map(drop)
    }

    fn fetch_commit(&self, reference: &str) -> Result<String> {
        let mut refspecs = vec![format!("{reference}:{IMPORTED}")];
        let (mut is_shallow, mut is_sha1, mut name) = (true, true, IMPORTED);
        let is_hash = reference.len() >= 7 && reference.bytes().all(|byte| byte.is_ascii_hexdigit());
        loop {
            let mut arguments =
                vec!["fetch", "--progress", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
            arguments.extend(is_shallow.then_some("--depth=1"));
            arguments.extend(["--", &self.address.remote].into_iter().chain(refspecs.iter().map(String::as_str)));
            let Err(said) = self.attempt(&arguments)? else { break };
            let says = |signs: &[&str]| signs.iter().any(|sign| said.contains(sign));
            if is_sha1
                && (says(&["mismatched algorithms", "object format", "hash algorithm"])
                    || self.is_plainly_sha256(is_shallow)?)
            {
                is_sha1 = false;
                self.start_repository("sha256")?;
            } else if is_shallow && says(&["support shallow"]) {
                // A repository on a plain web server can only be fetched whole.
                is_shallow = false;
            } else if is_hash && name == IMPORTED && says(&["find remote ref", "not our ref", "unadvertised"]) {
                // No server finds a short hash, and some give no commit by its hash at all.
                refspecs = ["heads", "tags"].map(|kind| format!("refs/{kind}/*:refs/{kind}/*")).into();
                (is_shallow, name) = (false, reference);
            } else {
                return Err(failure(&said));
            }
        }
        let commit = self.attempt(&["rev-parse", "--verify", &format!("{name}^{{commit}}")])?;
        let commit = commit.map_err(|_| Error::not_found(format!("commit `{reference}`"), "check the address"))?;
        Ok(String::from_utf8_lossy(&commit).trim().to_owned())
    }

    /// A plain web server does not name its repository's format, but the length of the hashes shows it.
    fn is_plainly_sha256(&self, is_shallow: bool) -> Result<bool> {
        Ok(!is_shallow && self.references()?.iter().position(|byte| *byte == b'\t') == Some(64))
    }

    fn references(&self) -> Result<Vec<u8>> {
        self.run(&["ls-remote", "--heads", "--tags", "--", &self.address.remote])
    }

    /// How much of `REF/path` is the reference: the longest branch or tag that fits, else a commit's hash.
    fn reference_length(&self, linked: &str) -> Result<usize> {
        let listed = self.references()?;
        let listed = String::from_utf8_lossy(&listed);
        let names = listed.lines().filter_map(|line| line.splitn(3, '/').nth(2));
        let longest = names.filter(|name| is_within(linked, name)).map(str::len).max();
        Ok(longest.or(linked.find('/')).unwrap_or(linked.len()))
    }

    /// A link to a file means its folder, and one to a plugin's manifest means the plugin.
    fn folder_of(&self, commit: &str, path: &str) -> Result<String> {
        let parent = |path| parents(path).next_back().unwrap_or_default();
        let is_file = !path.is_empty()
            && self.attempt(&["cat-file", "-t", &format!("{commit}:{path}")])?.is_ok_and(|kind| kind == b"blob\n");
        let folder = if is_file { parent(path) } else { path };
        let is_manifests = file_name(folder) == PLUGIN_FOLDER;
        Ok(if is_manifests { parent(folder) } else { folder }.to_owned())
    }
}
