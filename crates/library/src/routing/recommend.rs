//! Several skills for one task.

use skilltree_model::{
    EventDetail, Provider, RecommendRequest, Recommendations, Recommended, Result, SkillSummary, count_of, grouped,
    shorten,
};
use skilltree_router::jev::JevScores;

use super::jev::shortening_note;
use super::local::RoutingTask;
use super::{DESCRIPTION_CHARS, JEV_SHORTLIST, Routing, request_for};
use crate::core::Caller;

const DEFAULT_SKILLS: usize = 5;
const MOST_SKILLS: usize = 20;

impl Routing {
    /// The skills that would help with a task, rated by Jev or else ranked locally. The result is recorded.
    pub async fn recommend(&self, caller: &Caller, request: &RecommendRequest) -> Result<Recommendations> {
        let routing_task = RoutingTask::new(&self.router, &caller.visibility, &request.task, request.scope).await?;
        let limit = request.limit.unwrap_or(DEFAULT_SKILLS).clamp(1, MOST_SKILLS);
        let scores = match self.jev.client(routing_task.catalog.change).await? {
            Ok(jev) => {
                let offer = routing_task.offer(&routing_task.rank(JEV_SHORTLIST).await?);
                jev.score(offer.ask(caller, &offer.skills())).await.map_err(|reason| reason.to_string())
            }
            Err(reason) => Err(reason),
        };
        let result = match scores {
            Ok(scores) => rated(&routing_task, scores, limit),
            Err(reason) => ranked(&routing_task, reason, limit).await?,
        };
        let skills = result.skills.iter().map(|skill| skill.id.clone()).collect();
        let detail = EventDetail::Recommendation { query: routing_task.text.to_owned(), method: result.method, skills };
        self.store.record(caller, None, detail).await?;
        Ok(result)
    }
}

fn rated(routing_task: &RoutingTask<'_>, scores: JevScores, limit: usize) -> Recommendations {
    let rated = scores.skills.iter().take(limit);
    let skills: Vec<_> =
        rated.filter_map(|it| Some(entry(&routing_task.catalog.by_id(&it.id)?.summary, Some(it.relevance)))).collect();
    let shortlist = if scores.scored < scores.total { ", shortlisted by the local router," } else { "" };
    let rating =
        format!("Jev rated {} of {}{shortlist} from 0 to 4.", grouped(scores.scored), count_of(scores.total, "skill"));
    let sentences: Vec<_> =
        [rating].into_iter().chain(shortening_note(&scores.receipt)).chain([next_step(&skills)]).collect();
    let (considered, total) = (scores.scored, scores.total);
    Recommendations {
        skills,
        method: Provider::Jev,
        fallback_reason: None,
        considered,
        total,
        message: sentences.join(" "),
    }
}

async fn ranked(routing_task: &RoutingTask<'_>, reason: String, limit: usize) -> Result<Recommendations> {
    let chosen = routing_task.recommend(limit).await?;
    let skills: Vec<_> =
        chosen.skills.iter().filter_map(|it| Some(entry(&routing_task.skill(it.key)?.summary, None))).collect();
    let total = routing_task.view.len();
    let how = match chosen.used_meaning {
        true => "words and meaning".to_owned(),
        false => format!("words alone ({})", routing_task.why_words_alone()),
    };
    let request = routing_task.language_to_ask_in().filter(|_| skills.is_empty()).map(request_for);
    let message = format!("Ranked locally by {how}. {}", request.unwrap_or_else(|| next_step(&skills)));
    Ok(Recommendations {
        skills,
        method: Provider::Local,
        fallback_reason: Some(reason),
        considered: total,
        total,
        message,
    })
}

fn entry(skill: &SkillSummary, relevance: Option<f64>) -> Recommended {
    Recommended { id: skill.id.clone(), description: shorten(&skill.description, DESCRIPTION_CHARS), relevance }
}

fn next_step(skills: &[Recommended]) -> String {
    if skills.is_empty() { "No skill fits this task." } else { "Load those that you need with get_skill." }.to_owned()
}
