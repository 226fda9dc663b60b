//! Staged revisions that wait for the owner.

use skilltree_model::{Name, Proposal, ProposalStatus, RevisionId};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::changes::Write;
use super::rows::{self, Value};
use super::skills::SkillKey;
use super::{Reader, Result, timestamp};

pub enum ProposalFilter<'a> {
    All,
    Id(&'a str),
    Profile(&'a Name),
    Skill(SkillKey),
}

impl Reader {
    /// Newest first.
    pub async fn proposals(&self, filter: ProposalFilter<'_>) -> Result<Vec<Proposal>> {
        let (test, value) = match filter {
            ProposalFilter::All => ("TRUE", None),
            ProposalFilter::Id(id) => ("proposals.id = $1", Some(Value::text(id))),
            ProposalFilter::Profile(name) => ("profile = $1", Some(Value::text(name))),
            ProposalFilter::Skill(key) => ("skill = $1", Some(Value::integer(key.0))),
        };
        let sql = format!(
            "SELECT proposals.id AS id, skills.id AS skill_id, status, base, proposals.revision AS revision,
                    skills.revision AS current_revision, author, message, reply, at
             FROM proposals JOIN skills ON key = skill WHERE {test} ORDER BY at DESC"
        );
        rows::bound(sql, value).fetch_all(&self.pool).await?.iter().map(proposal).collect()
    }

    pub async fn count_undecided_proposals(&self) -> Result<usize> {
        let query = sqlx::query_scalar::<_, i64>("SELECT COUNT(*) FROM proposals WHERE status = 'open'");
        Ok(query.fetch_one(&self.pool).await? as usize)
    }
}

impl Write {
    pub async fn add_proposal(&self, proposal: &Proposal, skill: SkillKey, profile: Option<&Name>) -> Result<()> {
        let row = [
            Value::text(&proposal.id),
            Value::integer(skill.0),
            Value::text(profile.map_or("", Name::as_str)),
            Value::text(proposal.status),
            Value::text(&proposal.base),
            Value::text(&proposal.revision),
            Value::text(&proposal.author),
            Value::text(&proposal.message),
            Value::text(&proposal.reply),
            Value::integer(proposal.created_at.as_millisecond()),
        ];
        let target = "proposals (id, skill, profile, status, base, revision, author, message, reply, at)";
        self.insert(target, "", vec![row]).await
    }

    pub async fn decide_proposal(&self, id: &str, status: ProposalStatus, reply: &str) -> Result<()> {
        let query = sqlx::query("UPDATE proposals SET status = $2, reply = $3 WHERE id = $1");
        query.bind(id).bind(status.as_str()).bind(reply).execute(&self.pool).await?;
        Ok(())
    }
}

fn proposal(row: &AnyRow) -> Result<Proposal> {
    let text = |column: &str| row.try_get::<&str, _>(column);
    let (base, current_revision): (RevisionId, RevisionId) =
        (text("base")?.parse()?, text("current_revision")?.parse()?);
    let status = match text("status")?.parse()? {
        ProposalStatus::Open if base != current_revision => ProposalStatus::Stale,
        status => status,
    };
    Ok(Proposal {
        id: row.try_get("id")?,
        skill_id: text("skill_id")?.parse()?,
        status,
        base,
        revision: text("revision")?.parse()?,
        current_revision,
        author: row.try_get("author")?,
        message: row.try_get("message")?,
        reply: row.try_get("reply")?,
        findings: Vec::new(),
        created_at: timestamp(row.try_get("at")?)?,
    })
}
