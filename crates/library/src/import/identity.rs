//! Whether an imported copy is a skill that the library has, and which id it gets if not.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use skilltree_model::SkillId;

use super::copies::installed_plugin;
use super::found::Found;
use super::is_gone;
use crate::core::Catalog;
use crate::core::store::sources::Lineage;
use crate::core::store::{EXAMPLES_SOURCE, SkillKey, SkillRecord};

/// Whether a copy continues a namesake.
type Rule<'a> = &'a dyn Fn(&Found, &SkillRecord) -> bool;

/// The library's skills, by what an import can recognise them by.
pub struct Known<'catalog> {
    catalog: &'catalog Catalog,
    by_origin: HashMap<&'catalog str, &'catalog SkillRecord>,
    by_name: HashMap<&'catalog SkillId, Vec<&'catalog SkillRecord>>,
}

impl<'catalog> Known<'catalog> {
    pub fn new(catalog: &'catalog Catalog) -> Self {
        let mut by_name: HashMap<_, Vec<&SkillRecord>> = HashMap::new();
        for skill in catalog.all().filter(|skill| !skill.is_example() && !skill.summary.is_workflow) {
            by_name.entry(&skill.name).or_default().push(skill);
        }
        Self { catalog, by_origin: catalog.all().map(|skill| (skill.origin.as_str(), &**skill)).collect(), by_name }
    }

    pub fn at_origin(&self, copy: &Found) -> Option<&'catalog SkillRecord> {
        self.by_origin.get(copy.origin.as_str()).copied()
    }

    /// For each copy, the skill that it continues.
    ///
    /// A folder stays the same skill whatever its name becomes. A namesake in another folder is the same skill only
    /// if it is identical, from the same source or outranked in this import, so that a stranger's copy never displaces
    /// the owner's.
    pub fn recognise(
        &self,
        copies: &[Found],
        lineages: &HashMap<SkillKey, Lineage>,
        replace: bool,
    ) -> Vec<Option<&'catalog SkillRecord>> {
        let mut matches: Vec<_> = copies.iter().map(|copy| self.at_origin(copy)).collect();
        let mut claimed: HashSet<SkillKey> = matches.iter().flatten().map(|skill| skill.key).collect();
        let in_project = |copy: &Found, skill: &SkillRecord| skill.summary.project == copy.rules.project;
        let is_identical = |copy: &Found, skill: &SkillRecord| {
            let imported = lineages.get(&skill.key).map(|lineage| &lineage.imported.revision);
            skill.summary.revision == copy.offer.revision || imported == Some(&copy.offer.revision)
        };
        let plugin = |skill: &SkillRecord| lineages.get(&skill.key).and_then(|it| it.provenance.plugin.as_deref());
        let is_of_another_plugin = |copy: &Found, skill: &SkillRecord| {
            installed_plugin(copy).zip(plugin(skill)).is_some_and(|(ours, theirs)| ours != theirs)
        };
        let rules: [Rule<'_>; 5] = [
            &|copy, skill| copy.outranked.contains(&skill.origin),
            &|copy, skill| is_identical(copy, skill) && in_project(copy, skill),
            &|copy, skill| skill.source == copy.rules.source && !is_of_another_plugin(copy, skill),
            &|copy, skill| {
                Path::new(&skill.origin).starts_with(&copy.rules.source)
                    && is_gone(&skill.origin)
                    && !is_of_another_plugin(copy, skill)
            },
            &|copy, skill| replace && in_project(copy, skill),
        ];
        for is_same in rules {
            for (copy, matched) in copies.iter().zip(&mut matches) {
                if matched.is_none() && copy.rules.source != EXAMPLES_SOURCE {
                    // An export calls a skill by its id, which may differ from its name.
                    let holder = copy.standing.as_ref().and_then(|_| self.catalog.by_id(&copy.offer.name));
                    let name = holder.map_or(&copy.offer.name, |holder| &holder.name);
                    let namesakes = self.by_name.get(name).into_iter().flatten().copied();
                    let mut namesakes = namesakes.filter(|skill| holder.is_none_or(|holder| holder.key == skill.key));
                    *matched = namesakes.find(|skill| is_same(copy, skill) && claimed.insert(skill.key));
                }
            }
        }
        matches
    }
}

/// The first free id among the name qualified by each enclosing folder, nearest first, and then by a number.
pub fn qualified_id(name: &SkillId, origin: &str, is_free: impl Fn(&SkillId) -> bool) -> SkillId {
    let tells_apart = |folder: &&str| {
        SkillId::from_name(folder).is_some_and(|id| id != *name && !matches!(id.as_str(), "skills" | "commands"))
    };
    let mut by_folder =
        origin.trim_end_matches(".md").rsplit(['/', '\\']).filter(tells_apart).map(|folder| name.qualified(folder));
    by_folder.find(&is_free).unwrap_or_else(|| numbered_id(name, is_free))
}

fn numbered_id(name: &SkillId, is_free: impl Fn(&SkillId) -> bool) -> SkillId {
    let mut number = 2_u64;
    loop {
        let id = name.qualified(&number.to_string());
        if is_free(&id) {
            return id;
        }
        number += 1;
    }
}
