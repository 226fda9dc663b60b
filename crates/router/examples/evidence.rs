//! Prints what `tools/tuning/fit.py` fits the ranking's weights on. That folder's README says how to run both.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use serde_json::json;
use sha2::{Digest, Sha256};
use skilltree_bundle::package::read_header;
use skilltree_bundle::{Header, split_frontmatter, trigger_phrases};
use skilltree_model::LabelledTask;
use skilltree_router::{Document, Model, Pace, Query, Stage, Task, Vectors, WordIndex};

/// Each task is also put to random libraries of these sizes that hold its skill.
const SMALLER_POOLS: [usize; 4] = [1, 6, 24, 150];

struct Skill {
    id: String,
    header: Header,
    notes: String,
    text: String,
}

fn main() -> Result<()> {
    let [model, skills, tasks] = &env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] else {
        bail!("give the model's folder, a folder of skills, and a file of labelled tasks");
    };
    let mut skills = fs::read_dir(skills)?.map(|entry| read_skill(entry?.path())).collect::<Result<Vec<_>>>()?;
    skills.retain(|skill| skill.header.model_may_invoke);
    skills.sort_by(|a, b| a.id.cmp(&b.id));
    let documents: Vec<Document<'_>> = (0..).zip(&skills).map(document).collect();
    let (model, folder, mut index) = (Model::load(model)?, tempfile::tempdir()?, WordIndex::default());
    index.upsert(&documents);
    let mut vectors = Vectors::open(folder.path());
    let contents: Vec<_> = skills.iter().map(|skill| Sha256::digest(&skill.text).into()).zip(documents).collect();
    contents.iter().for_each(|(digest, skill)| vectors.bind(skill.key, *digest));
    for stage in Stage::ALL {
        vectors.append(&model.embed_skills(stage, &contents, Pace::Foreground)?)?;
    }

    let mut random = fastrand::Rng::with_seed(0);
    for line in fs::read_to_string(tasks)?.lines() {
        let LabelledTask { set, query, expected } = serde_json::from_str(line)?;
        let (task, is_right) =
            (Task::new(&query, Some(&model)), |key: u64| expected.contains(&skills[key as usize].id));
        for size in SMALLER_POOLS.into_iter().filter(|size| *size < skills.len()).chain([skills.len()]) {
            let mut pool: Vec<u64> = (0..skills.len() as u64).collect();
            random.shuffle(&mut pool);
            pool.sort_by_key(|key| !is_right(*key));
            pool.truncate(size);
            pool.sort_unstable();
            let admits = |key| pool.binary_search(&key).is_ok();
            let (stems, likely) =
                index.evidence(&Query { vectors: Some(&vectors), ..Query::new(&task, &admits, size) });
            let likely: Vec<_> = likely.into_iter().map(|(key, evidence)| (is_right(key), evidence)).collect();
            let (is_whole, is_read) = (size == skills.len(), task.vector().is_some());
            let row = json!({ "set": set, "expected": expected, "pool": size, "is_whole": is_whole, "stems": stems, "skills": likely });
            // The model cannot read every task, and the others are ranked by other weights.
            if is_read {
                println!("{row}");
            }
        }
    }
    Ok(())
}

fn read_skill(folder: PathBuf) -> Result<Skill> {
    let text = fs::read_to_string(folder.join("SKILL.md")).with_context(|| folder.display().to_string())?;
    let (id, header) = read_header(text.as_bytes(), &folder.file_name().unwrap_or_default().to_string_lossy())?;
    Ok(Skill { id: id.to_string(), notes: format!("{}. {}", trigger_phrases(&text), header.hints), header, text })
}

fn document((key, Skill { header, notes, text, .. }): (u64, &Skill)) -> Document<'_> {
    Document { key, name: &header.title, description: &header.description, notes, body: split_frontmatter(text).1 }
}
