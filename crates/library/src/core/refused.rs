//! What agents declared for a skill, and were refused.
//!
//! Grants go by place and scope, so an agent's edit must not hand a skill to other profiles. Its words stay in the
//! files, though, and must not count as the owner's when the owner later saves, restores or updates those files.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use skilltree_bundle::Header;
use skilltree_model::{Filing, Placement, Scope, SkillId};

use super::placement::TypedPlacement;
use super::store::SkillRecord;

/// Categories and branches are given by id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RefusedPlacements {
    categories: BTreeSet<String>,
    branches: BTreeSet<String>,
    scopes: Vec<Scope>,
}

impl RefusedPlacements {
    /// Tells the owner why a skill did not move.
    pub fn note(id: &SkillId) -> String {
        format!("`{id}` stays where it is, since an agent declared that place; `skilltree move` moves it")
    }
}

impl SkillRecord {
    /// Notes an agent's edit, and says whether it asked for another place or scope.
    pub(crate) fn refuse_declarations(&mut self, earlier: &Header, header: &Header) -> bool {
        let (summary, refused) = (&mut self.summary, self.refused.get_or_insert_default());
        // Or else the skill would still be filed, by the agent's words.
        if matches!(summary.filing, Filing::Unfiled | Filing::Provisional) {
            summary.filing = Filing::Automatic;
        }
        let place = newly_declared(earlier, header).filter(|place| *place != summary.placement());
        let scope = new_scope(earlier, header).filter(|scope| *scope != summary.scope);
        match place.clone() {
            Some(place) if place.category != summary.category => _ = refused.categories.insert(place.category),
            Some(place) => _ = refused.branches.insert(place.branch),
            None => {}
        }
        refused.scopes.extend(scope.filter(|scope| !refused.scopes.contains(scope)));
        place.is_some() || scope.is_some()
    }

    /// Notes the owner's edit. What the owner declares anew is the owner's own, even if an agent once asked for it.
    pub(crate) fn adopt_declarations(&mut self, earlier: &Header, header: &Header) {
        let Some(refused) = &mut self.refused else { return };
        if let Some(place) = newly_declared(earlier, header) {
            refused.branches.remove(&place.branch);
            if earlier.category != header.category {
                refused.categories.remove(&place.category);
            }
        }
        refused.scopes.retain(|scope| Some(*scope) != new_scope(earlier, header));
    }

    /// Whether its files may move it. Without a category it would be filed by its words, which may be an agent's.
    pub(crate) fn may_move_to(&self, category: Option<&str>, branch: Option<&str>) -> bool {
        let Some(refused) = &self.refused else { return true };
        declared(category, branch)
            .is_some_and(|it| !refused.categories.contains(&it.category) && !refused.branches.contains(&it.branch))
    }

    pub(crate) fn may_take_scope(&self, scope: Scope) -> bool {
        !self.owner_set_scope && self.refused.as_ref().is_none_or(|refused| !refused.scopes.contains(&scope))
    }
}

fn declared(category: Option<&str>, branch: Option<&str>) -> Option<Placement> {
    TypedPlacement::new(category?, branch).map(|typed| typed.placement).filter(|place| *place != Placement::unfiled())
}

fn newly_declared(earlier: &Header, header: &Header) -> Option<Placement> {
    let of = |header: &Header| declared(header.category.as_deref(), header.branch.as_deref());
    of(header).filter(|place| Some(place) != of(earlier).as_ref())
}

fn new_scope(earlier: &Header, header: &Header) -> Option<Scope> {
    (earlier.scope != header.scope).then(|| header.scope.unwrap_or_default())
}
