//! Fetches the plugins that a marketplace keeps elsewhere.

use url::Url;

use crate::discovery::{Discovery, NO_SKILL};
use crate::network::{Network, fetch_each, may_lead_to};
use crate::remote_plugin::{PluginPlace, RemotePlugin};
use crate::search::discover_in_git;
use crate::web::{self, WebAddress};

/// A directory of the whole world's plugins is not fetched for one command.
const MOST_FETCHED: usize = 50;

/// Adds their skills, if the marketplace is what was asked for and does not just lie somewhere below it.
pub(crate) fn fetch_remote_plugins(found: &mut Discovery, network: &Network) {
    let from = Url::parse(&found.root).ok().filter(|url| url.has_host());
    let is_on_this_machine = found.root.starts_with("file:") || std::path::Path::new(&found.root).is_absolute();
    let is_allowed = |plugin: &RemotePlugin| {
        let to = Url::parse(&plugin.place.address()).ok();
        let is_asked_for = !found.scratch.is_empty() || plugin.marketplace == found.root;
        let is_near = |to: &Url| to.scheme() == "file" && is_on_this_machine;
        is_asked_for && to.is_some_and(|to| may_lead_to(from.as_ref(), &to) || is_near(&to))
    };
    let plugins: Vec<_> = found.remote_plugins.iter().filter(|plugin| is_allowed(plugin)).cloned().collect();
    if plugins.is_empty() || network.download.is_none() || plugins.len() > MOST_FETCHED {
        return;
    }
    let discover = |plugin: &RemotePlugin| match &plugin.place {
        // A stranger's file must not make git ask for a password.
        PluginPlace::Git(address) => discover_in_git(address, false),
        PluginPlace::Archive { url, digest } => {
            web::discover(&WebAddress::parse(url.as_str())?.with_digest(digest.as_deref()), network)
        }
    };
    let results = fetch_each(&plugins, discover);
    for (RemotePlugin { name, problem, .. }, result) in plugins.into_iter().zip(results) {
        match result {
            Ok(mut plugin) => {
                found.problems.retain(|other| *other != problem);
                found.problems.append(&mut plugin.problems);
                for skill in &plugin.skills {
                    found.add_from(&plugin, skill.clone(), &skill.origin()).plugin.get_or_insert_with(|| name.clone());
                }
            }
            Err(error) => found.problems.iter_mut().filter(|other| **other == problem).for_each(|problem| {
                problem.message = format!("the plugin `{name}` could not be fetched: {}", error.with_hint());
            }),
        }
    }
    if !found.skills.is_empty() {
        found.problems.retain(|problem| !problem.message.starts_with(NO_SKILL));
    }
}
