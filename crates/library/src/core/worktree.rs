//! Git's linked worktrees, which belong to the same project as their main checkout.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

const LONGEST_POINTER: u64 = 4096;

/// The same place in the main checkout, if `folder` lies in a linked worktree.
pub fn place_in_main_checkout(folder: &Path) -> Option<PathBuf> {
    let root = folder.ancestors().find(|root| root.join(".git").exists())?;
    let own = follow(&root.join(".git"), "gitdir:")?;
    let common = follow(&own.join("commondir"), "")?;
    // A stranger's folder can point anywhere, so the main checkout must itself list this worktree.
    let is_listed = own.parent()? == common.join("worktrees") && follow(&own.join("gitdir"), "")? == root.join(".git");
    let checkout = common.parent().filter(|_| is_listed && common.ends_with(".git"))?;
    Some(checkout.join(folder.strip_prefix(root).ok()?))
}

/// The real path that a file names after `prefix`, which may be relative to that file.
fn follow(pointer: &Path, prefix: &str) -> Option<PathBuf> {
    let mut text = String::new();
    let file = pointer.is_file().then(|| File::open(pointer))?.ok()?;
    file.take(LONGEST_POINTER).read_to_string(&mut text).ok()?;
    pointer.parent()?.join(text.strip_prefix(prefix)?.trim()).canonicalize().ok()
}
