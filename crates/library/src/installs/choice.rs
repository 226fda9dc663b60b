//! What a request to sync makes of the lock file.

use std::collections::BTreeSet;

use skilltree_agents::{Ledger, Lock, Locked, Place};
use skilltree_model::{
    Agent, Error, Name, NeededSkill, Result, RevisionId, ScopeFilter, SkillId, SkillRef, SkillState, SyncRequest,
};

use super::Installs;
use super::teams::locked_at;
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

        let mut moved = if request.update { self.update(&visibility, &mut lock).await? } else { Vec::new() };
        let mut chosen = Vec::new();
        if let Some(profile) = &request.profile {
            chosen = self.granted_by(&visibility, profile).await?;
            let granted: BTreeSet<&SkillId> = chosen.iter().map(|(id, _)| id).collect();
            lock.skills.retain(|id, locked| locked.profile.as_ref() != Some(profile) || granted.contains(id));
        }
        if let Some(team) = &self.teams.chosen {
            self.ask(team, request.skills.clone()).await;
        }
        for wanted in &request.skills {
            chosen.push((wanted.id.clone(), self.find_wanted(&visibility, wanted).await?));
        }
        if request.profile.is_none() && request.skills.is_empty() && request.remove.is_empty() {
            lock.skills.values_mut().for_each(|locked| locked.agents.extend(&named));
        }
        for (id, new) in chosen {
            moved.push(id.clone());
            let agents = if named.is_empty() { usual.clone() } else { BTreeSet::new() };
            let locked = lock.skills.entry(id).or_insert(Locked { agents, ..new.clone() });
            // Whoever runs the server that an entry names has no key for it, and chooses from their own library.
            if new.server.is_some() || self.team_named_by(locked).is_some() {
                locked.server = new.server;
            }
            (locked.revision, locked.pinned) = (new.revision, new.pinned && place.project.is_none());
            locked.agents.extend(&named);
            // A skill that was once chosen by name stays when a profile drops it.
            locked.profile = new.profile.filter(|_| locked.profile.is_some());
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

    /// Moves each locked skill to its current revision, and returns those that moved.
    async fn update(&self, visibility: &Visibility, lock: &mut Lock) -> Result<Vec<SkillId>> {
        let pinned: BTreeSet<SkillId> = self.locked_pins(lock).await?.into_iter().map(|pin| pin.skill).collect();
        self.ask_ahead(&lock.skills.iter().collect::<Vec<_>>(), false).await;
        let mut moved = Vec::new();
        for (id, locked) in lock.skills.iter_mut().filter(|(id, _)| !pinned.contains(*id)) {
            // One that nobody can supply stays as it is, and is reported. A workflow may have become an invalid
            // draft, or need other skills, so it moves only when it is generated again.
            let current = match self.team_for(id, locked).await? {
                Some(team) => {
                    self.team_skill(&team, &id.clone().into()).await.ok().map(|it| it.installable.skill.clone())
                }
                None => self.holder(visibility, id, &locked.revision).await?.map(|skill| skill.summary),
            };
            if let Some(skill) = current.filter(|skill| !skill.is_workflow) {
                moved.extend((locked.revision != skill.revision).then(|| id.clone()));
                (locked.revision, locked.pinned) = (skill.revision, false);
            }
        }
        Ok(moved)
    }

    /// The entries for a profile's skills as they are now, without their agents.
    async fn granted_by(&self, visibility: &Visibility, profile: &Name) -> Result<Vec<(SkillId, Locked)>> {
        let entry = |revision| Locked { profile: Some(profile.clone()), ..Locked::new(revision, BTreeSet::new()) };
        let Some(team) = &self.teams.chosen else {
            let agent = self.store.visibility_under(visibility, profile).await?;
            let view = self.catalog.current().await?.view(&agent, ScopeFilter::All, Purpose::Browsing);
            let skills = view.skills().iter().map(|skill| &skill.summary).filter(|skill| !skill.is_workflow);
            return Ok(skills.map(|skill| (skill.id.clone(), entry(skill.revision.clone()))).collect());
        };
        let (own, ids) = team.grant().await?;
        if own.as_ref() != Some(profile) {
            let hint = own.map_or("choose skills with `--skill`".to_owned(), |own| format!("give `--profile {own}`"));
            return Err(Error::invalid(format!("your key does not have the profile `{profile}`"), hint));
        }
        self.ask(team, ids.iter().cloned().map(SkillRef::from).collect()).await;
        let mut entries = Vec::new();
        for id in ids {
            let revision = self.team_skill(team, &id.clone().into()).await?.installable.revision.clone();
            entries.push((id, Locked { server: Some(team.address().to_owned()), ..entry(revision) }));
        }
        Ok(entries)
    }

    /// The entry for a skill that is asked for by name, without its agents.
    ///
    /// It is looked for on the server that `--server` names, then in this library, and then on the other servers.
    pub(super) async fn find_wanted(&self, visibility: &Visibility, wanted: &SkillRef) -> Result<Locked> {
        let own = self.store.skill(&wanted.id).await?;
        let is_own = own.is_some_and(|skill| !skill.is_example() || skill.summary.state == SkillState::Active);
        for team in if is_own { self.teams.chosen.as_slice() } else { self.teams() } {
            let revision = match self.team_skill(team, wanted).await {
                Err(Error::NotFound { .. }) if wanted.revision.is_none() || !is_own => continue,
                found => found?.installable.revision.clone(),
            };
            let (server, pinned) = (Some(team.address().to_owned()), wanted.revision.is_some());
            return Ok(Locked { server, pinned, ..Locked::new(revision, BTreeSet::new()) });
        }
        let skill = self.installable(visibility, &wanted.id).await?;
        if skill.summary.is_workflow {
            let hint = format!("`skilltree workflow generate {}` installs it with its skills", wanted.id);
            return Err(Error::invalid(format!("`{}` is a workflow", wanted.id), hint));
        }
        let (revision, _) = self.store.resolve_revision(visibility, &skill, wanted.revision.as_deref()).await?;
        Ok(Locked::new(revision, BTreeSet::new()))
    }

    async fn needed_by(&self, visibility: &Visibility, id: &SkillId, locked: &Locked) -> Result<Vec<NeededSkill>> {
        if let Some(team) = self.team_for(id, locked).await? {
            return Ok(self
                .team_skill(&team, &locked_at(id, locked))
                .await
                .map(|it| it.needed.clone())
                .unwrap_or_default());
        }
        match self.holder(visibility, id, &locked.revision).await? {
            Some(skill) => self.loading.needed_skills(visibility, &skill, &locked.revision).await,
            None => Ok(Vec::new()),
        }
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
            let Some(bringer) = lock.skills.get(&id).cloned() else { continue };
            for needed in self.needed_by(visibility, &id, &bringer).await? {
                // A folder of that name which is the user's own, or another skill's, already answers the reference.
                let is_free = |agent: &&Agent| {
                    let folder = place.skills_folder(**agent).map(|root| root.join(needed.name.as_str()));
                    let holder = |path: &_| ledger.copies.get(path).and_then(|copy| copy.skill.as_ref());
                    folder.is_ok_and(|path| !path.exists() || holder(&path) == Some(&needed.id))
                };
                let (id, revision) = (needed.id.clone(), needed.revision.clone());
                if id != needed.name && lock.skills.contains_key(&needed.name) {
                    continue;
                }
                let new = Locked { server: bringer.server.clone(), ..Locked::new(revision, BTreeSet::new()) };
                let locked = lock.skills.entry(id.clone()).or_insert(new);
                let known = locked.agents.len();
                locked.agents.extend(bringer.agents.iter().filter(is_free));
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
        let named = self.catalog.look_for(visibility, id, revision).await?;
        if let Some(skill) = named.filter(|it| it.summary.revision == *revision) {
            return Ok(Some(skill));
        }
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
