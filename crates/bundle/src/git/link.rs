//! The addresses of a repository's pages on GitHub, GitLab, Bitbucket, Gitea and Codeberg.
//!
//! Each of these is also run on hosts of any name, so a page is known by the shape of its path.

use super::wanted::{Wanted, decoded};

pub(super) const GITHUB: &str = "github.com";
/// GitHub's pages that are about a repository as a whole.
const OVERVIEWS: &[&str] =
    &["actions", "branches", "commits", "discussions", "issues", "pulls", "releases", "tags", "wiki"];

/// Whose shapes of address a host has. Bitbucket's and Gitea's do not clash with GitHub's.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    GitHub,
    GitLab,
}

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
        ("raw.githubusercontent.com", _) => (GITHUB, Some(wanted(&[&["raw"], rest].concat(), Style::GitHub)?)),
        ("skills.sh" | "www.skills.sh", []) | (GITHUB, []) => (GITHUB, None),
        ("skills.sh" | "www.skills.sh", [skill]) => (GITHUB, Some(Wanted::Skill(decoded(skill)))),
        (GITHUB, [first, ..]) => match wanted(rest, Style::GitHub) {
            None if OVERVIEWS.contains(first) => (GITHUB, None),
            None => (GITHUB, Some(Wanted::Folder { reference: None, folder: joined(rest) })),
            wanted => (GITHUB, wanted),
        },
        (_, ["-", rest @ ..]) => (host, wanted(rest, Style::GitLab)),
        _ if path.trim_end_matches('/').ends_with(".git") => return None,
        _ => (host, Some(wanted(rest, Style::GitHub)?)),
    };
    Some(Page { host: host.to_owned(), repository: repository.join("/").trim_end_matches(".git").to_owned(), wanted })
}

/// What follows the repository's name.
fn wanted(page: &[&str], style: Style) -> Option<Wanted> {
    let tree = if style == Style::GitLab { "-/tree" } else { "tree" };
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
        ["releases", name @ ..] if style == Style::GitLab => reference(name),
        ["archive", "refs", "heads" | "tags", name @ ..] | ["archive", name @ ..] if style == Style::GitHub => {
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
