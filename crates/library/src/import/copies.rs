//! Which of several copies with one name an import keeps.

mod builds;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use skilltree_bundle::compare_versions;
use skilltree_model::Problem;

use super::found::Found;

/// Keeps the highest version of each name in each contest. Copies that tie but differ are all kept, since nothing says
/// which is right, unless they are builds for different agents. Of identical copies, the one that the library already
/// follows is kept.
pub fn choose(found: Vec<Found>, is_followed: impl Fn(&Found) -> bool, left_out: &mut Vec<Problem>) -> Vec<Found> {
    let mut origins = HashSet::new();
    let mut contests: BTreeMap<_, Vec<Found>> = BTreeMap::new();
    // Sources may overlap.
    for copy in found.into_iter().filter(|copy| origins.insert(copy.origin.clone())) {
        let plugin = installed_plugin(&copy).map(str::to_owned);
        let contest = (copy.offer.name.clone(), copy.rules.project.clone(), copy.rules.contest.clone(), plugin);
        contests.entry(contest).or_insert_with(|| Vec::with_capacity(1)).push(copy);
    }
    let mut kept: Vec<Found> =
        contests.into_values().flat_map(|copies| winners(copies, &is_followed, left_out)).collect();
    // The first of several namesakes gets the plain id.
    kept.sort_by_cached_key(|copy| {
        let precedence = (copy.rules.project.is_some(), copy.provenance.plugin.is_some(), copy.is_command);
        (copy.offer.name.clone(), !copy.rules.is_curated, precedence)
    });
    kept
}

/// Claude Code's cache of installed plugins is one source, but each plugin in it has its own author.
pub fn installed_plugin(copy: &Found) -> Option<&str> {
    copy.provenance.plugin.as_deref().filter(|_| Path::new(&copy.rules.source).ends_with("cache"))
}

fn winners(mut copies: Vec<Found>, is_followed: impl Fn(&Found) -> bool, left_out: &mut Vec<Problem>) -> Vec<Found> {
    copies.sort_by(|a, b| {
        compare_versions(b.version.as_deref(), a.version.as_deref())
            .then_with(|| compare_versions(plugin_version(b), plugin_version(a)))
            .then_with(|| is_followed(b).cmp(&is_followed(a)))
            .then_with(|| builds::rank(a).cmp(&builds::rank(b)))
            .then_with(|| (a.origin.len(), &a.origin).cmp(&(b.origin.len(), &b.origin)))
    });
    let mut kept: Vec<Found> = Vec::new();
    for copy in copies {
        // Two skills that the library already keeps apart stay apart.
        let mut rivals = kept.iter_mut().filter(|rival| !(is_followed(rival) && is_followed(&copy)));
        let Some((defeat, winner)) = rivals.find_map(|rival| Some((Defeat::of(&copy, rival)?, rival))) else {
            kept.push(copy);
            continue;
        };
        if winner.provenance.reasons.is_empty() {
            winner.provenance.reasons.push(defeat.reason_for_winner);
        }
        let passed_over = Problem { path: copy.origin.clone(), message: defeat.reason_for_loser };
        winner.provenance.duplicates.push(passed_over.clone());
        winner.outranked.push(copy.origin);
        left_out.push(passed_over);
    }
    kept
}

struct Defeat {
    reason_for_winner: String,
    reason_for_loser: String,
}

impl Defeat {
    fn of(copy: &Found, rival: &Found) -> Option<Self> {
        let outranked = |what: &str, version: Option<&str>| {
            let version = version.unwrap_or_default();
            Self {
                reason_for_winner: format!("{what} {version} is the highest among its copies"),
                reason_for_loser: format!("{what} {version} in {} outranks it", rival.origin),
            }
        };
        let is_same_plugin = copy.provenance.plugin.is_some() && copy.provenance.plugin == rival.provenance.plugin;
        if compare_versions(copy.version.as_deref(), rival.version.as_deref()).is_lt() {
            Some(outranked("version", rival.version.as_deref()))
        } else if is_same_plugin && compare_versions(plugin_version(copy), plugin_version(rival)).is_lt() {
            Some(outranked("plugin version", plugin_version(rival)))
        } else if copy.offer.revision == rival.offer.revision {
            Some(Self {
                reason_for_winner: "its copies are identical, so one stands for all".to_owned(),
                reason_for_loser: identical_to(&rival.origin),
            })
        } else {
            builds::are_builds_of_one_skill(copy, rival).then(|| Self {
                reason_for_winner: "its source builds it for several agents, and one build stands for all".to_owned(),
                reason_for_loser: format!("a build for another agent of {}", rival.origin),
            })
        }
    }
}

pub fn identical_to(origin: &str) -> String {
    format!("identical to {origin}")
}

fn plugin_version(copy: &Found) -> Option<&str> {
    copy.provenance.plugin_version.as_deref()
}
