//! The skills and tasks that are measured on, and libraries of any size made from them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::Value;
use skilltree_bundle::{frontmatter_json, split_frontmatter};

const SEED: u64 = 4783;
const TASKS: usize = 120;
const SHORT_TASK_WORDS: usize = 14;
/// One word in so many of a repeated skill is swapped for another.
const SWAP_ONE_IN: usize = 6;

pub struct Corpus {
    skills: Vec<Skill>,
    /// Distinct, so that no server can answer from a cache.
    pub short_tasks: Vec<String>,
    pub long_tasks: Vec<String>,
}

struct Skill {
    name: String,
    description: String,
    body: String,
}

impl Corpus {
    pub fn read(folder: &Path, task_files: &[PathBuf]) -> Result<Self> {
        let entries = fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        let mut skills = Vec::new();
        for entry in entries {
            let folder = entry?.path();
            match Skill::read(&folder) {
                Ok(skill) => skills.push(skill),
                Err(cause) => eprintln!("left out {}: {cause}", folder.display()),
            }
        }
        ensure!(!skills.is_empty(), "{} holds no skill folders", folder.display());
        skills.sort_by(|a, b| a.name.cmp(&b.name));
        Rng::with_seed(SEED).shuffle(&mut skills);

        let mut tasks = Vec::new();
        for file in task_files {
            for line in serde_json::Deserializer::from_str(&fs::read_to_string(file)?).into_iter::<Value>() {
                tasks.push(line?["query"].as_str().context("a task has no `query`")?.to_owned());
            }
        }
        if tasks.is_empty() {
            let opening = |text: &str| text.split(' ').take(SHORT_TASK_WORDS / 2).collect::<Vec<_>>().join(" ");
            tasks.extend(skills.iter().flat_map(|skill| [opening(&skill.description), skill.description.clone()]));
        }
        let mut seen = HashSet::new();
        tasks.retain(|task| seen.insert(task.clone()));
        Rng::with_seed(SEED).shuffle(&mut tasks);
        let (mut short_tasks, mut long_tasks): (Vec<_>, Vec<_>) =
            tasks.into_iter().partition(|task| task.split_whitespace().count() <= SHORT_TASK_WORDS);
        ensure!(short_tasks.len() > 1 && long_tasks.len() > 1, "give several short tasks, and several long ones");
        short_tasks.truncate(TASKS);
        long_tasks.truncate(TASKS);
        Ok(Self { skills, short_tasks, long_tasks })
    }

    /// Writes so many skill folders, with frontmatter that every peer can read, and returns their names.
    pub fn write(&self, library: &Path, size: usize) -> Result<Vec<String>> {
        let words = self.skills.iter().flat_map(|skill| skill.description.split(' '));
        let words: Vec<&str> = words.filter(|word| is_plain_word(word)).collect();
        let mut random = Rng::with_seed(SEED);
        let mut names = Vec::new();
        for (number, skill) in self.skills.iter().cycle().take(size).enumerate() {
            let copy = number / self.skills.len();
            let mut reworded = |text: &str| {
                let swap = |word| match copy > 0 && is_plain_word(word) && random.usize(..SWAP_ONE_IN) == 0 {
                    true => words[random.usize(..words.len())],
                    false => word,
                };
                text.split(' ').map(swap).collect::<Vec<_>>().join(" ")
            };
            let name = if copy == 0 { skill.name.clone() } else { format!("v{copy}-{}", skill.name) };
            write_skill(&library.join(&name), &name, &reworded(&skill.description), &reworded(&skill.body))?;
            names.push(name);
        }
        Ok(names)
    }
}

impl Skill {
    fn read(folder: &Path) -> Result<Self> {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        ensure!(name.len() <= 58, "its name leaves no room for a copy's number");
        let text = fs::read_to_string(folder.join("SKILL.md"))?;
        let fields = frontmatter_json(&text).context("its frontmatter is not valid")?;
        let description = fields.get("description").and_then(Value::as_str).context("it has no description")?;
        Ok(Self { name, description: description.to_owned(), body: split_frontmatter(&text).1.to_owned() })
    }
}

pub fn write_skill(folder: &Path, name: &str, description: &str, body: &str) -> Result<()> {
    fs::create_dir_all(folder)?;
    let text = format!("---\nname: {name}\ndescription: {}\n---\n{body}", Value::from(description));
    Ok(fs::write(folder.join("SKILL.md"), text)?)
}

fn is_plain_word(word: &str) -> bool {
    word.len() > 3 && word.bytes().all(|byte| byte.is_ascii_lowercase())
}
