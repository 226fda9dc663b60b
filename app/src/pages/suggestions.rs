//! Ids to offer while someone types in a field that takes a skill.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilltree_model::SkillId;

use crate::error::PageResult;

#[server(endpoint = "suggest_skills", input = Json)]
pub async fn suggest_skills(words: String, limit: usize) -> PageResult<Vec<SkillId>> {
    let visit = crate::Visit::current()?;
    let query = skilltree_model::SkillQuery { words: Some(words), limit: Some(limit), ..Default::default() };
    Ok(visit.library.list(&visit.caller, &query).await?.skills.into_iter().map(|skill| skill.id).collect())
}
