//! Checking a workflow against the library, and pinning its skills.

use std::collections::{BTreeMap, BTreeSet};

use skilltree_model::workflow::{Node, Pin, Problem, Reference, References, Workflow, validate};
use skilltree_model::{Error, Result, RevisionId, SkillId, SkillQuery, SkillState, SkillSummary, count_of};

use super::documents::workflow_document;
use super::find_workflow;
use super::saving::Designer;
use crate::core::Visibility;
use crate::core::store::{Reader, SkillKey, SkillRecord};

/// By reference: the skill, and the revision if there is such a one.
type Resolved = BTreeMap<String, Option<(SkillRecord, Option<RevisionId>)>>;

impl Designer {
    /// The workflows, archived ones aside, that have any of these skills as a step.
    pub async fn workflows_using_any(&self, skills: &[SkillId]) -> Result<Vec<SkillId>> {
        let (skills, catalog) = (BTreeSet::from_iter(skills), self.catalog.current().await?);
        let steps =
            self.store.workflow_steps().await?.into_iter().filter(|(_, step)| skills.contains(&step.summary.id));
        let workflows = steps.filter_map(|(key, _)| catalog.by_key(key)).map(|workflow| &workflow.summary);
        let ids: BTreeSet<_> =
            workflows.filter(|it| it.state != SkillState::Archived).map(|it| it.id.clone()).collect();
        Ok(ids.into_iter().collect())
    }

    /// What keeps a workflow from being generated or run.
    pub async fn workflow_problems(&self, name: &SkillId) -> Result<Vec<Problem>> {
        let record = find_workflow(&self.store, &Visibility::All, name).await?;
        Ok(examine_workflow(&self.store, &record).await?.2)
    }

    /// The workflows that are not archived and cannot run, each with its problems. In order of name.
    pub async fn broken_workflows(&self) -> Result<Vec<(SkillId, Vec<Problem>)>> {
        let mut broken = Vec::new();
        for SkillSummary { id, .. } in self.workflows.workflows(&self.owner).await? {
            let problems = self.workflow_problems(&id).await?;
            broken.extend((!problems.is_empty()).then_some((id, problems)));
        }
        Ok(broken)
    }

    /// The facts with which a browser validates a draft.
    pub async fn workflow_references(&self, wanted: BTreeSet<String>) -> Result<References> {
        Ok(references(&resolve_references(&self.store, wanted).await?))
    }

    /// Skills that could be steps, each with whether it was imported as a Claude command.
    pub async fn step_candidates(&self, query: &SkillQuery) -> Result<Vec<(SkillSummary, bool)>> {
        let (skills, catalog) = (self.skills.list(&self.owner, query).await?.skills, self.catalog.current().await?);
        // A command is a file, where a skill is a folder.
        let is_command = |id| catalog.by_id(id).is_some_and(|record| record.origin.ends_with(".md"));
        Ok(skills.iter().map(|skill| (skill.clone(), is_command(&skill.id))).collect())
    }
}

/// The current revision of a workflow that is fit to be generated or run, with a pin for each node's skill.
pub(crate) async fn pin_workflow(
    reader: &Reader,
    visibility: &Visibility,
    record: &SkillRecord,
) -> Result<(Workflow, Vec<Option<Pin>>)> {
    let name = &record.summary.id;
    if record.summary.state != SkillState::Active {
        let cause = format!("`{name}` is {}", record.summary.state);
        let command = if record.summary.state == SkillState::Held { "approve" } else { "unarchive" };
        return Err(Error::invalid(cause, format!("`skilltree {command} {name}` brings it back")));
    }
    let (workflow, resolved, problems) = examine_workflow(reader, record).await?;
    if let Some(first) = problems.first() {
        // A problem may tell of a skill that an agent is not granted.
        let (detail, who) = match visibility.is_all() {
            true => (format!(", starting with {}: {}", first.place(), first.message), ""),
            false => (String::new(), "tell the user; "),
        };
        return Err(Error::invalid(
            format!("`{name}` is an invalid draft, with {}{detail}", count_of(problems.len(), "problem")),
            format!("{who}`skilltree workflow validate {name}` says how to fix it"),
        ));
    }
    let pin = |node: &Node| {
        let (skill, revision) = resolved.get(&node.reference()?)?.as_ref()?;
        Some(Pin { key: skill.key.0, id: skill.summary.id.clone(), revision: revision.clone()? })
    };
    let pins = workflow.nodes.iter().map(pin).collect();
    Ok((workflow, pins))
}

/// The earlier revisions that a workflow's steps pin, each with its skill. None of them is withheld.
pub(crate) async fn pinned_revisions(reader: &Reader, workflow: &RevisionId) -> Result<Vec<(SkillKey, RevisionId)>> {
    let wanted = workflow_document(reader, workflow).await?.nodes.iter().filter_map(Node::reference).collect();
    let resolved = resolve_references(reader, wanted).await?.into_values().flatten();
    let earlier = |(skill, revision): (SkillRecord, Option<RevisionId>)| {
        Some((skill.key, revision.filter(|revision| *revision != skill.summary.revision)?))
    };
    Ok(resolved.filter_map(earlier).collect())
}

async fn examine_workflow(reader: &Reader, record: &SkillRecord) -> Result<(Workflow, Resolved, Vec<Problem>)> {
    let workflow = workflow_document(reader, &record.summary.revision).await?;
    let resolved = resolve_references(reader, workflow.nodes.iter().filter_map(Node::reference).collect()).await?;
    let problems = validate(&workflow, record.summary.project.as_deref(), &references(&resolved));
    Ok((workflow, resolved, problems))
}

async fn resolve_references(reader: &Reader, wanted: BTreeSet<String>) -> Result<Resolved> {
    let mut resolved = Resolved::new();
    for reference in wanted {
        let (id, digits) = reference.rsplit_once('@').unwrap_or((&reference, ""));
        let mut found = None;
        if let Ok(id) = id.parse()
            && let Some(skill) = reader.skill(&id).await?
        {
            // As for an agent, so that a step cannot pin a revision that was never approved.
            let revision = match reader
                .resolve_revision(&Visibility::GLOBAL, &skill, Some(digits).filter(|it| !it.is_empty()))
                .await
            {
                Err(Error::NotFound { .. } | Error::Invalid { .. }) => None,
                result => Some(result?.0),
            };
            found = Some((skill, revision));
        }
        resolved.insert(reference, found);
    }
    Ok(resolved)
}

fn references(resolved: &Resolved) -> References {
    let facts = |(SkillRecord { summary, .. }, revision): &(SkillRecord, Option<RevisionId>)| Reference {
        state: summary.state,
        project: summary.project.clone(),
        is_workflow: summary.is_workflow,
        revision: revision.clone(),
    };
    resolved.iter().map(|(reference, found)| (reference.clone(), found.as_ref().map(facts))).collect()
}
