//! The table of all skills, in which the owner compares them and changes many at once.

use serde::{Deserialize, Serialize};

use crate::text::word_enum;
use crate::{Agent, Availability, Filing, Placement, Scope, ScopeFilter, SkillId};

word_enum! {
    /// The worst thing that is known of a skill. The worst come first.
    #[derive(PartialOrd, Ord)]
    SkillHealth as "a skill's health" {
        Held = "held",
        Serious = "serious finding",
        Invalid = "invalid",
        BrokenLinks = "broken links",
        FailsTest = "fails a test",
        Unchecked = "not checked",
        Good = "good",
    }
}

impl SkillHealth {
    pub fn is_problem(self) -> bool {
        self < Self::Unchecked
    }
}

word_enum! {
    #[derive(Default)]
    TableColumn as "a column of the table" {
        #[default]
        Name = "name",
        Place = "place",
        Use = "use",
        Size = "size",
        Source = "source",
        Health = "health",
    }
}

word_enum! {
    TableFilter as "a filter of the table" {
        Problems = "problems",
        Unused = "unused",
        Archived = "archived",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableQuery {
    /// Each must occur in a skill's id, description or source.
    pub words: String,
    pub scope: ScopeFilter,
    pub category: Option<String>,
    pub only: Option<TableFilter>,
    pub installed_in: Option<Agent>,
    pub sort: TableColumn,
    pub is_descending: bool,
    pub offset: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillTable {
    pub rows: Vec<SkillRow>,
    /// The first row's position. A query past the end gets the last page.
    pub offset: usize,
    /// How many skills match, on all pages.
    pub total: usize,
    /// The agents on this machine.
    pub agents: Vec<Agent>,
    /// Whether the skills are still being checked, so that their health or use may change.
    pub is_checking: bool,
}

impl SkillTable {
    pub const PAGE: usize = 50;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillRow {
    pub id: SkillId,
    /// The first sentence of its description.
    pub summary: String,
    pub category: String,
    /// Its category's and branch's names.
    pub place: String,
    pub scope: Scope,
    /// How often Skilltree handed it to an agent, or an agent loaded it by itself.
    pub uses: usize,
    /// Of all its files.
    pub bytes: u64,
    /// What it was imported from; empty if it was written in Skilltree.
    pub source: String,
    pub health: SkillHealth,
    /// One for each of the table's agents; none where the agent does not get the skill.
    pub agents: Vec<Option<Availability>>,
}

/// One change to many skills.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BulkChange {
    /// `category` and `branch` are as the owner typed them, and are added if they are new.
    Move {
        category: String,
        branch: Option<String>,
    },
    SetScope(Scope),
    Archive,
    Unarchive,
}

/// What a [`BulkChange`] replaced in one skill, by which it can be taken back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Replaced {
    Place(Placement, Filing),
    Scope { scope: Scope, was_set_by_owner: bool },
    IsArchived(bool),
}
