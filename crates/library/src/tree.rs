//! The catalog as a tree.

use std::sync::Arc;

use skilltree_model::{Error, NodeType, Result, TreeNode, TreeQuery, first_sentence, shorten, taxonomy};

use crate::catalog::{Catalog, Purpose, View};
use crate::store::SkillRecord;
use crate::{Caller, Library};

const SUMMARY_CHARS: usize = 90;

impl Library {
    /// The tree, or one node of it. Categories and branches with nothing for the caller are left out.
    pub async fn tree(&self, caller: &Caller, query: &TreeQuery) -> Result<TreeNode> {
        let catalog = self.catalog().await?;
        let view = catalog.view(caller, query.scope, Purpose::Browsing);
        let root = outline(&catalog, &view);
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
}

/// The root, a category or a branch, before its skills are turned into nodes.
struct Group<'view> {
    id: String,
    kind: NodeType,
    groups: Vec<Group<'view>>,
    skills: &'view [Arc<SkillRecord>],
}

fn outline<'view>(catalog: &Catalog, view: &'view View) -> Group<'view> {
    let group = |id: String, kind, skills| Group { id, kind, groups: Vec::new(), skills };
    let mut categories: Vec<Group<'_>> = Vec::new();
    for (placement, skills) in view.branches() {
        let branch = group(placement.branch_id(), NodeType::Branch, skills);
        match categories.last_mut().filter(|category| category.id == placement.category) {
            Some(category) => category.groups.push(branch),
            None => categories
                .push(Group { groups: vec![branch], ..group(placement.category.clone(), NodeType::Category, &[]) }),
        }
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

    fn skill_count(&self) -> usize {
        self.skills.len() + self.groups.iter().map(Self::skill_count).sum::<usize>()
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
            count: Some(self.skill_count()),
            summary: None,
            next_cursor: (children.is_some() && next < self.size(1)).then(|| next.to_string()),
            children,
        }
    }
}

fn leaf(skill: &SkillRecord) -> TreeNode {
    TreeNode {
        id: skill.summary.id.to_string(),
        name: skill.summary.title.clone(),
        kind: NodeType::Skill,
        count: None,
        summary: Some(shorten(first_sentence(&skill.summary.description), SUMMARY_CHARS)),
        children: None,
        next_cursor: None,
    }
}
