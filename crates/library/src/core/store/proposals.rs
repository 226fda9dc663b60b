//! Staged revisions that wait for a reviewer.

use skilltree_model::{Name, Proposal, ProposalStatus, RevisionId, SkillId};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::changes::Write;
use super::rows::{self, Value};
use super::skills::SkillKey;
use super::{Reader, Result, timestamp};

pub enum ProposalFilter<'a> {
    All,
    Undecided,
    Id(&'a str),
    Profile(&'a Name),
    /// Those for the skill that has this id, or that would get it.
    Skill(&'a SkillId),
    Revision(&'a RevisionId),
}

pub struct StoredProposal {
    pub proposal: Proposal,
    /// None until a new skill is accepted.
    pub skill: Option<SkillKey>,
    /// Its author's.
    pub profile: Option<Name>,
    pub audience: String,
}

impl Reader {
    /// Newest first.
    pub async fn proposals(&self, filter: ProposalFilter<'_>) -> Result<Vec<StoredProposal>> {
        let (test, value) = match filter {
            ProposalFilter::All => ("TRUE", None),
            ProposalFilter::Undecided => ("status = 'open'", None),
            ProposalFilter::Id(id) => ("proposals.id = $1", Some(Value::text(id))),
            ProposalFilter::Profile(name) => ("profile = $1", Some(Value::text(name))),
            ProposalFilter::Skill(id) => ("COALESCE(skills.id, new_id) = $1", Some(Value::text(id))),
            ProposalFilter::Revision(revision) => ("proposals.revision = $1", Some(Value::text(revision))),
        };
        let sql = format!(
            "SELECT proposals.id AS id, skill, COALESCE(skills.id, new_id) AS skill_id, status, base, profile, audience,
                    proposals.revision AS revision, skills.revision AS current_revision, author, message, reply,
                    decided_by, at
             FROM proposals LEFT JOIN skills ON key = skill WHERE {test} ORDER BY at DESC"
        );
        rows::bound(sql, value).fetch_all(&self.pool).await?.iter().map(proposal).collect()
    }
}

impl Write {
    pub async fn add_proposal(&self, stored: &StoredProposal) -> Result<()> {
        let StoredProposal { proposal, skill, profile, audience } = stored;
        let row = [
            Value::text(&proposal.id),
            Value::Integer(skill.map(|skill| skill.0)),
            Value::text(if skill.is_none() { proposal.skill_id.as_str() } else { "" }),
            Value::text(profile.as_ref().map_or("", Name::as_str)),
            Value::text(audience),
            Value::text(proposal.status),
            Value::text(proposal.base.as_ref().map_or("", RevisionId::as_str)),
            Value::text(&proposal.revision),
            Value::text(&proposal.author),
            Value::text(&proposal.message),
            Value::text(&proposal.reply),
            Value::integer(proposal.created_at.as_millisecond()),
        ];
        let target =
            "proposals (id, skill, new_id, profile, audience, status, base, revision, author, message, reply, at)";
        self.insert(target, "", vec![row]).await
    }

    /// In the name of this write's caller.
    pub async fn decide_proposal(&self, id: &str, status: ProposalStatus, reply: &str) -> Result<()> {
        let query = sqlx::query("UPDATE proposals SET status = $2, reply = $3, decided_by = $4 WHERE id = $1");
        query.bind(id).bind(status.as_str()).bind(reply).bind(self.caller.signature()).execute(&self.pool).await?;
        Ok(())
    }

    /// Ties an accepted proposal to the skill that it has just created, and returns its author's profile.
    pub async fn tie_proposal(&self, skill: SkillKey, revision: &RevisionId) -> Result<Option<Name>> {
        let query = sqlx::query_scalar::<_, String>(
            "UPDATE proposals SET skill = $1 WHERE skill IS NULL AND revision = $2 AND status = 'accepted'
             RETURNING profile",
        );
        let profile = query.bind(skill.0).bind(revision.as_str()).fetch_all(&self.pool).await?.pop();
        Ok(profile.and_then(|name| name.parse().ok()))
    }
}

fn proposal(row: &AnyRow) -> Result<StoredProposal> {
    let text = |column: &str| row.try_get::<&str, _>(column);
    let base: Option<RevisionId> = text("base")?.parse().ok();
    let current_revision = row.try_get::<Option<String>, _>("current_revision")?.map(|it| it.parse()).transpose()?;
    let status = match text("status")?.parse()? {
        ProposalStatus::Open if base != current_revision => ProposalStatus::Stale,
        status => status,
    };
    let proposal = Proposal {
        id: row.try_get("id")?,
        skill_id: text("skill_id")?.parse()?,
        status,
        base,
        revision: text("revision")?.parse()?,
        current_revision,
        author: row.try_get("author")?,
        message: row.try_get("message")?,
        is_own: false,
        decided_by: row.try_get("decided_by")?,
        reply: row.try_get("reply")?,
        conflicts: Vec::new(),
        findings: Vec::new(),
        created_at: timestamp(row.try_get("at")?)?,
    };
    Ok(StoredProposal {
        proposal,
        skill: row.try_get::<Option<i64>, _>("skill")?.map(SkillKey),
        profile: text("profile")?.parse().ok(),
        audience: row.try_get("audience")?,
    })
}
