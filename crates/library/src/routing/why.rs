//! "Why not this skill?"

use skilltree_bundle::split_frontmatter;
use skilltree_model::health::{Explanation, Standing, WhyRequest};
use skilltree_model::{JevReport, Result, Route, RouteStatus, SkillState, percent};
use skilltree_router::{Ranking, Task, round};

use super::local::RoutingTask;
use super::tuning::Tuning;
use crate::core::Visibility;
use crate::core::store::{SkillKey, SkillRecord};
use crate::threads::blocking;

impl Tuning {
    /// Routes a task locally, without recording it, and says how one skill and the leader fared.
    pub async fn why(&self, request: &WhyRequest) -> Result<Explanation> {
        let asked = match &request.skill {
            Some(id) => Some(self.store.find(&Visibility::All, id).await?),
            None => None,
        };
        let mut asker = match &request.project {
            Some(folder) => self.host.clone()?.visibility_in(folder),
            None => Visibility::All,
        };
        if let Some(profile) = &request.profile {
            asker = self.store.visibility_under(&asker, profile).await?;
        }
        let routing_task = RoutingTask::new(&self.router, &asker, &request.task, request.scope).await?;
        let pool = routing_task.view.len();
        let ranking = routing_task.rank(pool.max(1)).await?;
        let jev = JevReport::skipped("only the local router is explained");
        let route = Route { jev, ..routing_task.local_route(&ranking) };

        let leader = ranking.skills.first().and_then(|(key, _)| routing_task.skill(*key));
        let leader = leader.filter(|leader| asked.as_ref().is_none_or(|asked| asked.key != leader.key));
        let mut standings = [None, None];
        for (standing, skill) in standings.iter_mut().zip([asked.as_ref(), leader]) {
            if let Some(skill) = skill {
                *standing = Some(self.standing(skill, request, &asker, &ranking, &route).await?);
            }
        }
        let [skill, leader] = standings;
        Ok(Explanation { route, pool, skill, leader })
    }

    async fn standing(
        &self,
        skill: &SkillRecord,
        request: &WhyRequest,
        asker: &Visibility,
        ranking: &Ranking,
        route: &Route,
    ) -> Result<Standing> {
        let summary = &skill.summary;
        let instructions = self.store.revision(&summary.revision).await?.instructions;
        let hints = self.store.texts(&[skill.key]).await?.pop().map_or(skill.routing_notes.clone(), |text| text.hints);
        let (task, claim) = (request.task.clone(), format!("{} {} {hints}", summary.title, summary.description));
        let words =
            blocking(move || Task::new(&task, None).words_in(&[&claim, split_frontmatter(&instructions).1])).await;
        let words_in =
            |place| words.iter().filter(|(_, found)| *found == place).map(|(word, _)| word.clone()).collect();

        let place = ranking.skills.iter().position(|(key, _)| *key == skill.key.0 as u64);
        let mut standing = Standing {
            id: summary.id.clone(),
            description: summary.description.clone(),
            rank: place.map(|place| place + 1),
            probability: place.map_or(0.0, |place| round(ranking.skills[place].1)),
            words_in_description: words_in(Some(0)),
            words_in_instructions: words_in(Some(1)),
            words_missing: words_in(None),
            reasons: exclusions(skill, request, asker),
        };
        let chosen_copy = ranking.copies.iter().find(|(copy, _)| place.is_none() && *copy == skill.key.0 as u64);
        if let Some((_, chosen)) = chosen_copy {
            let catalog = self.catalog.current().await?;
            standing.reasons.extend(catalog.by_key(SkillKey(*chosen as i64)).map(|chosen| {
                format!(
                    "It is a near-copy of {}, which stands for both. A project's copy comes first, then one with \
                     routing notes or an example task, then the newer.",
                    chosen.summary.id
                )
            }));
        }
        if standing.reasons.is_empty() {
            standing.reasons = outcome(&standing, route);
            let limit = summary.project.as_ref().filter(|_| asker.is_all());
            standing.reasons.extend(limit.map(|project| format!("Agents get it only in the project {project}.")));
        }
        Ok(standing)
    }
}

/// Every reason that the skill did not compete at all.
fn exclusions(skill: &SkillRecord, request: &WhyRequest, asker: &Visibility) -> Vec<String> {
    let summary = &skill.summary;
    let is_outside = |project: &&String| !asker.is_in_project(project);
    let is_granted = || {
        let mut anywhere = skill.clone();
        (anywhere.summary.state, anywhere.summary.project) = (SkillState::Active, None);
        asker.allows(&anywhere)
    };
    let reasons = [
        (summary.state == SkillState::Archived).then(|| "It is archived, so it is never routed to.".to_owned()),
        (summary.state == SkillState::Held).then(|| "It is held for your review, so agents do not get it.".to_owned()),
        (!skill.model_may_invoke)
            .then(|| "It has `disable-model-invocation`, so only a person may start it.".to_owned()),
        (!request.scope.admits(summary.scope))
            .then(|| format!("Its scope is {}, and the task was asked in the scope {}.", summary.scope, request.scope)),
        (summary.project.as_ref().filter(|_| !asker.is_all()).filter(is_outside))
            .map(|project| format!("It belongs to the project {project}, and the agent works elsewhere.")),
        (request.profile.as_ref().filter(|_| !is_granted()))
            .map(|profile| format!("The profile {profile} does not grant it.")),
    ];
    reasons.into_iter().flatten().collect()
}

/// How a skill that competed came out.
fn outcome(standing: &Standing, route: &Route) -> Vec<String> {
    let share = percent(standing.probability);
    if route.selected_skill.as_ref() == Some(&standing.id) {
        let by_example = route.followed_example.then(|| "One of its example tasks is like this one.".to_owned());
        return [format!("It is chosen, with {share}.")].into_iter().chain(by_example).collect();
    }
    let mut reasons = vec![match (standing.rank, route.candidates.first()) {
        (Some(1), _) if route.status == RouteStatus::NoMatch => {
            format!(
                "It comes closest, with {share}, but it is likelier that no skill fits ({}).",
                percent(route.none_fits)
            )
        }
        (Some(1), _) => {
            format!("It leads with {share}, but a match needs {}, so the agent is asked.", percent(Route::GATE))
        }
        (Some(_), Some(leader)) => format!("It has {share}, and {} has {}.", leader.id, percent(leader.probability)),
        _ => "Nothing in it speaks for this task.".to_owned(),
    }];
    reasons.extend(
        route
            .ask_in
            .as_ref()
            .map(|it| format!("The skills are in {it} and the task is not, so the agent is asked for it in {it}.")),
    );
    if route.followed_example && standing.rank != Some(1) {
        reasons.push("One of your example tasks lifts the leader.".to_owned());
    }
    if standing.words_in_description.is_empty() {
        reasons.push("Its name, description and routing notes have none of the task's words.".to_owned());
    }
    reasons
}
