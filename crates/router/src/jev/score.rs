//! Rates skills one by one, for a task that may need several.

use futures_util::future::try_join_all;
use skilltree_model::SkillId;

use super::call::JevCall;
use super::wire::{Batch, Question};
use super::{Ask, JevSkill, Receipt, Unavailable, describe};

const MOST_SKILLS: usize = 200;
const MOST_CHARACTERS: usize = 120_000;
const LEAST_RELEVANCE: f64 = 3.0;

#[derive(Clone, Debug, PartialEq)]
pub struct JevScores {
    /// Those rated 3 and up, best first.
    pub skills: Vec<RatedSkill>,
    /// How many skills Jev rated. Fewer than `total` means the local shortlist.
    pub scored: usize,
    pub total: usize,
    pub receipt: Receipt,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RatedSkill {
    pub id: SkillId,
    /// The expected level on a rubric from 0 to 4. Not a probability.
    pub relevance: f64,
}

pub async fn score(call: &JevCall<'_>) -> Result<JevScores, Unavailable> {
    let subjects = subjects(call.ask)?;
    let mut batches: Vec<Batch> = Vec::new();
    for skill in subjects {
        let question = Question::Score { instructions: describe::relevance_question(skill), levels: &describe::RUBRIC };
        let left_over = match batches.last_mut() {
            Some(batch) => batch.add(question, call.budget).err(),
            None => Some(question),
        };
        batches.extend(left_over.map(Batch::of));
    }
    let answers = try_join_all(batches.iter().map(|batch| call.answers(batch))).await?;

    let rated = subjects.iter().zip(answers.iter().flatten());
    let mut skills: Vec<RatedSkill> = rated
        .filter_map(|(skill, answer)| Some(RatedSkill { id: skill.id.clone(), relevance: answer.number()? }))
        .filter(|skill| skill.relevance >= LEAST_RELEVANCE)
        .collect();
    skills.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
    Ok(JevScores { skills, scored: subjects.len(), total: call.ask.skills.len(), receipt: call.receipt() })
}

/// All the skills if they are few enough, or else as many as may be of those that the local router ranked.
fn subjects(ask: Ask<'_>) -> Result<&[JevSkill<'_>], Unavailable> {
    let mut characters = 0;
    let fitting = ask.skills.iter().take(MOST_SKILLS).take_while(|skill| {
        characters += describe::length(skill);
        characters <= MOST_CHARACTERS
    });
    match fitting.count() {
        count if count == ask.skills.len() => Ok(ask.skills),
        _ if ask.ranked == 0 => Err(Unavailable::NoShortlist),
        count => Ok(&ask.skills[..count.min(ask.ranked)]),
    }
}
