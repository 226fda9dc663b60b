//! Compares a task's words with another task's, or with a skill's. Ranking uses none of this.

use foldhash::{HashMap, HashSet};

use crate::words::for_each_word;
use crate::{Task, Vector, Vectors, terms};

/// Dice's coefficient from which two tasks are one task retold, and from which they are about the same thing.
const RESTATED: f32 = 0.8;
const SAME_SUBJECT: f32 = 0.5;

impl Task {
    /// Whether this is the other task, but for a word or so.
    pub fn restates(&self, other: &Self) -> bool {
        self.verbatim == other.verbatim || self.dice(other, self.shared_stems(other)) >= RESTATED
    }

    /// Each word that counts, as typed, with the position of the first of the texts that has it in some form.
    pub fn words_in(&self, texts: &[&str]) -> Vec<(String, Option<usize>)> {
        let texts: Vec<Self> = texts.iter().map(|text| Self::new(text, None)).collect();
        let (mut words, mut seen) = (Vec::new(), HashSet::default());
        for_each_word(&self.text, |word, typed| {
            let stem = terms::stem(word).into_owned();
            if !terms::is_stop_word(word) && seen.insert(stem.clone()) {
                words.push((typed.to_owned(), texts.iter().position(|text| text.stems.binary_search(&stem).is_ok())));
            }
        });
        words
    }
}

impl Vectors {
    /// What a skill's name and description mean, once they are embedded.
    pub fn copy_of_summary(&self, key: u64) -> Option<Vector> {
        self.summary(key).cloned()
    }
}

/// Gathers tasks that are about the same thing, as positions. Each joins the group whose first task is most like it.
pub fn group_tasks(texts: &[String]) -> Vec<Vec<usize>> {
    let tasks: Vec<Task> = texts.iter().map(|text| Task::new(text, None)).collect();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut by_stem: HashMap<&str, Vec<usize>> = HashMap::default();
    for (position, task) in tasks.iter().enumerate() {
        let mut shared = vec![0; groups.len()];
        task.stems.iter().filter_map(|stem| by_stem.get(&**stem)).flatten().for_each(|&group| shared[group] += 1);
        // One shared stem is chance, unless it is all that there is.
        let likeness = |(group, &shared): (usize, &usize)| {
            let likeness = task.dice(&tasks[groups[group][0]], shared);
            (likeness >= if shared > 1 { SAME_SUBJECT } else { 1.0 }).then_some((group, likeness))
        };
        match shared.iter().enumerate().filter_map(likeness).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((group, _)) => groups[group].push(position),
            None => {
                task.stems.iter().for_each(|stem| by_stem.entry(stem).or_default().push(groups.len()));
                groups.push(vec![position]);
            }
        }
    }
    groups
}
