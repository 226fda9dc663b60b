//! Git addresses as people paste them. Only plain transports pass, and credentials are never shown.

use std::fmt;
use std::path::Path;

use percent_encoding::percent_decode_str;
use skilltree_model::{Error, Result, shorten};
use url::Url;

const SCHEMES: &[&str] = &["file", "git", "http", "https", "ssh"];
const GITHUB: &str = "github.com";

/// A repository, and which part of it is wanted. It displays without credentials, in a form that parses again.
#[derive(Clone)]
pub struct GitAddress {
    /// As git gets it, credentials included.
    pub(super) remote: String,
    pub(super) wanted: Wanted,
    shown: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Wanted {
    DefaultBranch,
    Reference(String),
    /// `REF/path` from a link. Only the repository knows where the reference ends, since it may have slashes.
    Linked(String),
}

/// Whether text that names no existing path is meant for git. `starts_here` says that its first part is a local folder.
pub(crate) fn is_address(text: &str, starts_here: bool) -> bool {
    let before_colon = text.split_once(':').map(|(host, _)| host);
    // One letter is a Windows drive.
    let has_host = before_colon.is_some_and(|host| host.len() > 1 && !host.contains(['/', '\\']));
    has_host || (!starts_here && (text.starts_with("github.com/") || is_shorthand(text)))
}

fn is_shorthand(text: &str) -> bool {
    let is_name = |name: &str, extra: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
    };
    let repository = text.split('#').next().unwrap_or(text);
    let is_file = [".md", ".json", ".zip", ".skill"].iter().any(|end| repository.ends_with(end));
    !is_file
        && !text.starts_with('-')
        && repository.split_once('/').is_some_and(|(owner, name)| is_name(owner, "-_") && is_name(name, "-_."))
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
    /// Reads `owner/repo`, a git URL or a GitHub link. Any but a link may end in `#REF`.
    pub fn parse(typed: &str) -> Result<Self> {
        let text = match typed.trim() {
            text if is_shorthand(text) => format!("https://{GITHUB}/{text}"),
            text if text.starts_with("github.com/") => format!("https://{text}"),
            text => text.trim_start_matches("git+").to_owned(),
        };
        let (remote, reference) = text.split_once('#').unwrap_or((&text, ""));
        let wanted = if reference.is_empty() { Wanted::DefaultBranch } else { Wanted::Reference(reference.to_owned()) };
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
                "give `owner/repo`, a GitHub link, or an https, ssh, git or file URL, with `#REF` for a branch or tag",
            )
        })
    }

    pub(crate) fn of_bare_repository(path: &Path) -> Result<Self> {
        let real = dunce::canonicalize(path).map_err(|cause| Error::file(path, cause))?;
        let url = Url::from_file_path(real).map_err(|()| Error::file(path, "it cannot be written as a URL"))?;
        Ok(Self::new(url.as_str(), Wanted::DefaultBranch))
    }

    /// The repository alone, the same however its address was spelled.
    pub(super) fn repository(&self) -> String {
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
        if url.host_str().map(|host| host.trim_start_matches("www.")) == Some(GITHUB)
            && url.scheme().starts_with("http")
        {
            let path = url.path().trim_matches('/').to_owned();
            let parts: Vec<&str> = path.splitn(4, '/').collect();
            match parts[..] {
                [_, _] if wanted == Wanted::Reference("readme".into()) => wanted = Wanted::DefaultBranch,
                [_, _] => {}
                [_, _, "tree", rest] => wanted = Wanted::Linked(decoded(rest)),
                [_, _, "blob", rest] => wanted = Wanted::Linked(decoded(rest.rsplit_once('/')?.0)),
                _ => return None,
            }
            url.set_host(Some(GITHUB)).ok()?;
            url.set_path(&format!("{}/{}.git", parts[0], parts[1].trim_end_matches(".git")));
            url.set_query(None);
        }
        Some(Self::new(url.as_str(), wanted))
    }

    fn new(remote: &str, wanted: Wanted) -> Self {
        let public = without_credentials(remote);
        let shown = match &wanted {
            Wanted::DefaultBranch => public,
            Wanted::Reference(reference) => format!("{public}#{reference}"),
            Wanted::Linked(rest) => {
                let rest = rest.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
                format!("{}/tree/{rest}", public.trim_end_matches(".git"))
            }
        };
        Self { remote: remote.to_owned(), wanted, shown }
    }
}

impl Wanted {
    /// Whether git can take the reference for nothing but a name.
    fn is_plain(&self) -> bool {
        let name = match self {
            Self::DefaultBranch => return true,
            Self::Reference(name) => name,
            Self::Linked(rest) => rest.split('/').next().unwrap_or(rest),
        };
        !name.is_empty() && !name.starts_with(['-', '+']) && !name.contains([':', '*', '^', '~', ' ', '\\', '\0'])
    }
}

/// `git@host:path`. Two colons would name a program for git to run.
fn is_scp_like(remote: &str) -> bool {
    let is_name = |name: &str| {
        !name.is_empty()
            && !name.starts_with('-')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    remote.split_once(':').is_some_and(|(login, path)| {
        login.split('@').all(is_name) && !path.is_empty() && !path.starts_with([':', '-']) && !path.contains('@')
    })
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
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
