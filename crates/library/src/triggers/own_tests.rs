//! The tests that a skill brings with it: the prompts of its `evals.json`, and its trigger sets.

use std::collections::HashSet;

use serde_json::Value;
use skilltree_model::{
    Error, FileInfo, ImportProgress, ImportedTests, ProgressStage, Result, SkillId, SkillState, file_name,
};

use super::{MOST_TESTS_PER_SKILL, Triggers};
use crate::core::Visibility;
use crate::core::store::SkillRecord;
use crate::core::store::health::StoredTest;
use crate::secrets::random_hex;
use crate::text::{checked_task, storable};

/// A trigger set has no fixed name. A JSON file is looked at if its path has one of these.
const PATH_WORDS: [&str; 4] = ["eval", "trigger", "quer", "test"];
const MOST_FILES: usize = 20;
const FILE_BYTES: u64 = 1 << 20;

/// A task, and whether it should go to the skill.
type Test = (String, bool);

impl Triggers {
    /// How many tests [`Self::import_own_tests`] would add to a skill.
    pub async fn count_own_tests_to_import(&self, id: &SkillId) -> Result<usize> {
        let skill = self.store.find(&Visibility::All, id).await?;
        let own = self.own_tests(&skill).await?;
        if own.is_empty() {
            return Ok(0);
        }
        Ok(sort_out(&skill, own, &self.store.trigger_tests().await?).1.added)
    }

    /// Adds the tests in these skills' own files, or in those of all active skills. It leaves out skills that have none.
    pub async fn import_own_tests(
        &self,
        ids: &[SkillId],
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<Vec<ImportedTests>> {
        let catalog = self.catalog.current().await?;
        let skills: Vec<&SkillRecord> = match ids {
            [] => catalog.all().map(|skill| &**skill).filter(|it| it.summary.state == SkillState::Active).collect(),
            ids => ids.iter().map(|id| catalog.find(&Visibility::All, id)).collect::<Result<_>>()?,
        };
        let mut imported = Vec::new();
        for (done, skill) in skills.iter().enumerate() {
            progress(ImportProgress { stage: ProgressStage::Reading, done, total: skills.len() });
            let own = self.own_tests(skill).await?;
            if !own.is_empty() {
                imported.push(self.add_tests(&skill.summary.id, own).await?);
            }
        }
        Ok(imported)
    }

    /// Adds the tests of a trigger set or an `evals.json` that is kept outside the skill.
    pub async fn import_test_file(&self, id: &SkillId, json: &[u8]) -> Result<ImportedTests> {
        let tests = tests_in(json, true);
        if tests.is_empty() {
            let hint = r#"give an `evals.json`, or a list such as [{"query": "plan a trip", "should_trigger": true}]"#;
            return Err(Error::invalid("the file holds no tests", hint));
        }
        self.add_tests(id, tests).await
    }

    async fn own_tests(&self, skill: &SkillRecord) -> Result<Vec<Test>> {
        let mut files = self.store.manifest(&skill.summary.revision).await?;
        let rank = |file: &FileInfo| {
            let path = file.path.as_str().to_lowercase();
            let is_wanted = path.ends_with(".json") && !path.starts_with(".shared/") && file.bytes <= FILE_BYTES;
            PATH_WORDS.iter().position(|word| is_wanted && path.contains(word))
        };
        files.retain(|file| rank(file).is_some());
        files.sort_by_cached_key(rank);
        let mut tests = Vec::new();
        for file in files.iter().take(MOST_FILES) {
            let json = self.store.read_file(file, 0..FILE_BYTES).await?;
            tests.extend(tests_in(&json, file_name(file.path.as_str()) == "evals.json"));
        }
        Ok(tests)
    }

    async fn add_tests(&self, id: &SkillId, tests: Vec<Test>) -> Result<ImportedTests> {
        let write = self.store.write(&self.owner).await?;
        let skill = write.find(&Visibility::All, id).await?;
        let (new, imported) = sort_out(&skill, tests, &write.trigger_tests().await?);
        for (task, should) in new {
            write.put_trigger_test(&StoredTest { id: random_hex::<4>()?, skill: skill.key, task, should }).await?;
        }
        write.commit().await?;
        Ok(imported)
    }
}

/// The tests to add. One that the skill has already stays as the owner left it.
fn sort_out(skill: &SkillRecord, mut tests: Vec<Test>, stored: &[StoredTest]) -> (Vec<Test>, ImportedTests) {
    let known: HashSet<&str> = stored.iter().filter(|it| it.skill == skill.key).map(|it| it.task.as_str()).collect();
    let mut seen = HashSet::new();
    tests.retain(|(task, _)| seen.insert(task.clone()));
    tests.retain(|(task, _)| !known.contains(task.as_str()));
    let new = tests.len();
    tests.truncate(MOST_TESTS_PER_SKILL.saturating_sub(known.len()));
    let (skill_id, added) = (skill.summary.id.clone(), tests.len());
    (tests, ImportedTests { skill_id, added, known: seen.len() - new, left_out: new - added })
}

/// In a plain list, an entry counts only with `should_trigger`, unless the file is known to hold tests.
fn tests_in(json: &[u8], holds_tests: bool) -> Vec<Test> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let document: Value = serde_json::from_slice(json).unwrap_or_default();
    let (entries, holds_tests) = match document["evals"].as_array() {
        Some(evals) => (Some(evals), true),
        None => (document.as_array(), holds_tests),
    };
    let test = |entry: &Value| {
        let task = storable(entry["query"].as_str().or(entry["prompt"].as_str())?);
        Some((checked_task(&task).ok()?.to_owned(), entry["should_trigger"].as_bool().or(holds_tests.then_some(true))?))
    };
    entries.into_iter().flatten().filter_map(test).collect()
}
