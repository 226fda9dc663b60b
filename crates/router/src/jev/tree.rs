//! The caller's skills as a tree of questions: a choice at each fork, and "does it fit" at each skill.

use std::ops::Range;

use foldhash::HashMap;
use skilltree_model::Level;

use super::budget::{Budget, weight};
use super::wire::{OPTION_FRAME, QUESTION_FRAME, Question};
use super::{JevSkill, describe};
use crate::decision::LEVELS;

/// A level is shortlisted rather than have its options described in less than this weight.
const LEAST_PER_OPTION: usize = 220;
/// Beneath a node with more skills than this, only the best few are asked about ahead of need.
const ALL_AHEAD: usize = 32;
const BEST_AHEAD: usize = 8;

/// A position in [`Tree::nodes`].
pub type NodeId = usize;
pub const ROOT: NodeId = 0;

pub struct Node {
    depth: usize,
    /// The positions of the skills beneath it, which is their local order. Never empty.
    pub skills: Vec<usize>,
    /// The children that Jev is offered, the locally likeliest first.
    pub options: Range<NodeId>,
    /// How many children there are, offered or not.
    pub total: usize,
    /// The weight left for each option's description.
    room_each: usize,
}

impl Node {
    fn new(depth: usize, skills: Vec<usize>) -> Self {
        Self { depth, skills, options: 0..0, total: 0, room_each: 0 }
    }

    /// The level of its options. A skill has none.
    pub fn level(&self) -> Option<Level> {
        LEVELS.get(self.depth).copied()
    }
}

pub struct Tree<'a> {
    skills: &'a [JevSkill<'a>],
    pub nodes: Vec<Node>,
}

impl<'a> Tree<'a> {
    /// Takes one pass over the skills for each level, and reads no description.
    pub fn new(skills: &'a [JevSkill<'a>], budget: Budget) -> Self {
        let mut tree = Self { skills, nodes: vec![Node::new(0, (0..skills.len()).collect())] };
        let mut next = ROOT;
        while let Some(level) = tree.nodes.get(next).and_then(Node::level) {
            tree.divide(next, level, budget);
            next += 1;
        }
        tree
    }

    fn divide(&mut self, parent: NodeId, level: Level, budget: Budget) {
        let depth = self.nodes[parent].depth + 1;
        let mut room = budget.question() - QUESTION_FRAME - weight(&describe::choice_question(level));
        let mut children: Vec<Node> = Vec::new();
        let mut places: HashMap<&str, usize> = HashMap::default();
        for &position in &self.nodes[parent].skills {
            let (key, _) = key_and_name(level, &self.skills[position]);
            let known = places.len();
            let place = *places.entry(key).or_insert(known);
            if place == known && place == children.len() && place < budget.options {
                let left = room.saturating_sub(OPTION_FRAME + weight(key));
                // Two are always offered, or a shortlist would pass for a level with nothing to choose.
                if place < 2 || left >= (place + 1) * LEAST_PER_OPTION {
                    room = left;
                    children.push(Node::new(depth, Vec::new()));
                }
            }
            if let Some(child) = children.get_mut(place) {
                child.skills.push(position);
            }
        }
        let first = self.nodes.len();
        let node = &mut self.nodes[parent];
        (node.options, node.total, node.room_each) =
            (first..first + children.len(), places.len(), room / children.len());
        self.nodes.append(&mut children);
    }

    /// The locally best skill beneath a node, or the skill that it is.
    pub fn skill(&self, node: NodeId) -> &'a JevSkill<'a> {
        &self.skills[self.nodes[node].skills[0]]
    }

    /// A node's id as a trace gives it. The root's is empty.
    pub fn id(&self, node: NodeId) -> String {
        let skill = self.skill(node);
        match self.nodes[node].depth {
            0 => String::new(),
            1 => skill.category.to_owned(),
            2 => format!("{}/{}", skill.category, skill.branch),
            _ => skill.id.to_string(),
        }
    }

    /// `None` where there is only one option.
    pub fn question(&self, node: NodeId) -> Option<Question> {
        let fork = &self.nodes[node];
        let Some(level) = fork.level() else {
            return Some(Question::Noul { instructions: describe::fit_question(self.skill(node)) });
        };
        let options = fork.options.clone().map(|option| self.option(level, option, fork.room_each));
        (fork.options.len() > 1)
            .then(|| Question::Choice { instructions: describe::choice_question(level), options: options.collect() })
    }

    fn option(&self, level: Level, option: NodeId, room: usize) -> (String, String) {
        let (key, name) = key_and_name(level, self.skill(option));
        let node = &self.nodes[option];
        let description = match node.level() {
            None => describe::skill(self.skill(option), room),
            Some(below) => {
                let best_first = node.skills.iter().map(|&position| &self.skills[position]);
                let parts = node.options.clone().map(|part| key_and_name(below, self.skill(part)).1);
                describe::group(name, best_first, parts, room)
            }
        };
        (key.to_owned(), description)
    }

    /// The nodes on the way down from this one to its locally best skills, where Jev is likeliest to go next.
    pub fn ahead(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let skills = &self.nodes[node].skills;
        skills.iter().take(if skills.len() <= ALL_AHEAD { ALL_AHEAD } else { BEST_AHEAD }).flat_map(move |skill| {
            let holds_skill = move |&option: &NodeId| self.nodes[option].skills.binary_search(skill).is_ok();
            std::iter::successors(Some(node), move |&above| self.nodes[above].options.clone().find(holds_skill))
        })
    }
}

fn key_and_name<'a>(level: Level, skill: &JevSkill<'a>) -> (&'a str, &'a str) {
    match level {
        Level::Category => (skill.category, skill.category_name),
        Level::Branch => (skill.branch, skill.branch_name),
        Level::Skill => (skill.id.as_str(), skill.id.as_str()),
    }
}
