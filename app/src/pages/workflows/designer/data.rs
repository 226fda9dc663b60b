//! What the designer asks of the server. Endpoints below `editor/` take large requests.

use std::collections::BTreeSet;

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilltree_model::workflow::{Point, References, Save, Workflow};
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
    /// Empty for a global workflow.
    pub project: String,
    pub is_active: bool,
    /// The version of its layout and project, which no revision covers.
    pub arrangement: String,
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
    Ok(Start { stored: Some(stored(summary, &layout)), points: arrange(&workflow, &layout), workflow, references })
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

/// `arrangement` is the one that the draft started from, unless the owner has chosen to replace a newer one.
#[server(endpoint = "editor/save_workflow", input = Json)]
pub async fn save_workflow(save: Save, arrangement: Option<String>) -> PageResult<Stored> {
    use skilltree_model::Error;
    use skilltree_model::workflow::Whereabouts;

    let (visit, mut save) = (crate::Visit::current()?, save);
    if let Whereabouts::Project(folder) = &mut save.whereabouts {
        *folder = skilltree_library::typed_folder(folder)?.display().to_string();
    }
    let name = save.workflow.check_form()?;
    if let Ok(current) = visit.library.workflows.workflow(&visit.caller, &name.clone().into()).await {
        let has_place = match &save.whereabouts {
            Whereabouts::AsBefore => true,
            Whereabouts::Global => current.summary.project.is_none(),
            Whereabouts::Project(folder) => current.summary.project.as_ref() == Some(folder),
        };
        let is_saved = has_place && current.workflow == save.workflow && save.layout.as_ref() == Some(&current.layout);
        let current = stored(current.summary, &current.layout);
        // So a save whose answer was lost can be repeated.
        if is_saved {
            return Ok(current);
        }
        if arrangement.is_some_and(|arrangement| arrangement != current.arrangement) {
            return Err(Error::Stale { skill: name, base: save.base.into(), current: current.revision }.into());
        }
    }
    let saved = visit.owner()?.designer.save_workflow(save).await?;
    let wanted = skilltree_model::SkillRef { id: saved.id, revision: Some(saved.revision.to_string()) };
    let saved = visit.library.workflows.workflow(&visit.caller, &wanted).await?;
    Ok(stored(saved.summary, &saved.layout))
}

#[cfg(feature = "ssr")]
fn stored(summary: skilltree_model::SkillSummary, layout: &skilltree_model::workflow::Layout) -> Stored {
    Stored {
        arrangement: crate::components::version_of(&(layout, &summary.project)),
        is_active: summary.state == skilltree_model::SkillState::Active,
        name: summary.id,
        revision: summary.revision,
        project: summary.project.unwrap_or_default(),
    }
}
