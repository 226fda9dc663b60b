//! Git addresses as people paste them. Only plain transports pass, and credentials are never shown.

use std::fmt;
use std::path::Path;

use skilltree_model::{Error, Result, shorten};
use url::Url;

use super::link::{self, GITHUB};
use super::wanted::{Wanted, decoded};

const SCHEMES: &[&str] = &["file", "git", "http", "https", "ssh"];
/// Addresses on these hosts may be typed without `https://`.
const KNOWN_HOSTS: &[&str] = &["bitbucket.org", "codeberg.org", GITHUB, "gitlab.com", "skills.sh"];

/// A repository, and which part of it is wanted. It displays without credentials, in a form that parses again.
#[derive(Clone)]
pub struct GitAddress {
    /// As git gets it, credentials included.
    pub(super) remote: String,
    pub(crate) wanted: Wanted,
    /// Fetched in place of what the branch or tag has now.
    pub(super) commit: Option<String>,
    shown: String,
}

/// Whether text that names no existing path is meant for git. `starts_here` says that its first part is a local folder.
pub(crate) fn is_address(text: &str, starts_here: bool) -> bool {
    let before_colon = text.split_once(':').map(|(host, _)| host);
    // One letter is a Windows drive.
    let has_host = before_colon.is_some_and(|host| host.len() > 1 && !host.contains(['/', '\\']));
    has_host || (!starts_here && (starts_with_known_host(text) || shorthand(text).is_some()))
}

fn starts_with_known_host(text: &str) -> bool {
    text.split_once('/').is_some_and(|(host, _)| KNOWN_HOSTS.contains(&host.trim_start_matches("www.")))
}

/// The address for `owner/repo`, with a `/path` or `@skill`, and a `#REF`.
fn shorthand(text: &str) -> Option<String> {
    let (place, reference) = text.split_once('#').unwrap_or((text, ""));
    let (owner, rest) = place.split_once('/')?;
    let (name, rest) = rest.split_at(rest.find(['/', '@']).unwrap_or(rest.len()));
    let is_file =
        [".md", ".json", ".zip", ".skill"].iter().any(|end| place.ends_with(end)) && !rest.ends_with("/SKILL.md");
    if is_file || !is_name(owner, "-_") || !is_name(name, "-_.") || name.trim_matches('.').is_empty() {
        return None;
    }
    let repository = format!("https://{GITHUB}/{owner}/{name}");
    Some(match rest.trim_matches('/') {
        "" => format!("{repository}#{reference}"),
        skill if rest.starts_with('@') => format!("{repository}#{reference}{skill}"),
        page if page.starts_with("tree/") || page.starts_with("blob/") => format!("{repository}/{page}"),
        folder => format!("{repository}#{reference}:{folder}"),
    })
}

fn is_name(name: &str, extra: &str) -> bool {
    !name.is_empty() && !name.starts_with('-') && name.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
}

/// Any text, less what a URL in it may hold of a user, a password or a token.
pub(crate) fn without_credentials(text: &str) -> String {
    let Some((scheme, rest)) = text.split_once("://") else { return text.to_owned() };
    let (user, place) = rest.rsplit_once('@').filter(|_| has_login(rest)).unwrap_or(("", rest));
    let (place, fragment) = place.split_at(place.find('#').unwrap_or(place.len()));
    let place = place.split('?').next().unwrap_or(place);
    match user.split(':').next().filter(|user| scheme.ends_with("ssh") && !user.is_empty()) {
        Some(login) => format!("{scheme}://{login}@{place}{fragment}"),
        None => format!("{scheme}://{place}{fragment}"),
    }
}

/// Whether an `@` in what follows a URL's scheme ends a login. A password may have unescaped punctuation, so after a
/// colon it always does.
fn has_login(rest: &str) -> bool {
    rest.split('/').next().is_some_and(|authority| authority.contains(['@', ':']))
}

impl GitAddress {
    /// Reads `owner/repo`, a git URL or a link to a page. Any but a link may end in `#REF`, `#REF:FOLDER` or `#:FOLDER`.
    pub fn parse(typed: &str) -> Result<Self> {
        let text = match typed.trim() {
            text if starts_with_known_host(text) => format!("https://{text}"),
            text => shorthand(text).unwrap_or_else(|| text.trim_start_matches("git+").to_owned()),
        };
        let (remote, fragment) = text.split_once('#').unwrap_or((&text, ""));
        let wanted = Wanted::of_fragment(fragment);
        // A password that spills into the path would be taken for part of the address.
        let spills = |rest: &str| has_login(rest) && rest.trim_start_matches(|c| !"/?#".contains(c)).contains('@');
        let address = match text.split_once("://") {
            Some((_, rest)) if spills(rest) => None,
            Some(_) => Url::parse(remote).ok().and_then(|url| Self::of_url(url, wanted)),
            None => is_scp_like(remote).then(|| Self::new(remote, wanted)),
        };
        address.filter(|address| address.wanted.is_plain() && !text.contains(char::is_control)).ok_or_else(|| {
            Error::invalid(
                format!(
                    "`{}` is neither an existing path nor a git address",
                    shorten(&without_credentials(typed), 200)
                ),
                "give `owner/repo`, a link to a folder, or an https, ssh, git or file URL, with `#REF` for a branch or tag",
            )
        })
    }

    pub(crate) fn of_bare_repository(path: &Path) -> Result<Self> {
        let real = dunce::canonicalize(path).map_err(|cause| Error::file(path, cause))?;
        let url = Url::from_file_path(real).map_err(|()| Error::file(path, "it cannot be written as a URL"))?;
        Ok(Self::new(url.as_str(), Wanted::DefaultBranch))
    }

    /// The same address, as it was at an earlier commit.
    pub fn at_commit(self, commit: &str) -> Result<Self> {
        if !matches!(commit.len(), 40 | 64) || !commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::invalid(format!("`{}` is not a commit", shorten(commit, 80)), "give its whole hash"));
        }
        Ok(Self { commit: Some(commit.to_owned()), ..self })
    }

    /// Whether it was a link to a page of a repository.
    pub(crate) fn is_link(&self) -> bool {
        self.remote.ends_with(".git")
    }

    /// The address, unless something in it shows that it is a repository's.
    pub(crate) fn possible_site(&self) -> Option<&str> {
        let is_known = self.shown.split_once("://").is_some_and(|(_, place)| starts_with_known_host(place));
        (self.wanted == Wanted::DefaultBranch && !self.is_link() && !is_known).then_some(&self.remote)
    }

    /// The repository alone, the same however its address was spelled.
    pub fn repository(&self) -> String {
        without_credentials(&self.remote).trim_end_matches('/').trim_end_matches(".git").to_owned()
    }

    /// What git said, less the credentials that it may have repeated.
    pub(super) fn scrub(&self, message: &str) -> String {
        let Ok(url) = Url::parse(&self.remote) else { return message.to_owned() };
        let token = Some(url.username()).filter(|_| url.scheme() != "ssh" && url.password().is_none());
        let secrets = [url.password(), url.query(), token].into_iter().flatten().filter(|secret| !secret.is_empty());
        let message = message.replace(&self.remote, &without_credentials(&self.remote));
        secrets.fold(message, |message, secret| message.replace(secret, "…").replace(&decoded(secret), "…"))
    }

    fn of_url(mut url: Url, mut wanted: Wanted) -> Option<Self> {
        let could_be_option = url.host_str().unwrap_or_default().starts_with('-') || url.username().starts_with('-');
        if !SCHEMES.contains(&url.scheme()) || could_be_option {
            return None;
        }
        let page =
            url.host_str().filter(|_| url.scheme().starts_with("http")).and_then(|host| link::page(host, url.path()));
        if let Some(page) = page {
            // A page's own fragment is a line or a heading.
            let is_heading = wanted == Wanted::Reference("readme".into());
            wanted = page.wanted.unwrap_or(if is_heading { Wanted::DefaultBranch } else { wanted });
            url.set_host(Some(&page.host)).ok()?;
            url.set_path(&format!("{}.git", page.repository));
            url.set_query(None);
        }
        Some(Self::new(url.as_str(), wanted))
    }

    fn new(remote: &str, wanted: Wanted) -> Self {
        let public = without_credentials(remote);
        let shown = match &wanted {
            Wanted::DefaultBranch => public,
            Wanted::Reference(reference) => format!("{public}#{reference}"),
            Wanted::Linked { page, rest } => format!("{}/{page}/{}", public.trim_end_matches(".git"), encoded(rest)),
            Wanted::Folder { reference, folder } => {
                let folder = encoded(folder).replace(' ', "%20").replace('@', "%40");
                format!("{public}#{}:{folder}", reference.as_deref().unwrap_or_default())
            }
            Wanted::Skill(name) => format!("{public}#@{name}"),
        };
        Self { remote: remote.to_owned(), wanted, commit: None, shown }
    }
}

/// `git@host:path`. Two colons would name a program for git to run.
fn is_scp_like(remote: &str) -> bool {
    remote.split_once(':').is_some_and(|(login, path)| {
        login.split('@').all(|name| is_name(name, "-_."))
            && !path.is_empty()
            && !path.starts_with([':', '-'])
            && !path.contains('@')
    })
}

fn encoded(path: &str) -> String {
    path.replace('%', "%25").replace('#', "%23").replace('?', "%3F")
}

impl fmt::Display for GitAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.shown)
    }
}

impl fmt::Debug for GitAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
