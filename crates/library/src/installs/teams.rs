//! The skills that are installed from a team's server, and keeping their copies current.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use skilltree_agents::{FolderContents, Ledger, Lock, Locked, Machine, Place};
use skilltree_bundle::revision_id;
use skilltree_model::{Error, Result, SkillId, SkillRef, SyncedCopy, TeamSkill};
use tokio::sync::Mutex;

use super::Installs;
use crate::team::Team;
use crate::threads::on_own_thread;

/// What the servers have said during one command or request.
#[derive(Default)]
pub(super) struct Asked {
    teams: OnceLock<Vec<Arc<dyn Team>>>,
    skills: Mutex<Answers>,
}

/// By server and by `ID[@REV]`.
type Answers = HashMap<(String, String), Result<Arc<TeamSkill>>>;

impl Installs {
    /// Moves the global copies of teams' skills to their current revisions, unless they are pinned or edited.
    ///
    /// A project's lock file pins all of its skills. Returns the copies that were replaced.
    pub async fn follow_teams(&self, machine: &Machine) -> Result<Vec<SyncedCopy>> {
        let (installs, place) = (self.clone(), Place::global(machine));
        on_own_thread(async move || installs.follow_teams_in(&place).await).await
    }

    async fn follow_teams_in(&self, place: &Place) -> Result<Vec<SyncedCopy>> {
        let follows = |locked: &Locked| !locked.pinned && self.team_named_by(locked).is_some();
        // The servers are asked before other processes are made to wait.
        let Some(lock) = Lock::read(place)?.filter(|lock| lock.skills.values().any(follows)) else {
            return Ok(Vec::new());
        };
        self.ask_ahead(&lock.skills.iter().filter(|(_, locked)| follows(locked)).collect::<Vec<_>>(), false).await;

        let ledger = Ledger::hold(&place.machine)?;
        let before = Lock::read(place)?.unwrap_or_default();
        let (mut lock, mut followed) = (before.clone(), BTreeSet::new());
        for (id, locked) in lock.skills.iter_mut().filter(|(_, locked)| follows(locked)) {
            let Some(team) = self.team_named_by(locked) else { continue };
            if let Ok(current) = self.team_skill(&team, &id.clone().into()).await {
                locked.revision = current.installable.revision.clone();
                followed.insert(id.clone());
            }
        }
        let moved = followed.iter().filter(|id| lock.skills[*id] != before.skills[*id]).cloned().collect();
        followed.extend(self.lock_needed(place, &crate::core::Visibility::GLOBAL, &mut lock, moved).await?);
        let mut plan = self.plan_for(place, &lock, ledger, &followed).await?;
        // A copy that the user deleted stays away, and one that is in the way is for `sync` to report.
        let is_new = |copy: &SyncedCopy| before.skills.get(&copy.id).is_none_or(|it| it.revision != copy.revision);
        plan.folders.retain(|folder| match folder.contents {
            FolderContents::Disposable(_) => true,
            FolderContents::Empty => is_new(&folder.copy),
            _ => false,
        });
        if plan.folders.is_empty() && lock == before {
            return Ok(Vec::new());
        }
        Ok(self.carry_out(place, (lock != before).then_some(&lock), plan).await?.copies)
    }

    /// The one that `--server` names comes first.
    pub(super) fn teams(&self) -> &[Arc<dyn Team>] {
        self.asked.teams.get_or_init(|| {
            let logins = self.teams.find_logins.into_iter().flat_map(|find| find(&self.data_dir));
            let chosen = self.teams.chosen.as_ref();
            let others = logins.filter(|team| chosen.is_none_or(|it| it.address() != team.address()));
            chosen.cloned().into_iter().chain(others).collect()
        })
    }

    /// None also if the user has no key for the server that is named.
    pub(super) fn team_named_by(&self, locked: &Locked) -> Option<Arc<dyn Team>> {
        let server = locked.server.as_deref()?;
        self.teams().iter().find(|team| team.address() == server).cloned()
    }

    /// The team that a locked skill comes from. If the lock file names none, any may supply what the library lacks.
    pub(super) async fn team_for(&self, id: &SkillId, locked: &Locked) -> Result<Option<Arc<dyn Team>>> {
        if locked.server.is_some() || self.teams().is_empty() {
            return Ok(self.team_named_by(locked));
        }
        if self.store.skills_with_revision(&locked.revision).await?.is_empty() {
            for team in self.teams() {
                if !matches!(self.team_skill(team, &locked_at(id, locked)).await, Err(Error::NotFound { .. })) {
                    return Ok(Some(team.clone()));
                }
            }
        }
        Ok(None)
    }

    pub(super) async fn team_skill(&self, team: &Arc<dyn Team>, wanted: &SkillRef) -> Result<Arc<TeamSkill>> {
        self.ask(team, vec![wanted.clone()]).await;
        self.asked.skills.lock().await[&(team.address().to_owned(), wanted.to_string())].clone()
    }

    /// Asks each server about all of its entries at once: at their locked revisions, or else at their current ones.
    pub(super) async fn ask_ahead(&self, entries: &[(&SkillId, &Locked)], as_locked: bool) {
        if entries.iter().all(|(_, locked)| locked.server.is_none()) {
            return;
        }
        for team in self.teams() {
            let own = entries.iter().filter(|(_, locked)| locked.server.as_deref() == Some(team.address()));
            let wanted = own.map(|&(id, locked)| if as_locked { locked_at(id, locked) } else { id.clone().into() });
            let wanted: Vec<SkillRef> = wanted.collect();
            self.ask(team, wanted).await;
        }
    }

    pub(super) async fn ask(&self, team: &Arc<dyn Team>, mut wanted: Vec<SkillRef>) {
        let key = |skill: &SkillRef| (team.address().to_owned(), skill.to_string());
        let mut known = self.asked.skills.lock().await;
        wanted.retain(|skill| !known.contains_key(&key(skill)));
        if wanted.is_empty() {
            return;
        }
        // A server that is away is not waited for again.
        let is_lasting = |error: &&Error| matches!(error, Error::Unreachable { .. } | Error::KeyRefused);
        let failure = known
            .iter()
            .find_map(|((server, _), it)| it.as_ref().err().filter(is_lasting).filter(|_| server == team.address()));
        let mut answers = match failure.cloned() {
            Some(error) => Err(error),
            None => team.skills(wanted.clone()).await.map(Vec::into_iter),
        };
        for skill in &wanted {
            let answer = answers.as_mut().map_err(|error| error.clone()).map(Iterator::next);
            let answer = answer.and_then(|answer| as_asked(team.address(), skill, answer)).map(Arc::new);
            if let Ok(found) = &answer {
                let revision = Some(found.installable.revision.to_string());
                known.insert(key(&SkillRef { id: skill.id.clone(), revision }), answer.clone());
            }
            known.insert(key(skill), answer);
        }
    }
}

pub(super) fn locked_at(id: &SkillId, locked: &Locked) -> SkillRef {
    SkillRef { id: id.clone(), revision: Some(locked.revision.to_string()) }
}

fn as_asked(server: &str, wanted: &SkillRef, answer: Option<Result<TeamSkill>>) -> Result<TeamSkill> {
    let is_right = |TeamSkill { installable: it, .. }: &TeamSkill| {
        let is_pinned = wanted.revision.iter().all(|digits| it.revision.starts_with(digits));
        it.skill.id == wanted.id && is_pinned && revision_id(&it.files) == it.revision
    };
    let wrong = || Error::invalid(format!("{server} did not send {wanted}"), "check that both run the same version");
    answer.transpose()?.filter(is_right).ok_or_else(wrong)
}
