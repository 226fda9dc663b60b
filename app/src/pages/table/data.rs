//! What the table asks of the server.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::{Agent, Name, NamedSubject, Scope, SkillId, SkillTable, TableQuery};

use crate::error::PageResult;
use crate::undo::Done;

/// What the filters and the actions offer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    pub places: Vec<NamedSubject>,
    pub bundles: Vec<Name>,
    pub agents: Vec<Agent>,
}

#[server(endpoint = "skill_table", input = Json)]
pub async fn load_table(query: TableQuery) -> PageResult<SkillTable> {
    let visit = crate::Visit::current()?;
    Ok(visit.owner()?.inventory.table(&query, &super::server::agent_skills(&visit).await?).await?)
}

#[server(endpoint = "matching_skills", input = Json)]
pub async fn matching_skills(query: TableQuery) -> PageResult<Vec<SkillId>> {
    let visit = crate::Visit::current()?;
    Ok(visit.owner()?.inventory.matching_ids(&query, &super::server::agent_skills(&visit).await?).await?)
}

#[server(endpoint = "table_choices")]
pub async fn table_choices() -> PageResult<Choices> {
    let visit = crate::Visit::current()?;
    let owner = visit.owner()?;
    Ok(Choices {
        places: owner.organizer.subjects().await?,
        bundles: owner.access.bundles().await?.into_iter().map(|bundle| bundle.name).collect(),
        agents: super::server::agent_skills(&visit).await?.iter().map(|skills| skills.agent).collect(),
    })
}

/// `ticked` has the boxes of one page, and `selected` the ids that a script has collected from all pages.
#[server(endpoint = "change_skills")]
pub async fn change_skills(
    change: String,
    #[server(default)] ticked: BTreeMap<String, String>,
    #[server(default)] selected: String,
    #[server(default)] agent: String,
    #[server(default)] place: String,
    #[server(default)] scope: Scope,
    #[server(default)] bundle: String,
) -> PageResult<Done> {
    use skilltree_model::{Availability, BulkChange, Error};

    let ticked = super::server::Ticked::new(ticked.keys().map(String::as_str).chain(selected.split_whitespace()))?;
    match change.as_str() {
        "install" => ticked.make(Availability::Installed, &agent).await,
        "on-demand" => ticked.make(Availability::OnDemand, &agent).await,
        "move" => ticked.move_to(&place).await,
        "scope" => ticked.change(BulkChange::SetScope(scope), |it| format!("Set the scope of {it} to {scope}.")).await,
        "bundle" => ticked.add_to_bundle(&bundle.trim().parse()?).await,
        "remove" => ticked.ask_to_remove(),
        "archive" => ticked.archive().await,
        "unarchive" => ticked.change(BulkChange::Unarchive, |it| format!("Unarchived {it}.")).await,
        _ => Err(Error::invalid("no action is chosen", "choose one for the selected skills").into()),
    }
}
