//! What the designer asks of the server. Endpoints below `editor/` take large requests.

use std::collections::BTreeSet;

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::workflow::{Arrangement, Point, References, Save, Workflow};
use skilltree_model::{RevisionId, SkillId};

use crate::error::PageResult;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// Absent for a new workflow.
    pub stored: Option<Stored>,
    pub workflow: Workflow,
    pub points: Vec<Point>,
    pub references: References,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    pub name: SkillId,
    pub revision: RevisionId,
    pub is_active: bool,
    pub arrangement: Arrangement,
}

/// A skill or command to offer as a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub id: String,
    pub summary: String,
    pub is_command: bool,
}

#[server(endpoint = "designer_page", input = Json)]
pub async fn designer_page(name: Option<String>) -> PageResult<Start> {
    use skilltree_model::workflow::{Node, StoredWorkflow, arrange};

    let visit = crate::Visit::current()?;
    let Some(name) = name else { return Ok(Start::default()) };
    let StoredWorkflow { summary, workflow, layout } =
        visit.library.workflows.workflow(&visit.caller, &name.parse::<SkillId>()?.into()).await?;
    let references = visit
        .owner()?
        .designer
        .workflow_references(workflow.nodes.iter().filter_map(Node::reference).collect())
        .await?;
    Ok(Start { points: arrange(&workflow, &layout), stored: Some(stored(summary, layout)), workflow, references })
}

#[server(endpoint = "editor/workflow_references", input = Json)]
pub async fn look_up(wanted: BTreeSet<String>) -> PageResult<References> {
    let visit = crate::Visit::current()?;
    Ok(visit.owner()?.designer.workflow_references(wanted).await?)
}

#[server(endpoint = "step_candidates", input = Json)]
pub async fn search(words: String) -> PageResult<Vec<Candidate>> {
    use skilltree_model::{SkillQuery, SkillSummary, first_sentence, shorten};

    let visit = crate::Visit::current()?;
    let query = SkillQuery { words: Some(words), limit: Some(30), ..SkillQuery::default() };
    let candidate = |(skill, is_command): (SkillSummary, bool)| Candidate {
        id: skill.id.to_string(),
        summary: shorten(first_sentence(&skill.description), 80),
        is_command,
    };
    Ok(visit.owner()?.designer.step_candidates(&query).await?.into_iter().map(candidate).collect())
}

#[server(endpoint = "editor/save_workflow", input = Json)]
pub async fn save_workflow(save: Save) -> PageResult<Stored> {
    let (visit, mut save) = (crate::Visit::current()?, save);
    if let skilltree_model::workflow::Whereabouts::Project(folder) = &mut save.whereabouts {
        *folder = skilltree_library::typed_folder(folder)?.display().to_string();
    }
    let layout = save.layout.clone().unwrap_or_default();
    let saved = visit.owner()?.designer.save_workflow(save).await?;
    let wanted = skilltree_model::SkillRef { id: saved.id, revision: Some(saved.revision.to_string()) };
    Ok(stored(visit.library.workflows.workflow(&visit.caller, &wanted).await?.summary, layout))
}

#[cfg(feature = "ssr")]
fn stored(summary: skilltree_model::SkillSummary, layout: skilltree_model::workflow::Layout) -> Stored {
    Stored {
        arrangement: Arrangement { layout, project: summary.project },
        is_active: summary.state == skilltree_model::SkillState::Active,
        name: summary.id,
        revision: summary.revision,
    }
}
