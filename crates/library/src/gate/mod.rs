//! The gate that every revision passes on its way into a skill's history, whichever way it came.
//!
//! It has two steps. A [`Screen`] reads the files before they are stored: it refuses what was purged, and notes the
//! serious findings. The [`Gate`] then decides, inside the write, whether agents get the revision.

mod marks;
mod new_skill;
mod screen;
mod text;

use std::collections::{HashMap, HashSet};

use skilltree_model::health::Finding;
use skilltree_model::{Result, RevisionId};

pub(crate) use self::marks::{Marks, PossibleSecrets};
pub(crate) use self::new_skill::{id_for_proposed_skill, makes_way, new_skill, unsaved_skill};
use self::screen::without_those_of;
pub(crate) use self::screen::{Screen, findings_since, screen_new_skill, screen_revision, stage};
pub(crate) use self::text::{OPENING_BYTES, Passages, is_text};
use crate::core::Caller;
use crate::core::store::{ChangeKind, HistoryNote, SkillKey, SkillRecord, Write};

/// Who answers for a revision's files, from the most trusted to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sender {
    /// The owner's own folder, edit or decision. Its findings are only reported.
    #[default]
    Owner,
    /// Git, an archive, an upload or an agent. A serious finding holds it.
    Stranger,
    /// An export that had it held. It stays held, whatever is found in it.
    Unapproved,
}

impl Sender {
    pub fn of(caller: &Caller) -> Self {
        if caller.is_owner() { Self::Owner } else { Self::Stranger }
    }
}

/// A revision that has been screened.
#[derive(Clone, Debug, Default)]
pub(crate) struct Screened {
    pub sender: Sender,
    /// The serious ones.
    pub findings: Vec<Finding>,
}

pub(crate) struct Verdict {
    pub is_held: bool,
    /// The serious findings that the skill's last approved revision did not have.
    pub findings: Vec<Finding>,
}

pub(crate) struct Gate<'a> {
    write: &'a Write,
    withheld: HashMap<RevisionId, HashSet<SkillKey>>,
}

impl<'a> Gate<'a> {
    /// It reads on the write, so that no approval or hold can come between the verdict and the commit.
    pub async fn open(write: &'a Write) -> Result<Self> {
        Ok(Self { write, withheld: write.withheld_revisions().await? })
    }

    /// `old` is the skill as it is now, unless it is new.
    pub async fn judge(&self, old: Option<&SkillRecord>, revision: &RevisionId, screened: Screened) -> Result<Verdict> {
        let Screened { sender, mut findings } = screened;
        if let Some(old) = old.filter(|_| !findings.is_empty()) {
            let history = self.write.history(old.key).await?;
            if let Some(approved) = history.iter().find(|it| !it.purged && !self.is_withheld(old, &it.revision)) {
                findings = without_those_of(self.write, &approved.revision, findings).await?;
            }
        }
        let is_suspect = (sender == Sender::Stranger && !findings.is_empty()) || self.withheld.contains_key(revision);
        let is_held = match old {
            _ if sender == Sender::Unapproved => true,
            None => is_suspect,
            Some(old) if self.is_withheld(old, revision) => true,
            // An edit does not end a hold, but a revision that agents have had stays theirs.
            Some(old) => {
                (is_suspect || self.is_withheld(old, &old.summary.revision))
                    && self.write.last_entry_with(old.key, revision).await?.is_none()
            }
        };
        Ok(Verdict { is_held, findings })
    }

    pub fn is_withheld(&self, skill: &SkillRecord, revision: &RevisionId) -> bool {
        self.withheld.get(revision).is_some_and(|skills| skills.contains(&skill.key))
    }
}

/// Takes a skill's next revision through the gate and into its history. Returns notes for its author.
pub(crate) async fn admit(
    write: &Write,
    old: Option<&SkillRecord>,
    skill: &mut SkillRecord,
    screened: Screened,
    note: HistoryNote<'_>,
) -> Result<Vec<String>> {
    let revision = skill.summary.revision.clone();
    let Verdict { is_held, findings } = Gate::open(write).await?.judge(old, &revision, screened).await?;
    skill.set_held(is_held);
    write.put_skills(&[(skill.clone(), ChangeKind::Text)]).await?;
    write.add_history(vec![skill], note).await?;
    write.withhold(Vec::from_iter(is_held.then_some((skill.key, revision)))).await?;
    Ok(findings.iter().map(|finding| format!("a serious finding: {finding}")).collect())
}
