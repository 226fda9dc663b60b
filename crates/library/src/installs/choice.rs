//! What a request to sync makes of the lock file.

use std::collections::BTreeSet;

use skilltree_agents::{Ledger, Lock, Locked, Place};
use skilltree_model::{Agent, Error, Result, RevisionId, ScopeFilter, SkillId, SkillState, SyncRequest};

use super::Installs;
use crate::core::store::SkillRecord;
use crate::core::{Purpose, Visibility};

impl Installs {
    pub(super) async fn choose(&self, place: &Place, request: &SyncRequest, mut lock: Lock) -> Result<Lock> {
        let visibility = visibility_in(place)?;
        for &agent in &request.agents {
            place.skills_folder(agent)?;
        }
        let named: BTreeSet<Agent> = request.agents.iter().copied().collect();
        let mut usual: BTreeSet<Agent> = lock.skills.values().flat_map(|locked| locked.agents.clone()).collect();
        if usual.is_empty() {
            usual.extend(place.usual_agents());
        }

        let mut moved = Vec::new();
        if request.update {
            let pinned: BTreeSet<SkillId> = self.locked_pins(&lock).await?.into_iter().map(|pin| pin.skill).collect();
            for (id, locked) in lock.skills.iter_mut().filter(|(id, _)| !pinned.contains(*id)) {
                // One that the library cannot supply stays as it is, and is reported. A workflow may have become an
                // invalid draft, or need other skills, so it moves only when it is generated again.
                let holder = self.holder(&visibility, id, &locked.revision).await?;
                if let Some(skill) = holder.filter(|skill| !skill.summary.is_workflow) {
                    moved.extend((locked.revision != skill.summary.revision).then(|| id.clone()));
                    locked.revision = skill.summary.revision;
                }
            }
        }
        let mut chosen = Vec::new();
        if let Some(profile) = &request.profile {
            let agent = self.store.visibility_under(&visibility, profile).await?;
            let view = self.catalog.current().await?.view(&agent, ScopeFilter::All, Purpose::Browsing);
            let granted: BTreeSet<&SkillId> = view.skills.iter().map(|skill| &skill.summary.id).collect();
            lock.skills.retain(|id, locked| locked.profile.as_ref() != Some(profile) || granted.contains(id));
            let skills = view.skills.iter().map(|skill| &skill.summary).filter(|skill| !skill.is_workflow);
            chosen.extend(skills.map(|skill| (skill.id.clone(), skill.revision.clone(), Some(profile.clone()))));
        }
        for wanted in &request.skills {
            let skill = self.installable(&visibility, &wanted.id).await?;
            if skill.summary.is_workflow {
                let hint = format!("`skilltree workflow generate {}` installs it with its skills", wanted.id);
                return Err(Error::invalid(format!("`{}` is a workflow", wanted.id), hint));
            }
            chosen.push((
                wanted.id.clone(),
                self.store.resolve_revision(&visibility, &skill, wanted.revision.as_deref()).await?.0,
                None,
            ));
        }
        if request.profile.is_none() && request.skills.is_empty() && request.remove.is_empty() {
            lock.skills.values_mut().for_each(|locked| locked.agents.extend(&named));
        }
        for (id, revision, profile) in chosen {
            moved.push(id.clone());
            let agents = if named.is_empty() { usual.clone() } else { BTreeSet::new() };
            let new = Locked { profile: profile.clone(), ..Locked::new(revision.clone(), agents) };
            let locked = lock.skills.entry(id).or_insert(new);
            locked.revision = revision;
            locked.agents.extend(&named);
            // A skill that was once chosen by name stays when a profile drops it.
            locked.profile = profile.filter(|_| locked.profile.is_some());
        }
        // A profile brings all that its agents may have, so its skills bring no others.
        moved.retain(|id| lock.skills.get(id).is_some_and(|locked| locked.profile.is_none()));
        self.lock_needed(place, &visibility, &mut lock, moved).await?;
        for id in &request.remove {
            let locked = lock.skills.get_mut(id).ok_or_else(|| {
                let what = format!("skill `{id}` in {}", place.lock_file().display());
                Error::not_found(what, "`skilltree sync --check` lists those that are")
            })?;
            locked.agents.retain(|agent| !named.is_empty() && !named.contains(agent));
        }
        lock.skills.retain(|_, locked| !locked.agents.is_empty());
        Ok(lock)
    }

    /// Also locks the skills that these refer to, and those that they in turn refer to. Returns all of those.
    pub(super) async fn lock_needed(
        &self,
        place: &Place,
        visibility: &Visibility,
        lock: &mut Lock,
        mut waiting: Vec<SkillId>,
    ) -> Result<BTreeSet<SkillId>> {
        let (mut brought, ledger) = (BTreeSet::new(), Ledger::read(&place.machine)?);
        while let Some(id) = waiting.pop() {
            let Some(Locked { revision, agents, .. }) = lock.skills.get(&id).cloned() else { continue };
            let Some(skill) = self.holder(visibility, &id, &revision).await? else { continue };
            for needed in self.loading.needed_by(visibility, &skill, &revision).await? {
                // A folder of that name which is the user's own, or another skill's, already answers the reference.
                let is_free = |agent: &&Agent| {
                    let folder = place.skills_folder(**agent).map(|root| root.join(needed.name.as_str()));
                    let holder = |path: &_| ledger.copies.get(path).and_then(|copy| copy.skill.as_ref());
                    folder.is_ok_and(|path| !path.exists() || holder(&path) == Some(&needed.summary.id))
                };
                let (id, revision) = (needed.summary.id.clone(), needed.summary.revision.clone());
                if id != needed.name && lock.skills.contains_key(&needed.name) {
                    continue;
                }
                let locked = lock.skills.entry(id.clone()).or_insert(Locked::new(revision, BTreeSet::new()));
                let known = locked.agents.len();
                locked.agents.extend(agents.iter().filter(is_free));
                waiting.extend((locked.agents.len() > known).then(|| id.clone()));
                brought.insert(id);
            }
        }
        lock.skills.retain(|_, locked| !locked.agents.is_empty());
        Ok(brought)
    }

    /// The skill that has had a locked revision. Another library may know it by another id.
    pub(super) async fn holder(
        &self,
        visibility: &Visibility,
        id: &SkillId,
        revision: &RevisionId,
    ) -> Result<Option<SkillRecord>> {
        let mut ids = self.store.skills_with_revision(revision).await?;
        ids.sort_by_key(|other| other != id);
        for id in &ids {
            if let Some(skill) = self.store.look_for(visibility, id).await? {
                return Ok(Some(skill));
            }
        }
        Ok(None)
    }

    /// The skill, or why agents do not get it in this place.
    pub(super) async fn installable(&self, visibility: &Visibility, id: &SkillId) -> Result<SkillRecord> {
        let skill = self.store.find(&Visibility::All, id).await?;
        match (skill.summary.state, &skill.summary.project) {
            _ if visibility.allows(&skill) => Ok(skill),
            (SkillState::Active, Some(project)) => Err(Error::invalid(
                format!("`{id}` belongs to the project {project}"),
                "sync it there, with `--project`",
            )),
            (state, _) => Err(Error::invalid(format!("`{id}` is {state}"), "only active skills are installed")),
        }
    }
}

/// That of an agent which reads the place's folders. It gets no skill that MCP would keep from it.
pub(super) fn visibility_in(place: &Place) -> Result<Visibility> {
    let Some(project) = &place.project else { return Ok(Visibility::GLOBAL) };
    Ok(Visibility::in_folder(project.canonicalize().map_err(|cause| Error::file(project, cause))?))
}
