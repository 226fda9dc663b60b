//! The table of all skills: filtered, sorted and cut to a page.

use std::collections::HashMap;
use std::sync::Arc;

use skilltree_model::{
    Availability, Result, SkillHealth, SkillId, SkillRow, SkillState, SkillTable, TableColumn, TableFilter, TableQuery,
    first_sentence, shorten, taxonomy,
};
use tokio::sync::Mutex;

use crate::core::store::{SkillKey, SkillRecord, Store};
use crate::core::{Catalog, Core, LiveCatalog, Permit};
use crate::health::Health;
use crate::installs::AgentSkills;
use crate::text::check_length;
use crate::usage::NativeUse;

const SUMMARY_CHARS: usize = 140;

/// Each skill's size as of a change.
#[derive(Default)]
pub(crate) struct Sizes {
    change: i64,
    bytes: Arc<HashMap<SkillKey, u64>>,
}

/// Shows the owner every skill beside its use, size, source and health.
#[derive(Clone)]
pub struct Inventory {
    store: Arc<Store>,
    catalog: LiveCatalog,
    sizes: Arc<Mutex<Sizes>>,
    health: Health,
}

/// What the table knows of skills beyond their records.
struct Facts {
    catalog: Arc<Catalog>,
    handoffs: HashMap<SkillKey, usize>,
    native: NativeUse,
    bytes: Arc<HashMap<SkillKey, u64>>,
    health: HashMap<SkillKey, SkillHealth>,
    is_checking: bool,
}

impl Inventory {
    pub(crate) fn new(core: &Core, _: &Permit, sizes: Arc<Mutex<Sizes>>, health: Health) -> Self {
        Self { store: core.store.clone(), catalog: core.catalog.clone(), sizes, health }
    }

    pub async fn table(&self, query: &TableQuery, agents: &[AgentSkills], native: &NativeUse) -> Result<SkillTable> {
        let facts = self.facts(native).await?;
        let mut skills = facts.matching(query, agents)?;
        facts.sort(&mut skills, query);
        let last_page = skills.len().saturating_sub(1) / SkillTable::PAGE * SkillTable::PAGE;
        let offset = query.offset.min(last_page);
        Ok(SkillTable {
            rows: skills.iter().skip(offset).take(SkillTable::PAGE).map(|skill| facts.row(skill, agents)).collect(),
            offset,
            total: skills.len(),
            agents: agents.iter().map(|skills| skills.agent).collect(),
            is_checking: facts.is_checking,
        })
    }

    /// The skills on all pages of a table.
    pub async fn matching_ids(
        &self,
        query: &TableQuery,
        agents: &[AgentSkills],
        native: &NativeUse,
    ) -> Result<Vec<SkillId>> {
        Ok(self.facts(native).await?.matching(query, agents)?.iter().map(|skill| skill.summary.id.clone()).collect())
    }

    async fn facts(&self, native: &NativeUse) -> Result<Facts> {
        let catalog = self.catalog.current().await?;
        let mut sizes = self.sizes.lock().await;
        if sizes.change < catalog.change {
            let changed = self.store.sizes_changed_since(sizes.change).await?;
            Arc::make_mut(&mut sizes.bytes).extend(changed);
            sizes.change = catalog.change;
        }
        let bytes = sizes.bytes.clone();
        drop(sizes);
        let survey = self.health.survey_without_waiting().await?;
        let handoffs = self.store.handoffs_by_skill().await?;
        Ok(Facts {
            health: survey.health_by_skill(&catalog),
            is_checking: survey.progress.is_some() || native.progress.is_some(),
            native: native.clone(),
            catalog,
            handoffs,
            bytes,
        })
    }
}

impl Facts {
    /// In order of id.
    fn matching(&self, query: &TableQuery, agents: &[AgentSkills]) -> Result<Vec<&SkillRecord>> {
        check_length(&query.words)?;
        let words: Vec<String> = query.words.split_whitespace().map(str::to_lowercase).collect();
        let has_words = |skill: &SkillRecord| {
            let text = [skill.summary.id.as_str(), &skill.summary.description, &skill.source].join(" ").to_lowercase();
            words.iter().all(|word| text.contains(word))
        };
        let is_installed = |skill: &SkillRecord, agent| {
            agents.iter().any(|it| it.agent == agent && it.availability(skill.key) == Some(Availability::Installed))
        };
        let matches = |skill: &&SkillRecord| {
            let summary = &skill.summary;
            let passes_filter = match query.only {
                Some(TableFilter::Problems) => self.health(skill).is_problem(),
                Some(TableFilter::Unused) => self.uses(skill) == 0,
                Some(TableFilter::Archived) | None => true,
            };
            !summary.is_workflow
                && (summary.state == SkillState::Archived) == (query.only == Some(TableFilter::Archived))
                && query.scope.admits(summary.scope)
                && query.category.as_ref().is_none_or(|category| *category == summary.category)
                && passes_filter
                && query.installed_in.is_none_or(|agent| is_installed(skill, agent))
                && (words.is_empty() || has_words(skill))
        };
        Ok(self.catalog.all().map(|skill| &**skill).filter(matches).collect())
    }

    /// Skills that are equal in the column stay in order of id, whichever way it is sorted.
    fn sort(&self, skills: &mut [&SkillRecord], query: &TableQuery) {
        if query.is_descending {
            skills.reverse();
        }
        match query.sort {
            TableColumn::Name => return,
            TableColumn::Place => skills.sort_by_cached_key(|skill| self.place(skill)),
            TableColumn::Use => skills.sort_by_cached_key(|skill| self.uses(skill)),
            TableColumn::Size => skills.sort_by_cached_key(|skill| self.bytes(skill)),
            TableColumn::Source => skills.sort_by(|a, b| a.source.cmp(&b.source)),
            TableColumn::Health => skills.sort_by_cached_key(|skill| self.health(skill)),
        }
        if query.is_descending {
            skills.reverse();
        }
    }

    fn row(&self, skill: &SkillRecord, agents: &[AgentSkills]) -> SkillRow {
        SkillRow {
            id: skill.summary.id.clone(),
            summary: shorten(first_sentence(&skill.summary.description), SUMMARY_CHARS),
            category: skill.summary.category.clone(),
            place: self.place(skill),
            scope: skill.summary.scope,
            uses: self.uses(skill),
            bytes: self.bytes(skill),
            source: if skill.is_example() { "Examples".to_owned() } else { skill.source.clone() },
            health: self.health(skill),
            agents: agents.iter().map(|agent| agent.availability(skill.key)).collect(),
        }
    }

    fn place(&self, skill: &SkillRecord) -> String {
        let category = self.catalog.subject_name(&skill.summary.category);
        match skill.summary.category.as_str() {
            taxonomy::UNFILED => category,
            _ => format!("{category} / {}", self.catalog.subject_name(&skill.summary.placement().branch_id())),
        }
    }

    fn uses(&self, skill: &SkillRecord) -> usize {
        self.handoffs.get(&skill.key).copied().unwrap_or(0) + self.native.count(skill.key)
    }

    fn bytes(&self, skill: &SkillRecord) -> u64 {
        self.bytes.get(&skill.key).copied().unwrap_or(0)
    }

    fn health(&self, skill: &SkillRecord) -> SkillHealth {
        match skill.summary.state {
            SkillState::Held => SkillHealth::Held,
            _ => self.health.get(&skill.key).copied().unwrap_or(SkillHealth::Unchecked),
        }
    }
}
