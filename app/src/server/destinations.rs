//! What the command palette offers for the words typed so far.

use skilltree_model::{SkillQuery, TreeQuery, first_sentence, shorten};

use super::Visit;
use crate::components::{Destination, SubjectNames};
use crate::error::PageResult;
use crate::links::{self, TreeAddress};
use crate::visitor::may_open;

const PAGES: [(&str, &str); 14] = [
    ("Tree", "/"),
    ("Skills: the table", "/skills"),
    ("Activity", "/activity"),
    ("Workflows", "/workflows"),
    ("Health", "/health"),
    ("Real use: what agents loaded", "/health/real-use"),
    ("Agents: set up and connect", links::AGENTS),
    ("Settings", "/settings"),
    ("Add skills", "/add"),
    ("New skill", links::NEW_SKILL),
    ("Organize the tree", "/?organize=root"),
    ("Proposals", "/proposals"),
    ("Access: profiles and keys", "/access"),
    ("Archived skills", "/archived"),
];
const MOST_SKILLS: usize = 6;
const MOST_OTHERS: usize = 2;

pub async fn destinations(visit: &Visit, words: &str) -> PageResult<Vec<Destination>> {
    let page = |(name, address): &(&str, &str)| link(name, "Page", (*address).to_owned());
    let pages = PAGES.iter().filter(|(_, address)| *address != "/add" || !visit.installation.is_demo);
    let identity = visit.caller.identity();
    let pages = pages.filter(|(_, address)| may_open(&identity, address));
    if words.is_empty() {
        return Ok(pages.map(page).collect());
    }
    let typed = words.to_lowercase();
    let begins_so = |name: &str| format!(" {}", name.to_lowercase()).contains(&format!(" {typed}"));
    let pages = pages.filter(|(name, _)| begins_so(name)).take(MOST_OTHERS).map(page);

    let names = SubjectNames::of(&visit.outline(TreeQuery::default()).await?);
    let subjects = names.ids().filter(|id| begins_so(&names.name(id))).take(MOST_OTHERS).map(|id| {
        let remark =
            id.split_once('/').map_or("Category".to_owned(), |(it, _)| format!("Branch of {}", names.name(it)));
        link(&names.name(id), &remark, TreeAddress::default().opening(id).href())
    });

    let query = SkillQuery { words: Some(words.to_owned()), limit: Some(MOST_SKILLS), ..SkillQuery::default() };
    let skills = visit.library.skills.leaves(&visit.caller, &query).await?.skills.into_iter().map(|skill| {
        let address = links::leaf(skill.id.as_str(), skill.is_workflow);
        link(skill.id.as_str(), &shorten(first_sentence(&skill.description), 90), address)
    });
    let mut found: Vec<_> = skills.chain(pages).chain(subjects).collect();
    found.sort_by_key(|it| !it.label.to_lowercase().starts_with(&typed));
    if !found.is_empty() {
        let list = TreeAddress { is_list: true, words: Some(words.to_owned()), ..TreeAddress::default() };
        found.push(link("All matches", "As a list", list.href()));
    }
    found.push(Destination { label: "Route it as a task".to_owned(), remark: shorten(words, 90), address: None });
    Ok(found)
}

fn link(label: &str, remark: &str, address: String) -> Destination {
    Destination { label: label.to_owned(), remark: remark.to_owned(), address: Some(address) }
}
