//! The one step that makes a staged revision current: publishing, editing, restoring and accepting all end here.

use skilltree_bundle::Header;
use skilltree_bundle::package::read_header;
use skilltree_model::{
    Base, Error, Filing, Intent, Permission, Placement, Published, Result, RevisionId, SkillId, SkillState,
    SkillSummary,
};

use super::Arrival;
use crate::activity::{change, one_line};
use crate::placement::{FirstPlacement, Refused, guess_placement};
use crate::store::{SkillRecord, Touch, Write, now};
use crate::{Caller, Library};

/// The source and origin of a skill that was not imported. Those of an import are absolute paths or addresses.
const CREATED: &str = "created in Skilltree";
const MESSAGE_CHARS: usize = 1_000;

pub struct Revising {
    pub intent: Intent,
    /// The id that the files ask for, if they came from a folder whose name may stand in for their own.
    pub name: Option<SkillId>,
    pub revision: RevisionId,
    pub arrival: Arrival,
    pub author: String,
    pub act: Act,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Act {
    Publish,
    Restore,
    AcceptProposal,
}

impl Library {
    /// Writes take turns, so the rights and the base that are checked here hold until the commit.
    pub(crate) async fn revise(&self, mut write: Write, caller: &Caller, revising: Revising) -> Result<Published> {
        let Revising { intent, name, revision, arrival, author, act } = revising;
        let caller = &self.renew(caller).await?;
        let instructions = self.store().revision(&revision).await?.instructions;
        let fallback = name.as_ref().or(intent.id.as_ref()).map_or("", SkillId::as_str);
        let (name, header) = read_header(instructions.as_bytes(), fallback)?;
        let mut notes = Vec::new();

        let old = self.check_write(caller, &intent, &name).await?;
        let mut skill = match old.clone() {
            Some(old) if old.summary.revision == revision => {
                write.commit().await?;
                return Ok(Published { id: old.summary.id, revision, changed: false, notes });
            }
            Some(old) => old,
            None => {
                self.new_skill(&mut write, caller, intent.id.as_ref().unwrap_or(&name), &revision, &mut notes).await?
            }
        };
        let earlier = match &old {
            Some(old) => Some(
                read_header(
                    self.store().revision(&old.summary.revision).await?.instructions.as_bytes(),
                    old.name.as_str(),
                )?
                .1,
            ),
            None => None,
        };
        match &earlier {
            Some(earlier) if !caller.is_owner() => {
                if skill.refuse_declarations(earlier, &header) {
                    notes.push("the skill keeps its category and scope, which only the owner changes".to_owned());
                }
            }
            _ => {
                // Going back to a revision is no choice of what an agent wrote in it.
                if let Some(earlier) = earlier.as_ref().filter(|_| act != Act::Restore) {
                    skill.adopt_declarations(earlier, &header);
                }
                let subjects = follow_frontmatter(&mut skill, earlier.as_ref(), &header, &instructions, &mut notes);
                write.add_subjects(subjects).await?;
            }
        }
        let grounds = |skill: &SkillRecord| (skill.summary.placement().branch_id(), skill.summary.scope);
        if act == Act::AcceptProposal && old.as_ref().is_some_and(|old| grounds(old) != grounds(&skill)) {
            let (place, scope) = grounds(&skill);
            notes.push(format!(
                "the skill is now in {place} with the scope {scope}, which decides the profiles that get it"
            ));
        }
        (skill.summary.title, skill.summary.revision) = (header.title, revision.clone());
        (skill.name, skill.updated_at) = (name, now());
        skill.revision_number += 1;

        let is_new = intent.base == Base::New;
        let message = match checked_message(&intent.message)? {
            message if message.is_empty() => if is_new { "Created" } else { "Updated" }.to_owned(),
            message => message,
        };
        notes.extend(self.admit(&mut write, old.as_ref(), &mut skill, arrival, (&author, &message)).await?);
        if let Some(profile) = caller.profile.as_ref().filter(|_| is_new) {
            write.grant_skills(profile, &[skill.key]).await?;
        }
        let verb = match act {
            _ if is_new => "Created",
            Act::Publish => "Published",
            Act::Restore => "Restored",
            Act::AcceptProposal => "Accepted a proposal for",
        };
        let event = change(verb, format!("@ {}", revision.short()));
        write.record(caller, Some(skill.key), event).await?;
        write.commit().await?;
        if skill.summary.state != SkillState::Active {
            notes.push(format!("the skill is {}, so agents do not get it", skill.summary.state));
        }
        let broken = self.tests_broken_by(caller, vec![&skill.summary.id]).await;
        notes.extend(broken.iter().map(|test| format!("a trigger test fails: {test}")));
        Ok(Published { id: skill.summary.id, revision, changed: true, notes })
    }

    /// Refuses a write that is not permitted or is stale. Returns the skill that it updates, unless it creates one.
    pub(super) async fn check_write(
        &self,
        caller: &Caller,
        intent: &Intent,
        name: &SkillId,
    ) -> Result<Option<SkillRecord>> {
        caller.require(permission_for(intent))?;
        checked_message(&intent.message)?;
        if intent.base != Base::New {
            return self.skill_to_update(caller, intent, name).await.map(Some);
        }
        let id = intent.id.as_ref().unwrap_or(name);
        let rival = match self.store().skill(id).await? {
            Some(holder) if makes_way(&holder, caller) => None,
            Some(holder) if caller.sight.includes(&holder) => Some(holder),
            // An earlier attempt may have been given another id.
            Some(_) => self.store().namesakes(id).await?.into_iter().find(|skill| caller.sight.includes(skill)),
            None => None,
        };
        if let Some(SkillRecord { summary, .. }) = rival {
            refuse_workflow(&summary)?;
            Base::New.check(&summary.id, &summary.revision)?;
        }
        Ok(None)
    }

    /// The skill that a write means, if that is still at the write's base.
    pub(crate) async fn skill_to_update(
        &self,
        caller: &Caller,
        intent: &Intent,
        name: &SkillId,
    ) -> Result<SkillRecord> {
        let skill = match &intent.id {
            Some(id) => self.find(caller, id).await?,
            None => self.skill_named(caller, name, &intent.base).await?,
        };
        refuse_workflow(&skill.summary)?;
        intent.base.check(&skill.summary.id, &skill.summary.revision)?;
        Ok(skill)
    }

    /// Of the skills that go by a name, the one that has been at `base`, else the one that has the name as its id.
    async fn skill_named(&self, caller: &Caller, name: &SkillId, base: &Base) -> Result<SkillRecord> {
        let holder = self.look_for(caller, name).await?;
        let namesakes = self.store().namesakes(name).await?.into_iter().filter(|skill| caller.sight.includes(skill));
        for skill in holder.clone().into_iter().chain(namesakes) {
            if self.store().history(skill.key).await?.iter().any(|entry| base.is(&entry.revision)) {
                return Ok(skill);
            }
        }
        let hint = "to create it, expect `new`; if you changed its name, give its id too";
        holder.ok_or_else(|| Error::not_found(format!("skill `{name}`"), hint))
    }

    /// An unfiled skill with no history yet.
    pub(crate) async fn new_skill(
        &self,
        write: &mut Write,
        caller: &Caller,
        wanted: &SkillId,
        revision: &RevisionId,
        notes: &mut Vec<String>,
    ) -> Result<SkillRecord> {
        let mut id = wanted.clone();
        match self.store().skill(wanted).await? {
            Some(mut example) if makes_way(&example, caller) => {
                example.summary.id = self.free_id(wanted, "example").await?;
                notes.push(format!("the example of that name is now `{}`", example.summary.id));
                write.put_skills(&[(example, Touch::Record)]).await?;
            }
            // A refusal would confirm a skill that the caller may not see, and leave it no way forward.
            Some(_) => id = self.free_id(wanted, caller.profile.as_ref().map_or("new", |name| name.as_str())).await?,
            None => {}
        }
        let Placement { category, branch } = Placement::unfiled();
        let summary = SkillSummary {
            is_workflow: false,
            id,
            title: String::new(),
            description: String::new(),
            version: None,
            revision: revision.clone(),
            category,
            branch,
            filing: Filing::Unfiled,
            scope: Default::default(),
            state: SkillState::Active,
            project: None,
        };
        Ok(SkillRecord {
            key: self.store().next_skill_key().await?,
            summary,
            name: wanted.clone(),
            revision_number: 0,
            model_may_invoke: true,
            owner_set_scope: false,
            refused: None,
            routing_notes: String::new(),
            source: CREATED.to_owned(),
            origin: CREATED.to_owned(),
            updated_at: now(),
        })
    }

    async fn free_id(&self, name: &SkillId, qualifier: &str) -> Result<SkillId> {
        let (mut id, mut number) = (name.qualified(qualifier), 1_u64);
        while self.store().skill(&id).await?.is_some() {
            number += 1;
            id = name.qualified(&number.to_string());
        }
        Ok(id)
    }
}

/// A workflow's files are generated, and its gates bind agents, so no write of files may reach one.
pub fn refuse_workflow(skill: &SkillSummary) -> Result<()> {
    if !skill.is_workflow {
        return Ok(());
    }
    let hint = "only the owner changes one, in the designer or with `skilltree workflow import`";
    Err(Error::invalid(format!("`{}` is a workflow", skill.id), hint))
}

pub(super) fn permission_for(intent: &Intent) -> Permission {
    if intent.base == Base::New { Permission::Create } else { Permission::Update }
}

pub fn checked_message(message: &str) -> Result<String> {
    one_line(message, "the message", MESSAGE_CHARS)
}

/// An example never keeps an id from the owner's own skill.
fn makes_way(holder: &SkillRecord, caller: &Caller) -> bool {
    holder.is_example() && caller.is_owner()
}

/// Takes what the frontmatter now declares differently, unless the owner has decided. Returns the subjects to name.
///
/// A place or scope that came from a manifest thus outlasts an edit that says nothing about it.
fn follow_frontmatter(
    skill: &mut SkillRecord,
    earlier: Option<&Header>,
    header: &Header,
    instructions: &str,
    notes: &mut Vec<String>,
) -> Vec<(String, String)> {
    let scope = header.scope.unwrap_or_default();
    if earlier.is_none_or(|earlier| earlier.scope != header.scope) && scope != skill.summary.scope {
        match skill.may_take_scope(scope) {
            true => skill.summary.scope = scope,
            false => notes.push(format!("the skill keeps its scope, {}", skill.summary.scope)),
        }
    }
    let declares_alike =
        earlier.is_some_and(|earlier| (&earlier.category, &earlier.branch) == (&header.category, &header.branch));
    if declares_alike && (skill.summary.filing == Filing::Declared || header.category.is_some()) {
        return Vec::new();
    }
    if !skill.may_move_to(header.category.as_deref(), header.branch.as_deref()) {
        notes.extend(header.category.as_ref().map(|_| Refused::note(&skill.summary.id)));
        return Vec::new();
    }
    let first = FirstPlacement::new(
        header.category.as_deref(),
        header.branch.as_deref(),
        guess_placement(header, instructions),
    );
    first.apply(&mut skill.summary);
    first.typed.subjects
}
