//! Short-lived addresses of one revision's archive, for an agent whose shell does not have its key.
//!
//! Nothing is stored. The proof is made with the hash of the key, so a link ends with the key and with its grant.

use jiff::SignedDuration;
use serde::Deserialize;
use skilltree_model::{ContentHash, Error, Result, Skill, SkillRef};

use super::Loading;
use crate::core::store::now;
use crate::core::{Caller, Credential, Visibility};
use crate::secrets::hash;

const LIFETIME: SignedDuration = SignedDuration::from_mins(15);
/// Stands for the server's own token, which has no id.
const TOKEN: &str = "token";
const PROOF_DIGITS: usize = 32;
const REVISION_DIGITS: usize = 12;

/// The query of the address `/archive/ID@REV`.
#[derive(Clone, Debug, Deserialize)]
pub struct ArchiveLink {
    key: String,
    until: i64,
    proof: String,
}

impl Loading {
    /// The path and query that fetch a skill which the caller was given. Nothing for a caller without a key.
    pub fn archive_link(&self, caller: &Caller, skill: &Skill) -> Option<String> {
        let (key, secret) = match caller.credential.as_ref()? {
            Credential::Key { id, hash, .. } => (id.as_str(), hash),
            Credential::Token(hash) => (TOKEN, hash),
        };
        let wanted = format!("{}@{:.REVISION_DIGITS$}", skill.summary.id, skill.summary.revision);
        let until = (now() + LIFETIME).as_second();
        Some(format!("/archive/{wanted}?key={key}&until={until}&proof={}", proof(&wanted, until, secret)))
    }

    /// The skill behind a link, if the key that got the link may still have it.
    pub async fn follow_archive_link(&self, wanted: &SkillRef, link: &ArchiveLink) -> Result<Skill> {
        let refused =
            || Error::not_found("such archive, or its address has expired", "load the skill again for a new one");
        let secret = match link.key.as_str() {
            TOKEN => self.token_hash.clone(),
            id => self.store.key_hash(id).await?,
        };
        // Hashes are compared, so the time that it takes says nothing about the proof.
        let is_proven =
            |secret: &ContentHash| hash(&proof(&wanted.to_string(), link.until, secret)) == hash(&link.proof);
        let secret =
            secret.filter(|secret| is_proven(secret) && now().as_second() <= link.until).ok_or_else(refused)?;
        let mut visibility = Visibility::GLOBAL;
        if link.key != TOKEN {
            let key = self.store.find_key(&secret).await?.filter(|key| !key.has_expired(now())).ok_or_else(refused)?;
            visibility = self.store.visibility_under(&visibility, &key.profile).await?;
        }
        Ok(self.skills.whole_skill(&visibility, wanted).await?.1)
    }
}

fn proof(wanted: &str, until: i64, secret: &ContentHash) -> String {
    format!("{:.PROOF_DIGITS$}", hash(&format!("archive {wanted} {until} {secret}")))
}
