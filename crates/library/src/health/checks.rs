//! Checking skills for a caller who may not be the owner.

use skilltree_model::{Result, SkillCheck, SkillRef};
use skilltree_router::Pace;

use super::Health;
use crate::core::Caller;

/// Checks the skills that a caller has. Overlaps and trigger tests name other skills, so only [`Health`] gives those.
#[derive(Clone)]
pub struct Checks(Health);

impl Checks {
    pub(crate) fn new(health: Health) -> Self {
        Self(health)
    }

    /// One skill, or all of the caller's.
    pub async fn check_skills(&self, caller: &Caller, wanted: Option<&SkillRef>) -> Result<Vec<SkillCheck>> {
        let Self(health) = self;
        let Some(wanted) = wanted else {
            let view = health.catalog.browsing(&caller.visibility).await?;
            let skills: Vec<_> = view.skills().iter().filter(|skill| !skill.summary.is_workflow).cloned().collect();
            let mut known = Default::default();
            health.inspect_changed(&skills, &mut known, Pace::Foreground, &|_, _| {}).await?;
            return Ok(skills.iter().filter_map(|skill| Some(known.get(&skill.key)?.check.clone())).collect());
        };
        let skill = health.store.find(&caller.visibility, &wanted.id).await?;
        let (revision, _) =
            health.store.resolve_revision(&caller.visibility, &skill, wanted.revision.as_deref()).await?;
        Ok(vec![match revision == skill.summary.revision {
            true => health.kept_check(skill).await?,
            false => health.inspect(&skill, &revision, Pace::Foreground).await?.check,
        }])
    }
}
