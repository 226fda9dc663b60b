//! The catalog as a tree.

use std::collections::BTreeMap;
use std::sync::Arc;

use skilltree_model::{
    Error, NodeType, Placement, Result, SkillPage, SkillQuery, TreeNode, TreeQuery, first_sentence, shorten, taxonomy,
};

use super::Skills;
use crate::core::store::SkillRecord;
use crate::core::{Caller, Catalog, Purpose, View};
use crate::text::check_length;

const SUMMARY_CHARS: usize = 90;

impl Skills {
    /// The tree, or one node of it. Categories and branches with nothing for the caller are left out, except that the
    /// owner sees those that the owner added.
    pub async fn tree(&self, caller: &Caller, query: &TreeQuery) -> Result<TreeNode> {
        let catalog = self.catalog.current().await?;
        let view = catalog.view(&caller.visibility, query.scope, Purpose::Browsing);
        let mut found: BTreeMap<Placement, Vec<Arc<SkillRecord>>> = BTreeMap::new();
        let root = match keywords(&query.words) {
            None if caller.is_owner() => outline(&catalog, view.branches(), &self.store.kept_subjects().await?),
            None => outline(&catalog, view.branches(), &[]),
            Some(words) => {
                for skill in self.having_words(&catalog, &view, words, view.len()).await?.0 {
                    found.entry(skill.summary.placement()).or_default().push(skill);
                }
                outline(&catalog, &found, &[])
            }
        };
        let wanted = query.node.as_deref().unwrap_or(TreeNode::ROOT);
        let node = root.find(wanted).ok_or_else(|| {
            let hint = "leave `node` out to see the categories, then use an id such as `build` or `build/testing`";
            Error::not_found(format!("category or branch `{}` with skills in it", shorten(wanted, 140)), hint)
        })?;
        let max_nodes = query.max_nodes.unwrap_or(usize::MAX);
        let deepest = query.depth.unwrap_or(3).min(3);
        let depth = (2..=deepest).rev().find(|depth| node.size(*depth) <= max_nodes).unwrap_or(deepest.min(1));
        Ok(node.to_tree(&catalog, depth, query.offset, query))
    }

    /// The tree's skills and workflows as one list: by id, or best first when there are words to look for.
    pub async fn leaves(&self, caller: &Caller, query: &SkillQuery) -> Result<SkillPage> {
        let catalog = self.catalog.current().await?;
        let view = catalog.view(&caller.visibility, query.scope, Purpose::Browsing);
        let end = query.offset.saturating_add(query.limit.unwrap_or(usize::MAX)).min(view.len());
        let page = |skills: &[Arc<SkillRecord>]| {
            skills.iter().take(end).skip(query.offset).map(|skill| skill.summary.clone()).collect()
        };
        Ok(match keywords(&query.words) {
            None => SkillPage { skills: page(view.skills()), total: view.len() },
            Some(words) => {
                let (best, total) = self.having_words(&catalog, &view, words, end).await?;
                SkillPage { skills: page(&best), total }
            }
        })
    }

    /// The best of a view's skills that have the words, and how many have them.
    async fn having_words(
        &self,
        catalog: &Catalog,
        view: &View,
        words: &str,
        limit: usize,
    ) -> Result<(Vec<Arc<SkillRecord>>, usize)> {
        check_length(words)?;
        let admits = |key| view.contains(key);
        let hits = self.index.ask(catalog, |index| index.search(words, &admits, limit)).await?;
        Ok((hits.keys.into_iter().filter_map(|key| view.get(key).cloned()).collect(), hits.total))
    }
}

fn keywords(words: &Option<String>) -> Option<&str> {
    words.as_deref().map(str::trim).filter(|words| !words.is_empty())
}

/// The root, a category or a branch, before its skills are turned into nodes.
struct Group<'view> {
    id: String,
    kind: NodeType,
    groups: Vec<Group<'view>>,
    skills: &'view [Arc<SkillRecord>],
}

/// `kept` are the ids of categories and branches that are there even without skills.
fn outline<'view>(
    catalog: &Catalog,
    branches: &'view BTreeMap<Placement, Vec<Arc<SkillRecord>>>,
    kept: &[String],
) -> Group<'view> {
    let group = |id: String, kind, skills| Group { id, kind, groups: Vec::new(), skills };
    let mut subjects: BTreeMap<&str, BTreeMap<&str, &[Arc<SkillRecord>]>> = BTreeMap::new();
    for id in kept {
        let mut path = id.split('/');
        let category = subjects.entry(path.next().unwrap_or_default()).or_default();
        category.extend(path.map(|branch| (branch, &[][..])));
    }
    for (placement, skills) in branches {
        subjects.entry(&placement.category).or_default().insert(&placement.branch, skills);
    }
    let mut categories: Vec<Group<'_>> = Vec::new();
    for (id, branches) in subjects {
        let branches = branches.into_iter().map(|(it, skills)| group(format!("{id}/{it}"), NodeType::Branch, skills));
        categories.push(Group { groups: branches.collect(), ..group(id.to_owned(), NodeType::Category, &[]) });
    }
    for category in &mut categories {
        category.groups.sort_by_cached_key(|branch| catalog.subject_name(&branch.id).to_lowercase());
    }
    // The built-in six, then the owner's own, then what waits to be filed.
    categories
        .sort_by_key(|category| (category.id == taxonomy::UNFILED, taxonomy::built_in_name(&category.id).is_none()));
    Group { groups: categories, ..group(TreeNode::ROOT.to_owned(), NodeType::Root, &[]) }
}

impl Group<'_> {
    fn find(&self, id: &str) -> Option<&Self> {
        if self.id == id { Some(self) } else { self.groups.iter().find_map(|group| group.find(id)) }
    }

    fn count(&self, kind: NodeType) -> usize {
        let own = self.skills.iter().filter(|skill| kind_of(skill) == kind).count();
        own + self.groups.iter().map(|group| group.count(kind)).sum::<usize>()
    }

    /// The number of nodes within `depth` levels below this one.
    fn size(&self, depth: usize) -> usize {
        match depth {
            0 => 0,
            _ => self.skills.len() + self.groups.iter().map(|group| 1 + group.size(depth - 1)).sum::<usize>(),
        }
    }

    fn to_tree(&self, catalog: &Catalog, depth: usize, offset: usize, query: &TreeQuery) -> TreeNode {
        let page = query.max_nodes.unwrap_or(usize::MAX);
        let children = (depth > 0).then(|| {
            let place = |skill: &SkillRecord| query.first.iter().position(|id| *id == skill.summary.id);
            let mut first: Vec<_> = self.skills.iter().filter(|skill| place(skill).is_some()).collect();
            first.sort_by_key(|skill| place(skill));
            let skills = first.into_iter().chain(self.skills.iter().filter(|skill| place(skill).is_none()));
            let groups = self.groups.iter().skip(offset).take(page);
            let groups = groups.map(|group| group.to_tree(catalog, depth - 1, 0, query));
            groups.chain(skills.skip(offset).take(page).map(|skill| leaf(skill))).collect()
        });
        let next = offset.saturating_add(page);
        TreeNode {
            id: self.id.clone(),
            name: if self.kind == NodeType::Root { "Library".to_owned() } else { catalog.subject_name(&self.id) },
            kind: self.kind,
            count: Some(self.count(NodeType::Skill)),
            workflows: Some(self.count(NodeType::Workflow)).filter(|count| *count > 0),
            summary: None,
            next_cursor: (children.is_some() && next < self.size(1)).then(|| next.to_string()),
            children,
        }
    }
}

fn kind_of(skill: &SkillRecord) -> NodeType {
    if skill.summary.is_workflow { NodeType::Workflow } else { NodeType::Skill }
}

fn leaf(skill: &SkillRecord) -> TreeNode {
    TreeNode {
        id: skill.summary.id.to_string(),
        name: skill.summary.title.clone(),
        kind: kind_of(skill),
        count: None,
        workflows: None,
        summary: Some(shorten(first_sentence(&skill.summary.description), SUMMARY_CHARS)),
        children: None,
        next_cursor: None,
    }
}
