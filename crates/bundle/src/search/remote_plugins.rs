//! The plugins that a marketplace lists, and keeps in other repositories or in archives.

use serde_json::Value;
use skilltree_model::Problem;
use url::Url;

use super::discover_in_git;
use crate::discovery::Discovery;
use crate::git::GitAddress;
use crate::header::non_empty_line;
use crate::network::{Network, fetch_each, may_lead_to};
use crate::paths::normalize;
use crate::source::Source;
use crate::web::{self, WebAddress};

/// A directory of the whole world's plugins is not fetched for one command.
const MOST_FETCHED: usize = 50;

#[derive(Clone, Debug)]
pub(crate) struct RemotePlugin {
    pub(super) name: String,
    /// The origin of the marketplace's folder.
    pub(super) marketplace: String,
    pub(super) source: Source,
    /// What is reported while it is not fetched.
    pub(super) problem: Problem,
}

/// Where a marketplace's entry says that its plugin is, at its pin.
pub(super) fn source_of(entry: &Value) -> Option<Source> {
    let url = entry["repo"].as_str().or(entry["url"].as_str())?;
    if entry["source"] == "archive" {
        return Some(Source::Web(WebAddress::parse(url).ok()?.with_digest(entry["sha256"].as_str())));
    }
    let pin = [&entry["sha"], &entry["ref"]].into_iter().find_map(|pin| non_empty_line(pin.as_str()?));
    let folder = normalize(entry["path"].as_str().unwrap_or_default()).replace('%', "%25");
    let (url, own_pin) = url.split_once('#').unwrap_or((url, ""));
    GitAddress::parse(&format!("{url}#{}:{folder}", pin.as_deref().unwrap_or(own_pin))).ok().map(Source::Git)
}

/// Adds their skills, if the marketplace is what was asked for and does not just lie somewhere below it.
pub(crate) fn fetch(found: &mut Discovery, network: &Network) {
    let from = Url::parse(&found.root).ok().filter(|url| url.has_host());
    let is_on_this_machine = found.root.starts_with("file:") || std::path::Path::new(&found.root).is_absolute();
    let is_allowed = |plugin: &RemotePlugin| {
        let to = plugin.source.address().and_then(|address| Url::parse(&address).ok());
        let is_asked_for = !found.scratch.is_empty() || plugin.marketplace == found.root;
        let is_near = |to: &Url| to.scheme() == "file" && is_on_this_machine;
        is_asked_for && to.is_some_and(|to| may_lead_to(from.as_ref(), &to) || is_near(&to))
    };
    let plugins: Vec<_> = found.remote_plugins.iter().filter(|plugin| is_allowed(plugin)).cloned().collect();
    if plugins.is_empty() || network.download.is_none() || plugins.len() > MOST_FETCHED {
        return;
    }
    let discover = |plugin: &RemotePlugin| match &plugin.source {
        // A stranger's file must not make git ask for a password.
        Source::Git(address) => Some(discover_in_git(address, false)),
        Source::Web(address) => Some(web::discover(address, network)),
        _ => None,
    };
    let results = fetch_each(&plugins, discover);
    for (RemotePlugin { name, problem, .. }, result) in plugins.into_iter().zip(results) {
        match result {
            Some(Ok(mut plugin)) => {
                found.problems.retain(|other| *other != problem);
                found.problems.append(&mut plugin.problems);
                for skill in &plugin.skills {
                    found.add_from(&plugin, skill.clone(), &skill.origin()).plugin.get_or_insert_with(|| name.clone());
                }
            }
            Some(Err(error)) => found.problems.iter_mut().filter(|other| **other == problem).for_each(|problem| {
                problem.message = format!("the plugin `{name}` could not be fetched: {}", error.with_hint());
            }),
            None => {}
        }
    }
    if !found.skills.is_empty() {
        found.problems.retain(|problem| !problem.message.starts_with(crate::discovery::NO_SKILL));
    }
}
