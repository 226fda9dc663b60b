//! The addresses of a repository's pages on GitHub, GitLab, Bitbucket, Gitea and Codeberg.
//!
//! Each of these is also run on hosts of any name, so a page is known by the shape of its path.

use super::wanted::{Wanted, decoded};

pub(super) const GITHUB: &str = "github.com";
/// GitHub's pages that are about a repository as a whole.
const OVERVIEWS: &[&str] =
    &["actions", "branches", "commits", "discussions", "issues", "pulls", "releases", "tags", "wiki"];

pub(super) struct Page {
    pub(super) host: String,
    /// As in `owner/name`.
    pub(super) repository: String,
    /// Nothing for the repository's front page.
    pub(super) wanted: Option<Wanted>,
}

/// Nothing if this is no page that is known, and so may be the repository's own address.
pub(super) fn page(host: &str, path: &str) -> Option<Page> {
    let host = if host == "www.github.com" { GITHUB } else { host };
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    // GitLab's groups nest, so a `-` ends the repository's name.
    let dash = parts.iter().position(|part| *part == "-").filter(|_| host != GITHUB);
    let (repository, rest) = parts.split_at_checked(dash.unwrap_or(2))?;
    let (host, wanted) = match (host, rest) {
        ("raw.githubusercontent.com", _) => (GITHUB, Some(wanted(&[&["raw"], rest].concat(), "tree")?)),
        ("skills.sh" | "www.skills.sh", []) | (GITHUB, []) => (GITHUB, None),
        ("skills.sh" | "www.skills.sh", [skill]) => (GITHUB, Some(Wanted::Skill(decoded(skill)))),
        (GITHUB, [first, ..]) => match wanted(rest, "tree") {
            None if OVERVIEWS.contains(first) => (GITHUB, None),
            None => (GITHUB, Some(Wanted::Folder { reference: None, folder: joined(rest) })),
            wanted => (GITHUB, wanted),
        },
        (_, ["-", rest @ ..]) => (host, wanted(rest, "-/tree")),
        _ if path.trim_end_matches('/').ends_with(".git") => return None,
        _ => (host, Some(wanted(rest, "tree")?)),
    };
    Some(Page { host: host.to_owned(), repository: repository.join("/").trim_end_matches(".git").to_owned(), wanted })
}

/// What follows the repository's name. `tree` is how this host starts a link to a folder.
fn wanted(page: &[&str], tree: &'static str) -> Option<Wanted> {
    let linked = |page, rest: &[&str]| (!rest.is_empty()).then(|| Wanted::Linked { page, rest: joined(rest) });
    let reference = |name: &[&str]| (!name.is_empty()).then(|| Wanted::Reference(joined(name)));
    match page {
        ["src" | "raw", "branch", rest @ ..] => linked("src/branch", rest),
        ["src" | "raw", "tag", rest @ ..] => linked("src/tag", rest),
        ["src" | "raw", "commit", rest @ ..] => linked("src/commit", rest),
        ["src", rest @ ..] => linked("src", rest),
        ["raw", "refs", "heads" | "tags", folder @ .., _] | ["blame" | "blob" | "edit" | "raw", folder @ .., _] => {
            linked(tree, folder)
        }
        ["tree", rest @ ..] => linked(tree, rest),
        ["commit", hash, ..] => reference(&[hash]),
        ["releases", "tag", name @ ..] | ["branch" | "commits" | "tags", name @ ..] => reference(name),
        ["releases", "download", name @ .., _] => reference(name),
        ["releases", name @ ..] if tree != "tree" => reference(name),
        ["archive", "refs", "heads" | "tags", name @ ..] | ["archive", name @ ..] if tree == "tree" => {
            let file = joined(name);
            Some(Wanted::Reference(file.strip_suffix(".zip").or(file.strip_suffix(".tar.gz"))?.to_owned()))
        }
        ["pull" | "pulls", number, ..] => reference(&["refs/pull", number, "head"]),
        ["merge_requests", number, ..] => reference(&["refs/merge-requests", number, "head"]),
        _ => None,
    }
}

fn joined(parts: &[&str]) -> String {
    decoded(&parts.join("/"))
}
