//! Finding one skill, and one revision in its history, as a caller may see them.

use jiff::Timestamp;
use skilltree_model::{Base, Error, Result, RevisionId, SkillId, SkillState, shorten};

use super::Reader;
use super::skills::{SkillKey, SkillRecord};
use crate::core::visibility::Visibility;

impl Reader {
    /// The state that a skill has unless it is archived.
    pub async fn state_outside_archive(&self, skill: &SkillRecord) -> Result<SkillState> {
        let is_withheld = self.is_withheld(skill.key, &skill.summary.revision).await?;
        Ok(if is_withheld { SkillState::Held } else { SkillState::Active })
    }

    pub async fn refuse_withheld(&self, skill: SkillKey, id: &SkillId, revision: &RevisionId) -> Result<()> {
        if !self.is_withheld(skill, revision).await? {
            return Ok(());
        }
        Err(Error::invalid(
            format!("revision {} of `{id}` is held for the owner's review", revision.short()),
            format!(
                "the owner reads it with `skilltree check {id}`, and lets it through with `skilltree approve {id}`"
            ),
        ))
    }

    /// The skill as it is now. One that the caller may not see looks exactly like one that does not exist.
    pub async fn find(&self, visibility: &Visibility, id: &SkillId) -> Result<SkillRecord> {
        self.look_for(visibility, id).await?.ok_or_else(|| no_skill(id))
    }

    pub async fn look_for(&self, visibility: &Visibility, id: &SkillId) -> Result<Option<SkillRecord>> {
        Ok(self.skill(id).await?.filter(|skill| visibility.allows(skill)))
    }

    /// The skill, unless it has moved on from the `base` that the caller states.
    pub async fn find_at(&self, visibility: &Visibility, id: &SkillId, base: Option<&Base>) -> Result<SkillRecord> {
        let skill = self.find(visibility, id).await?;
        base.map_or(Ok(()), |base| base.check(id, &skill.summary.revision))?;
        Ok(skill)
    }

    /// The revision that starts with these digits, else the current one, and when it last became current.
    ///
    /// Only the skill's own history is searched, so a revision is no way to another skill's files.
    pub async fn resolve_revision(
        &self,
        visibility: &Visibility,
        skill: &SkillRecord,
        digits: Option<&str>,
    ) -> Result<(RevisionId, Timestamp)> {
        let (id, current) = (&skill.summary.id, &skill.summary.revision);
        let Some(digits) = digits.filter(|digits| *digits != current.as_str()) else {
            return Ok((current.clone(), skill.updated_at));
        };
        let history = match digits.parse() {
            Ok(whole) => Vec::from_iter(self.last_entry_with(skill.key, &whole).await?),
            Err(_) => self.history(skill.key).await?,
        };
        let entry = &history[single(skill, history.iter().map(|entry| &entry.revision), digits)?];
        if entry.purged {
            let what = format!("revision {} of `{id}` any more: the owner purged it", entry.revision.short());
            return Err(Error::not_found(what, format!("use another, such as the current one, {}", current.short())));
        }
        if !visibility.is_all() {
            self.refuse_withheld(skill.key, id, &entry.revision).await?;
        }
        Ok((entry.revision.clone(), entry.at))
    }

    pub async fn is_stored(&self, revision: &RevisionId) -> Result<bool> {
        Ok(!self.known_revisions(vec![revision]).await?.is_empty())
    }
}

pub fn no_skill(id: &SkillId) -> Error {
    Error::not_found(format!("skill `{id}`"), "list the skills, or route the task, to get a skill's id")
}

/// The first place of the one revision that starts with these digits.
pub fn single<'a>(skill: &SkillRecord, revisions: impl Iterator<Item = &'a RevisionId>, digits: &str) -> Result<usize> {
    let mut matches = revisions.enumerate().filter(|(_, revision)| revision.starts_with(digits));
    match matches.next() {
        Some((place, found)) if matches.all(|(_, revision)| revision == found) => Ok(place),
        _ => Err(Error::not_found(
            format!("single revision `{}` of `{}`", shorten(digits, 80), skill.summary.id),
            format!("give more digits of one in its history; the current one is {}", skill.summary.revision.short()),
        )),
    }
}
