//! Routing notes and example tasks, which tell overlapping skills apart without touching their files.

use std::sync::Arc;

use skilltree_model::{
    Error, EventDetail, ExampleTask, Fingerprint, Lesson, Result, RouteRequest, RoutingNotes, ScopeFilter, SkillId,
    SkillState, Teaching, count_of, shorten,
};

use super::jev::JevSlot;
use super::local::LocalRouter;
use crate::activity::Activity;
use crate::core::store::{ChangeKind, EventFilter, SkillRecord, Store, StoredEvent, StoredExample, change, now};
use crate::core::{Catalog, Core, HostFiles, LiveCatalog, Permit, Visibility};
use crate::meaning::{Meaning, task_vector};
use crate::secrets::random_hex;
use crate::text::{checked_task, storable};

const NOTES_CHARS: usize = 2_000;

/// Teaches the router, explains its routes and scores it.
#[derive(Clone)]
pub struct Tuning {
    pub(super) owner: Permit,
    /// In the demo, the refusal.
    pub(super) host: Result<HostFiles>,
    pub(super) store: Arc<Store>,
    pub(super) catalog: LiveCatalog,
    pub(super) meaning: Arc<Meaning>,
    pub(super) router: LocalRouter,
    pub(super) jev: Arc<JevSlot>,
    pub(super) activity: Activity,
}

impl Tuning {
    pub(crate) fn new(
        core: &Core,
        owner: &Permit,
        meaning: Arc<Meaning>,
        router: LocalRouter,
        jev: Arc<JevSlot>,
        activity: Activity,
    ) -> Self {
        Self {
            owner: owner.clone(),
            host: HostFiles::of(&core.config),
            store: core.store.clone(),
            catalog: core.catalog.clone(),
            meaning,
            router,
            jev,
            activity,
        }
    }

    /// The notes, example tasks and lessons of one skill, or of all.
    pub async fn teaching(&self, skill: Option<&SkillId>) -> Result<Teaching> {
        let catalog = self.catalog.current().await?;
        let skills = match skill {
            Some(id) => vec![catalog.find(&Visibility::All, id)?],
            None => catalog.all().map(|skill| &**skill).collect(),
        };
        let noted = skills.into_iter().filter(|skill| !skill.routing_notes.is_empty());
        let notes =
            noted.map(|it| RoutingNotes { skill_id: it.summary.id.clone(), text: it.routing_notes.clone() }).collect();
        let examples = self.store.example_tasks().await?.into_iter().filter_map(|example| describe(example, &catalog));
        let is_asked_for = |id: &SkillId| skill.is_none_or(|skill| skill == id);
        let lessons = self.store.lessons().await?.into_iter().filter_map(|(lesson, agent, at)| {
            let skill_id = catalog.by_key(lesson.skill)?.summary.id.clone();
            is_asked_for(&skill_id).then(|| Lesson {
                id: lesson.route.to_string(),
                skill_id,
                task: lesson.task,
                agent,
                at,
            })
        });
        let example_tasks = examples.filter(|it| is_asked_for(&it.skill_id)).collect();
        Ok(Teaching { notes, example_tasks, lessons: lessons.collect() })
    }

    /// Replaces a skill's routing notes, which count like its description. Blank ones remove them.
    pub async fn set_routing_notes(&self, id: &SkillId, notes: &str) -> Result<RoutingNotes> {
        self.replace_routing_notes(id, notes, None).await
    }

    /// The same, unless the notes are no longer as they were `seen`.
    pub async fn replace_routing_notes(
        &self,
        id: &SkillId,
        notes: &str,
        seen: Option<Fingerprint>,
    ) -> Result<RoutingNotes> {
        let text = storable(notes.trim());
        if text.chars().nth(NOTES_CHARS).is_some() {
            return Err(Error::too_large("the routing notes", "2,000 characters"));
        }
        let write = self.store.write(&self.owner).await?;
        let mut skill = self.catalog.current().await?.find(&Visibility::All, id)?.clone();
        seen.map_or(Ok(()), |seen| seen.check(&skill.routing_notes))?;
        write.record(Some(skill.key), change("Changed the routing notes of", "")).await?;
        skill.routing_notes.clone_from(&text);
        write.put_skills(&[(skill, ChangeKind::Text)]).await?;
        write.commit().await?;
        Ok(RoutingNotes { skill_id: id.clone(), text })
    }

    /// From now on this task, and tasks like it, go to this skill. It replaces an earlier example of the same task.
    pub async fn add_example_task(&self, id: &SkillId, task: &str) -> Result<ExampleTask> {
        let task = storable(checked_task(task)?);
        let vector = match self.meaning.model.if_downloaded().await {
            Ok(model) => Some(task_vector(task.clone(), model).await),
            Err(_) => None,
        };
        let write = self.store.write(&self.owner).await?;
        let catalog = self.catalog.current().await?;
        let skill = catalog.find(&Visibility::All, id)?;
        if skill.summary.state != SkillState::Active || !skill.model_may_invoke {
            let cause = format!("`{id}` is never routed to, since it is not active or has `disable-model-invocation`");
            return Err(Error::invalid(cause, "change that first, or choose another skill"));
        }
        let example = StoredExample { id: random_hex::<4>()?, skill: skill.key, task, vector, created_at: now() };
        write.put_example_task(&example).await?;
        write.record(Some(skill.key), change("Added an example task to", "")).await?;
        write.commit().await?;
        Ok(ExampleTask { id: example.id, skill_id: id.clone(), task: example.task, created_at: example.created_at })
    }

    /// "Wrong?": records a route's task as an example of the right skill. Also returns what had been asked.
    pub async fn correct_route(&self, route: &str, right: &SkillId) -> Result<(ExampleTask, RouteRequest)> {
        let request = self.request_to_correct(route, right).await?;
        Ok((self.add_example_task(right, &request.query).await?, request))
    }

    /// What a route had been asked, if the right skill is one that it could reach.
    pub async fn request_to_correct(&self, route: &str, right: &SkillId) -> Result<RouteRequest> {
        let id = self.activity.event(&self.owner, route).await?.id.parse().ok();
        let event = self.store.events(&EventFilter { id, ..EventFilter::default() }, 1).await?.pop();
        let Some(StoredEvent { audience, detail: EventDetail::Route { query, scope, .. }, .. }) = event else {
            return Err(Error::not_found(format!("route {route}"), "take a route's id from the activity"));
        };
        let catalog = self.catalog.current().await?;
        check_reach(catalog.find(&Visibility::All, right)?, scope, &self.store.visibility_of(&audience).await?)?;
        Ok(RouteRequest { query, scope })
    }

    /// Forgets one lesson from agents' use, or all of them, and says how many.
    pub async fn forget_lessons(&self, id: Option<&str>) -> Result<usize> {
        let unknown =
            |id| Error::not_found(format!("lesson {}", shorten(id, 40)), "`skilltree teach list` shows the ids");
        let route = id.map(|id| id.parse().map_err(|_| unknown(id))).transpose()?;
        let write = self.store.write(&self.owner).await?;
        let count = write.remove_lessons(route).await?;
        if count == 0 {
            return id.map_or(Ok(0), |id| Err(unknown(id)));
        }
        write.record(None, change("Made the router forget", count_of(count, "lesson"))).await?;
        write.commit().await?;
        Ok(count)
    }

    pub async fn remove_example_task(&self, id: &str) -> Result<()> {
        let write = self.store.write(&self.owner).await?;
        let skill = write.remove_example_task(&storable(id)).await?.ok_or_else(|| {
            Error::not_found(format!("example task {}", shorten(id, 40)), "`skilltree teach list` shows the ids")
        })?;
        write.record(Some(skill), change("Removed an example task from", "")).await?;
        Ok(write.commit().await?)
    }
}

/// An example task gives no way round a scope, a project or a profile, so the task would keep going wrong.
fn check_reach(skill: &SkillRecord, scope: ScopeFilter, asker: &Visibility) -> Result<()> {
    let (id, summary) = (&skill.summary.id, &skill.summary);
    let (cause, hint) = match &summary.project {
        _ if !scope.admits(summary.scope) => {
            (format!("this route asked for {scope} skills, and `{id}` is not one"), "change its scope")
        }
        _ if asker.allows(skill) || summary.state != SkillState::Active => return Ok(()),
        Some(project) if !asker.is_in_project(project) => (
            format!("`{id}` belongs to the project `{project}`, and this route came from outside it"),
            "import it for every project",
        ),
        _ => (format!("the profile of the agent that asked does not grant `{id}`"), "add it to that profile"),
    };
    Err(Error::invalid(cause, format!("{hint} first, or choose another skill")))
}

fn describe(example: StoredExample, catalog: &Catalog) -> Option<ExampleTask> {
    let skill_id = catalog.by_key(example.skill)?.summary.id.clone();
    Some(ExampleTask { id: example.id, skill_id, task: example.task, created_at: example.created_at })
}
