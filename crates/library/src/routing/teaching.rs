//! Routing notes and example tasks, which tell overlapping skills apart without touching their files.

use skilltree_model::{
    Error, EventDetail, ExampleTask, Result, RouteRequest, RoutingNotes, SkillId, SkillState, Teaching, shorten,
};

use crate::activity::change;
use crate::catalog::Catalog;
use crate::meaning::task_vector;
use crate::store::{StoredExample, Touch, now};
use crate::{Caller, Library};

const NOTES_CHARS: usize = 2_000;

impl Library {
    /// The notes and example tasks of one skill, or of all.
    pub async fn teaching(&self, caller: &Caller, skill: Option<&SkillId>) -> Result<Teaching> {
        caller.require_owner("read the routing notes and example tasks")?;
        let catalog = self.catalog().await?;
        let skills = match skill {
            Some(id) => vec![catalog.find(caller, id)?],
            None => catalog.all().map(|skill| &**skill).collect(),
        };
        let noted = skills.into_iter().filter(|skill| !skill.routing_notes.is_empty());
        let notes =
            noted.map(|it| RoutingNotes { skill_id: it.summary.id.clone(), text: it.routing_notes.clone() }).collect();
        let examples =
            self.store().example_tasks().await?.into_iter().filter_map(|example| describe(example, &catalog));
        Ok(Teaching { notes, example_tasks: examples.filter(|it| skill.is_none_or(|id| *id == it.skill_id)).collect() })
    }

    /// Replaces a skill's routing notes, which count like its description. Blank ones remove them.
    pub async fn set_routing_notes(&self, caller: &Caller, id: &SkillId, notes: &str) -> Result<RoutingNotes> {
        caller.require_owner("write routing notes")?;
        let text = storable(notes.trim());
        if text.chars().nth(NOTES_CHARS).is_some() {
            return Err(Error::too_large("the routing notes", "2,000 characters"));
        }
        let mut write = self.store().write().await?;
        let mut skill = self.latest_catalog().await?.find(caller, id)?.clone();
        write.record(caller, Some(skill.key), change("Changed the routing notes of", "")).await?;
        skill.routing_notes.clone_from(&text);
        write.put_skills(&[(skill, Touch::Text)]).await?;
        write.commit().await?;
        Ok(RoutingNotes { skill_id: id.clone(), text })
    }

    /// From now on this task, and tasks like it, go to this skill. It replaces an earlier example of the same task.
    pub async fn add_example_task(&self, caller: &Caller, id: &SkillId, task: &str) -> Result<ExampleTask> {
        caller.require_owner("add an example task")?;
        let task = storable(super::checked_task(task)?);
        let vector = match self.0.meaning.model.at_hand().await {
            Ok(model) => Some(task_vector(task.clone(), model).await),
            Err(_) => None,
        };
        let mut write = self.store().write().await?;
        let catalog = self.latest_catalog().await?;
        let skill = catalog.find(caller, id)?;
        if skill.summary.state != SkillState::Active || !skill.model_may_invoke {
            let cause = format!("`{id}` is never routed to, since it is not active or has `disable-model-invocation`");
            return Err(Error::invalid(cause, "change that first, or choose another skill"));
        }
        let example =
            StoredExample { id: crate::access::random_hex::<4>()?, skill: skill.key, task, vector, created_at: now() };
        write.put_example_task(&example).await?;
        write.record(caller, Some(skill.key), change("Added an example task to", "")).await?;
        write.commit().await?;
        Ok(ExampleTask { id: example.id, skill_id: id.clone(), task: example.task, created_at: example.created_at })
    }

    /// "Wrong?": records a route's task as an example of the right skill. Also returns what had been asked.
    pub async fn correct_route(
        &self,
        caller: &Caller,
        route: &str,
        right: &SkillId,
    ) -> Result<(ExampleTask, RouteRequest)> {
        caller.require_owner("correct a route")?;
        let EventDetail::Route { query, scope, .. } = self.event(caller, route).await?.detail else {
            return Err(Error::not_found(format!("route {route}"), "take a route's id from the activity"));
        };
        Ok((self.add_example_task(caller, right, &query).await?, RouteRequest { query, scope }))
    }

    pub async fn remove_example_task(&self, caller: &Caller, id: &str) -> Result<()> {
        caller.require_owner("remove an example task")?;
        let mut write = self.store().write().await?;
        let skill = write.remove_example_task(&storable(id)).await?.ok_or_else(|| {
            Error::not_found(format!("example task {}", shorten(id, 40)), "`skilltree teach list` shows the ids")
        })?;
        write.record(caller, Some(skill), change("Removed an example task from", "")).await?;
        Ok(write.commit().await?)
    }
}

fn describe(example: StoredExample, catalog: &Catalog) -> Option<ExampleTask> {
    let skill_id = catalog.by_key(example.skill)?.summary.id.clone();
    Some(ExampleTask { id: example.id, skill_id, task: example.task, created_at: example.created_at })
}

/// PostgreSQL's text cannot hold NUL, and forms send line breaks as CR LF.
pub(crate) fn storable(text: &str) -> String {
    text.replace('\0', " ").replace("\r\n", "\n")
}
