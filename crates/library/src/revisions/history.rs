//! Finding one skill, and one revision in its history.

use jiff::Timestamp;
use skilltree_model::{Base, Error, History, Result, RevisionId, SkillId, shorten};

use crate::catalog::no_skill;
use crate::store::SkillRecord;
use crate::{Caller, Library};

impl Library {
    pub async fn history(&self, caller: &Caller, id: &SkillId) -> Result<History> {
        let SkillRecord { key, summary, .. } = self.find(caller, id).await?;
        let entries = self.store().history(key).await?;
        Ok(History { id: summary.id, revision: summary.revision, state: summary.state, entries })
    }

    /// The skill as it is now. One that the caller may not see looks exactly like one that does not exist.
    pub(crate) async fn find(&self, caller: &Caller, id: &SkillId) -> Result<SkillRecord> {
        self.look_for(caller, id).await?.ok_or_else(|| no_skill(id))
    }

    pub(crate) async fn look_for(&self, caller: &Caller, id: &SkillId) -> Result<Option<SkillRecord>> {
        Ok(self.store().skill(id).await?.filter(|skill| caller.sight.includes(skill)))
    }

    /// The skill, unless it has moved on from the `base` that the caller states.
    pub(crate) async fn find_at(&self, caller: &Caller, id: &SkillId, base: Option<&Base>) -> Result<SkillRecord> {
        let skill = self.find(caller, id).await?;
        base.map_or(Ok(()), |base| base.check(id, &skill.summary.revision))?;
        Ok(skill)
    }

    /// The revision that starts with these digits, else the current one, and when it last became current.
    ///
    /// Only the skill's own history is searched, so a revision is no way to another skill's files.
    pub(crate) async fn resolve_revision(
        &self,
        caller: &Caller,
        skill: &SkillRecord,
        digits: Option<&str>,
    ) -> Result<(RevisionId, Timestamp)> {
        let (id, current) = (&skill.summary.id, &skill.summary.revision);
        let Some(digits) = digits.filter(|digits| *digits != current.as_str()) else {
            return Ok((current.clone(), skill.updated_at));
        };
        let history = self.store().history(skill.key).await?;
        let entry = &history[single(skill, history.iter().map(|entry| &entry.revision), digits)?];
        if entry.purged {
            let what = format!("revision {} of `{id}` any more: the owner purged it", entry.revision.short());
            return Err(Error::not_found(what, format!("use another, such as the current one, {}", current.short())));
        }
        if !caller.is_owner() {
            self.refuse_withheld(skill.key, id, &entry.revision).await?;
        }
        Ok((entry.revision.clone(), entry.at))
    }
}

/// The first place of the one revision that starts with these digits.
pub(super) fn single<'a>(
    skill: &SkillRecord,
    revisions: impl Iterator<Item = &'a RevisionId>,
    digits: &str,
) -> Result<usize> {
    let mut matches = revisions.enumerate().filter(|(_, revision)| revision.starts_with(digits));
    match matches.next() {
        Some((place, found)) if matches.all(|(_, revision)| revision == found) => Ok(place),
        _ => Err(Error::not_found(
            format!("single revision `{}` of `{}`", shorten(digits, 80), skill.summary.id),
            format!("give more digits of one in its history; the current one is {}", skill.summary.revision.short()),
        )),
    }
}
